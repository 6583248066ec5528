"""The version of each stored format, for Python and C++. See docs/formats.md."""

# Code that was compiled with another number cannot be used together with this code. See "The ABI"
# in docs/architecture.md.
ABI = 4

# The format version of each kind of file in the kernel cache. The kind is the file's extension.
CACHE_FILE_VERSIONS = {"variant": 1, "tuning": 1, "build": 1}
# The kind of cache file that is only a CPU variant's shared object. It has no header or version.
MODULE_FILE_KIND = "module"
# The default size limit. It applies separately to the "variant" files and to the "build" files.
CACHE_MEBIBYTES = 4096
RECORDING_VERSION = 1
SAVED_CALL_VERSION = 1
