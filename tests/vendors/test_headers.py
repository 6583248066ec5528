"""Tests the generated headers of each other vendor with that vendor's stand-in."""

import dataclasses
import shutil

import pytest
from support.running import PACKAGES, build, infini_build, run, write_files, write_project
from support.vendors import VENDORS, build_vendor

from infini_build.headers import tree
from infini_build.platforms import ACCELERATORS

# NVIDIA and Hygon run the same program in tests/headers.
OTHERS = [name for name, platform in ACCELERATORS.items() if platform.secondary]


@pytest.fixture
def installed(once, vendor):
    def program(name):
        options = [f"-DWITH_{name.upper()}=ON", f"-D{VENDORS[name].variable}={vendor(name)}"]
        directory = once(
            f"headers-{name}", lambda d: build(PACKAGES / "headers", d, *options, step="install")
        )
        return directory / "install/bin/runtime"

    return program


@pytest.mark.slow
@pytest.mark.parametrize("name", OTHERS)
def test_the_shared_runtime_test_passes_with_an_empty_environment(installed, name, tmp_path):
    (tmp_path / "stand-in.cards").write_text("one two")
    lines = run(installed(name), "anywhere", clean=True, cwd=tmp_path).out.splitlines()
    assert lines == ["1 1", "7 8 3", "4", "5", "6", VENDORS[name].last_line]


@pytest.mark.slow
@pytest.mark.parametrize("name", OTHERS)
def test_each_header_compiles_alone(vendor, name, tmp_path):
    infini_build("headers", "--device", name, "-o", tmp_path)
    headers = {path.name for path in tmp_path.glob(f"infini/rt/{name}/*")} - {"support_.h"}
    driver = {"driver_.h"} if any(api.driver for api in ACCELERATORS[name].apis.values()) else set()
    assert headers == {"device_.h", "data_type_.h", "runtime_.h"} | driver
    enabled = f"infini::rt::DeviceEnabled<infini::rt::Device::Type::k{name.title()}>::value"
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", "-fsyntax-only"]
    for header in headers:
        text = f"#include <infini/rt/{name}/{header}>\nstatic_assert({enabled});\n"
        source = write_files(tmp_path, {"check.cc": text}) / "check.cc"
        run("c++", *flags, "-I", tmp_path, "-isystem", vendor(name) / "include", source)


@pytest.mark.slow
def test_an_ascend_release_with_no_graphs_links_and_says_so(dtk, tmp_path):
    root = build_vendor("ascend", tmp_path / "cann", dtk, "STAND_IN_NO_GRAPHS")
    build(
        PACKAGES / "headers",
        tmp_path / "build",
        "--device",
        "ascend",
        env={"ASCEND_HOME_PATH": root},
    )
    result = run(tmp_path / "build/runtime", "anywhere", clean=True, status=3)
    assert result.out.splitlines() == ["0 1", "7 8 3"]
    assert (
        "StreamBeginCapture(stream, Runtime::kStreamCaptureModeRelaxed) gave 200006" in result.err
    )


@pytest.mark.slow
def test_ascend_links_with_the_drivers_stub_and_never_runs_with_it(vendor, tmp_path):
    root = shutil.copytree(vendor("ascend"), tmp_path / "cann")
    (root / "devlib/linux").mkdir(parents=True)
    stub = (root / "lib64/libgalaxyhip.so.5").rename(root / "devlib/linux/libascend_hal.so")
    build(PACKAGES / "headers", tmp_path / "build", "--device", "ascend", f"-DASCEND_HOME={root}")
    assert str(stub) in (tmp_path / "build/infini-build/toolkit.ld").read_text()
    dynamic = run("readelf", "-d", tmp_path / "build/runtime").out
    assert "/usr/local/Ascend/driver/lib64/driver" in dynamic
    assert "devlib" not in dynamic


@pytest.mark.slow
def test_an_older_musa_whose_halves_need_its_own_compiler(vendor, tmp_path):
    root = shutil.copytree(vendor("moore"), tmp_path / "musa")
    half = root / "include/musa_fp16.h"
    half.write_text(f"#ifndef __MUSACC__\n#error\n#endif\n{half.read_text()}")
    main = """
        #include <infini/jit.h>
        using namespace infini::rt;
        using Half = TypeMapType<Device::Type::kMoore, DataType::kFloat16>;
        static_assert(std::is_same_v<Half, Float16> == IS_OURS);
    """
    cmake = """
        foreach(name host vendor)
          add_library(${name} OBJECT main.cc)
          target_link_libraries(${name} InfiniBuild::rt)
        endforeach()
        target_compile_definitions(host PRIVATE IS_OURS=true STAND_IN_OLDER)
        target_compile_definitions(vendor PRIVATE IS_OURS=false __MUSACC__)
    """
    project = write_project(tmp_path / "project", cmake, {"main.cc": main})
    build(project, tmp_path / "build", "--device", "moore", f"-DMUSA_ROOT={root}")


@pytest.mark.parametrize("changed", ACCELERATORS)
def test_changing_one_table_changes_no_other_platforms_headers(changed, monkeypatch):
    def everything():
        return {
            (device, api): tree.runtime_headers(["cpu", device], api)
            for device, platform in ACCELERATORS.items()
            for api in platform.apis
        }

    before = everything()
    apis = ACCELERATORS[changed].apis
    for name, api in list(apis.items()):
        overrides = api.runtime.overrides | {"Free": "Changed(pointer)"}
        runtime = dataclasses.replace(api.runtime, overrides=overrides)
        monkeypatch.setitem(apis, name, dataclasses.replace(api, runtime=runtime))
    differing = {
        (key[0], path)
        for key, headers in everything().items()
        for path, text in headers.items()
        if text != before[key][path]
    }
    assert differing == {(changed, f"infini/rt/{changed}/runtime_.h")}
