"""The command `headers` writes headers for other build systems, and needs no toolkit."""

import os
from pathlib import Path

import pytest
from support.running import infini_build, run, write_files
from support.stand_in import HIP_HEADERS, cuda_header_directories

PER_DEVICE = ["device_.h", "data_type_.h", "runtime_.h", "driver_.h"]


def check(directory, text, *flags):
    source = write_files(directory, {"check.cc": text}) / "check.cc"
    toolkit = [word for path in cuda_header_directories() for word in ("-isystem", path)]
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]
    run("c++", "-std=c++17", "-fsyntax-only", *warnings, "-I", directory, *toolkit, *flags, source)


@pytest.mark.slow
@pytest.mark.parametrize("device", ["cpu", "nvidia", "hygon"])
def test_each_header_compiles_alone_and_enables_its_device(device, tmp_path):
    infini_build("headers", "--device", device, "-o", tmp_path, env={"DTK_ROOT": "/nowhere"})
    assert sorted(path.name for path in (tmp_path / "infini").iterdir()) == ["rt", "rt.h"]
    enabled = f"infini::rt::DeviceEnabled<infini::rt::Device::Type::k{device.title()}>::value"
    for header in ["infini/rt.h", *(f"infini/rt/{device}/{name}" for name in PER_DEVICE)]:
        check(tmp_path, f"#include <{header}>\nstatic_assert({enabled});\n")


def test_a_device_is_not_enabled_without_its_marker(tmp_path):
    infini_build("headers", "--device", "hygon", "-o", tmp_path)
    enabled = "infini::rt::DeviceEnabled<infini::rt::Device::Type::kHygon>::value"
    check(tmp_path, f"#include <infini/rt/cpu/runtime_.h>\nstatic_assert(!{enabled});\n")


def test_headers_serve_a_toolkit_that_hides_bfloat16_and_a_project_without_exceptions(tmp_path):
    infini_build("headers", "--device", "hygon", "-o", tmp_path)
    text = "#include <infini/rt.h>\n#ifdef __CUDA_BF16_H__\n#error\n#endif\n"
    text += "static_assert(sizeof(infini::rt::cuda_bfloat16) == 2);\n"
    check(tmp_path, text, "-DCUDA_NO_BFLOAT16", "-fno-exceptions", "-fno-rtti")


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["Triton", "Debian"])
def test_the_hip_mapping_compiles_against_real_headers(origin, tmp_path):
    include = (
        HIP_HEADERS if origin == "Triton" else Path(os.environ.get("HIP_INCLUDE", "/usr/include"))
    )
    if not (include / "hip/hip_runtime_api.h").is_file():
        pytest.skip("needs Debian's libamdhip64-dev, or its include directory in HIP_INCLUDE")
    infini_build("headers", "--device", "hygon", "--api", "hip", "-o", tmp_path)
    for name in PER_DEVICE:
        check(tmp_path, f"#include <infini/rt/hygon/{name}>\n", "-isystem", include)
    text = """
        #include <infini/rt.h>
        using infini::rt::Device;
        using Runtime = infini::rt::runtime::Runtime<Device::Type::kHygon>;
        using Half = infini::rt::TypeMapType<Device::Type::kHygon, infini::rt::DataType::kFloat16>;
        hipError_t Allocate(Half** p) { return Runtime::MallocHost(p, sizeof(Half)); }
        static_assert(sizeof(Half) == 2 && sizeof(infini::rt::cuda_bfloat162) == 4);
    """
    check(tmp_path, text, "-isystem", include)
