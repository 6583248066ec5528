"""Makes wheels, so that pip needs no index."""

import importlib.metadata
import shutil
import sys
import zipfile

from support.running import CHECKOUT, run

OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
_PARTS = ("pyproject.toml", "README.md", "LICENSE", "infini_build")
_BUILD_NEEDS = (
    *("scikit-build-core", "pathspec", "packaging", "cmake", "ninja", "nanobind", "pip"),
    *("exceptiongroup", "tomli", "typing-extensions"),
)


def copy_source(directory):
    directory.mkdir()
    for name in _PARTS:
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, directory / name)
    return directory


def make_wheelhouse(directory):
    """Fill `directory` with our wheel and the wheels that a build needs, for offline use."""
    source = copy_source(directory / "source")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "-w", directory, source)
    shutil.rmtree(source)
    for found in importlib.metadata.distributions():
        if found.name.lower().replace("_", "-") in _BUILD_NEEDS:
            path = directory / f"{found.name.replace('-', '_')}-{found.version}-py3-none-any.whl"
            with zipfile.ZipFile(path, "w") as archive:
                for file in found.files:
                    if file.parts[0] != ".." and file.suffix != ".pyc" and file.locate().exists():
                        archive.write(file.locate(), file)
                    elif file.name == "ninja" and file.parts[0] == "..":
                        archive.write(file.locate(), f"ninja-{found.version}.data/scripts/ninja")
