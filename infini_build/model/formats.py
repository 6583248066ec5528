"""The version of each stored format, for Python and C++. See docs/formats.md."""

# The files of the kernel cache, by the kind that ends a file's name.
CACHE_FILE_VERSIONS = {"variant": 1, "tuning": 1, "build": 1}
# The kind of cache file that is only a CPU variant's shared object. It has no header or version.
MODULE_FILE_KIND = "module"
# How much each of the kinds "variant" and "build" may take, unless the user says otherwise.
CACHE_MEBIBYTES = 4096
RECORDING_VERSION = 1
SAVED_CALL_VERSION = 1
