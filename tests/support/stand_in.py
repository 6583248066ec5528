"""Builds the stand-in DTK, and reads what it recorded. See ../stand_in/README.md."""

import json
import re
import shlex
import shutil
import sysconfig
from pathlib import Path

from support.running import JIT_PYTHON, TESTS, run, triton_directory, write_files

SOURCES = TESTS / "stand_in"
_SITE = Path(sysconfig.get_path("purelib"))
HIP_HEADERS = _SITE / "triton/backends/amd/include"

ROCMINFO = """\
#!/bin/sh
echo 'hygon module is loaded'
printf '*******\\nAgent 1\\n*******\\n  Name: Hygon C86 7285\\n  Device Type: CPU\\n'
number=1
for card in $STAND_IN_CARDS $(cat "${0%/*}/cards" 2>/dev/null); do
  number=$((number + 1))
  printf '*******\\nAgent %s\\n*******\\n  Name: %s\\n  Device Type: HCU\\n' $number $card
  printf '      Name: amdgcn-amd-amdhsa--%s:sramecc+:xnack-\\n' $card
done
"""


# This script checks the environment and the flags that DTK's nvcc needs, and then runs NVIDIA's
# nvcc.
NVCC = """\
#!/bin/bash
here=$(dirname "$0")
if [[ ! "$CUDA_PATH/bin" -ef $here || $CUDA_HOME != "$CUDA_PATH" ]] ||
  [[ ! $(command -v nvcc) -ef $0 ]]; then
  echo "stand-in nvcc: CUDA_PATH, CUDA_HOME or PATH does not lead here" >&2
  exit 1
fi
words=()
for word; do
  case $word in
    -arch=gfx* | -arch=sm_75) words+=(-arch=sm_90) ;;
    -fPIC | -Wno-return-type) words+=("-Xcompiler=$word") ;;
    --gpu-max-threads-per-block=*)
      if [[ $STAND_IN_NVCC == old ]]; then
        echo "stand-in nvcc: unknown option $word" >&2
        exit 1
      fi ;;
    -gencode* | --generate-code* | -rdc=true | -dlto)
      echo "stand-in nvcc: $word is not supported" >&2
      exit 1 ;;
    *) words+=("$word") ;;
  esac
done
exec "$here/real/nvcc" "${words[@]}"
"""

# Like DTK's clang, this script compiles for 256 threads in a block, unless a flag sets another
# limit. It starts only if DTK's libraries are on LD_LIBRARY_PATH.
CLANG = """\
#!/bin/sh
case $LD_LIBRARY_PATH in
  *dcc/lib*) ;;
  *) echo "stand-in clang++: DTK's libraries are not on LD_LIBRARY_PATH" >&2; exit 1 ;;
esac
case " $* " in
  *" --gpu-max-threads-per-block="*) ;;
  *" -x hip "*) set -- --gpu-max-threads-per-block=256 "$@" ;;
esac
llvm={usr}/lib/llvm-15
LD_LIBRARY_PATH=$llvm/lib:{libraries} exec "$llvm/bin/clang++" "$@"
"""


def cuda_header_directories():
    """Return the directories of the real CUDA headers, from NVIDIA's wheels or else a toolkit."""
    wheels = [
        _SITE / "nvidia" / name / "include" for name in ("cuda_runtime", "cuda_nvcc", "cuda_cccl")
    ]
    return wheels if all(path.is_dir() for path in wheels) else [Path("/usr/local/cuda/include")]


def library(path, sources, *flags):
    """Build a shared library that has no run path, like the vendors' libraries.

    The program that loads the library must therefore find the library's dependencies.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    common = ["-std=c++17", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror"]
    run(
        "c++",
        *common,
        f"-Wl,-soname,{path.name}",
        *(SOURCES / s for s in sources),
        *flags,
        "-o",
        path,
    )
    return path


def build_layer(root, directory, *flags):
    """Build the libraries of the CUDA layer, on top of the stand-in DTK in `root`."""
    needed = [root / "lib/libgalaxyhip.so.5", root / ".hyhal/hsa/lib/libhsa-runtime64.so.1"]
    flags = ("-isystem", root / "cuda/cuda-12/include", *needed, *flags)
    for name, macro in (("libcuda.so.1", "CUDA"), ("libcudart.so.12", "CUDART")):
        library(directory / name, ["api.cc"], f"-DSTAND_IN_{macro}", *flags)


def build_stand_in(prefix):
    """Build a stand-in for DTK 26.04 under `prefix`/opt. Return a symbolic link to its root."""
    root = prefix / "opt/dtk-26.04"
    layer = root / "cuda/cuda-12"
    driver = root / ".hyhal/hsa/lib"
    write_files(root, {".dtk_version": "DTK-26.04-rc4\n", "bin/rocminfo": ROCMINFO})
    (root / "bin/rocminfo").chmod(0o755)
    for headers in cuda_header_directories():
        shutil.copytree(headers, layer / "include", dirs_exist_ok=True)
    shutil.copytree(HIP_HEADERS / "hip", root / "include/hip")

    hsa = library(driver / "libhsa-runtime64.so.1", ["hsa.cc"])
    hip = library(
        root / "lib/libgalaxyhip.so.5",
        ["device.cc", "code_object.cc", "api.cc", "hip_sources.cc"],
        *("-DSTAND_IN_HIP", "-D__HIP_PLATFORM_AMD__", "-isystem", root / "include", hsa),
    )
    build_layer(root, layer / "lib64")
    (root / "lib/libamdhip64.so.5").symlink_to(hip.name)
    (root / "cuda/cuda").symlink_to(layer.name)
    (prefix / "opt/dtk").symlink_to(root.name)
    return prefix / "opt/dtk"


def build_dtk_over_cuda(root, cuda):
    """Build a directory with DTK's layout, whose CUDA layer is a real CUDA toolkit."""
    layer = root / "cuda/cuda"
    write_files(root, {".dtk_version": "DTK-26.04\n", "empty.c": ""})
    write_files(
        layer, {"bin/nvcc": NVCC, "bin/real/nvcc": f'#!/bin/sh\nexec {cuda.device_compiler} "$@"\n'}
    )
    for script in ("bin/nvcc", "bin/real/nvcc"):
        (layer / script).chmod(0o755)
    (layer / "include").symlink_to(cuda.include_directories[0])
    for directory in (root / "lib", layer / "lib64"):
        directory.mkdir()
    for library in cuda.libraries[0].parent.glob("libcudart.so*"):
        (layer / "lib64" / library.name).symlink_to(library)

    def empty(path):
        run("c++", "-shared", f"-Wl,-soname,{path.name}", root / "empty.c", "-o", path)

    empty(root / "lib/libgalaxyhip.so.5")
    known = run("/sbin/ldconfig", "-p").out
    if driver := re.search(r"libcuda\.so\.1 .*=> (.*)", known):
        (layer / "lib64/libcuda.so.1").symlink_to(driver[1])
    else:
        empty(layer / "lib64/libcuda.so.1")
    return root


def build_dtk_with_clang(root, dtk, usr):
    """Copy the stand-in `dtk`. Add Debian's HIP compiler, headers and CMake package from `usr`."""
    (libraries,) = (path.parent for path in usr.glob("lib/*/amdgcn"))
    clang = CLANG.format(usr=shlex.quote(str(usr)), libraries=shlex.quote(str(libraries)))
    shutil.copytree(dtk, root, symlinks=True, ignore=shutil.ignore_patterns("include"))
    files = {
        "dcc/bin/clang++": clang,
        "bin/.hipVersion": (usr / "share/hip/version").read_text(),
        # The CMake package checks only that these files exist.
        "dcc/lib64/cmake/AMDDeviceLibs/AMDDeviceLibsConfig.cmake": "",
        "dcc/comgr/lib64/cmake/amd_comgr/amd_comgr-config.cmake": "",
        "dcc/lib/clang/15/lib/linux/libclang_rt.builtins.a": "!<arch>\n",
        ".hyhal/include/hsa/hsa.h": "",
    }
    # Debian keeps the package one directory deeper.
    one_up = 'get_filename_component(_IMPORT_PREFIX "${_IMPORT_PREFIX}" PATH)\n'
    for path in (libraries / "cmake/hip-lang").iterdir():
        text = path.read_text().replace("/../../../../", "/../../../").replace(one_up, "", 1)
        text = re.sub(r'lib/[^/"]+/libamdhip64\.so[\d.]*', "lib/libgalaxyhip.so.5", text)
        files[f"lib/cmake/hip-lang/{path.name}"] = text
    write_files(root, files)
    (root / "dcc/bin/clang++").chmod(0o755)
    (root / "include").mkdir()
    links = {
        "llvm": "dcc",
        "amdgcn": libraries / "amdgcn",
        "include/hip": usr / "include/hip",
        "lib/libamdhip64.so": "libgalaxyhip.so.5",
        "cuda/cuda/include": dtk / "cuda/cuda/include",
        "dcc/lib/clang/15/include": next(usr.glob("lib/llvm-15/lib/clang/15.*/include")),
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    return root


def vendor_triton(directory, fork="fork.py", **settings):
    """Return a Python whose Triton acts as a vendor's fork. The default vendor is Hygon."""
    name = "flagtree-0.6.0+hcu3.6" if settings.get("flagtree") else "triton-3.6.0+das"
    files = {
        f"{name}.dist-info/RECORD": "triton/__init__.py,,\n",
        # Triton finds its back ends through the entry points of upstream's distribution. This
        # distribution hides those entry points, so it must list the back ends too.
        f"{name}.dist-info/entry_points.txt": (
            "[triton.backends]\namd = triton.backends.amd\nnvidia = triton.backends.nvidia\n"
        ),
        "settings.json": json.dumps(settings),
        "python": f'#!/bin/sh\nexec {JIT_PYTHON} "${{0%/*}}/as_fork.py" "$@"\n',
    }
    write_files(directory, files)
    (directory / "triton").symlink_to(triton_directory())
    shutil.copy(SOURCES / "as_fork.py", directory)
    shutil.copy(SOURCES / fork, directory / "fork.py")
    (directory / "python").chmod(0o755)
    return directory / "python"


def recorded(directory, event):
    log = directory / "stand-in.log"
    lines = log.read_text().splitlines() if log.exists() else []
    return [entry for entry in map(json.loads, lines) if entry["event"] == event]
