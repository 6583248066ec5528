import pytest
from support.running import write_files
from support.stand_in import ROCMINFO

from infini_build.toolkits.host import Host

LAYER = {
    "include/cuda.h": "",
    "lib64/libcuda.so.1": "",
    "lib64/libcudart.so.12": "",
    "bin/nvcc": "",
}


class Machine:
    """A file system of empty stub files, in which the tests search for toolkits."""

    def __init__(self, root):
        self.root = root

    def write(self, files, under=""):
        write_files(self.root / under, files)
        for name, content in files.items():
            if isinstance(content, str) and content.startswith("#!"):
                (self.root / under / name).chmod(0o755)
        return self.root / under

    def dtk(self, place="opt/dtk-26.04", *, layer="cuda/cuda-12", files=None, cards=""):
        stated = {".dtk_version": "DTK-26.04-rc4\n"} if files is None else files
        base = {"lib/libgalaxyhip.so.5": "", "bin/rocminfo": ROCMINFO, "bin/cards": cards}
        compat = {f"{layer}/{name}": "" for name in LAYER} if layer else {}
        return self.write(base | compat | stated, place)

    def cuda(self, place="usr/local/cuda", version=12060):
        files = {
            "include/cuda_runtime.h": "",
            "lib64/libcudart.so.12": "",
            "lib64/stubs/libcuda.so": "",
        }
        return self.write(files | {"include/cuda.h": f"#define CUDA_VERSION {version}\n"}, place)

    def nvidia_cards(self, *capabilities):
        self.write({"bin/nvidia-smi": "#!/bin/sh\n" + "".join(f"echo {c}\n" for c in capabilities)})

    def host(self, env=None, **variables):
        environment = {"PATH": f"{self.root}/bin:{self.root}/tools"} | (env or {})
        return Host(
            {name: str(value) for name, value in environment.items()},
            {name: str(value) for name, value in variables.items()},
            self.root,
        )


@pytest.fixture
def machine(tmp_path):
    # The stubs' scripts need cat, and must not find this machine's own nvcc or nvidia-smi.
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/cat").symlink_to("/bin/cat")
    return Machine(tmp_path)
