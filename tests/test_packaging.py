"""The package works outside the checkout, from a wheel and from a git URL."""

import os
import shutil
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from support.running import (
    EXAMPLES,
    JIT_PYTHON,
    PACKAGES,
    run,
    write_files,
    write_project,
)
from support.wheels import OFFLINE, copy_source


@pytest.fixture
def wheel(wheelhouse):
    (path,) = wheelhouse.glob("infini_build-*")
    return path


def install(requirement, directory):
    """Return the bin/ directory of a new environment that has infini-build and no Triton."""
    venv.create(directory, symlinks=True)
    # The new environment uses the tests' build back end, but only during the installation.
    borrowed = {"PYTHONPATH": sysconfig.get_path("purelib")}
    run(
        directory / "bin/python",
        "-m",
        "pip",
        "install",
        *OFFLINE,
        "--ignore-installed",
        requirement,
        env=borrowed,
    )
    assert (
        run(
            directory / "bin/python",
            "-c",
            "import importlib.util as u; print(u.find_spec('triton'))",
        ).out
        == "None\n"
    )
    return directory / "bin"


def check_vector_add(scripts, directory):
    example = shutil.copytree(
        EXAMPLES / "vector_add", directory, ignore=shutil.ignore_patterns("build")
    )
    result = run(
        scripts / "infini-build",
        "cycle",
        example,
        "-V",
        "--device",
        "cpu",
        env={"INFINI_JIT_PYTHON": JIT_PYTHON},
    )
    assert result.out.count(", 0 wrong") == 3
    assert str(scripts.parent) in result.out


@pytest.mark.slow
def test_the_wheel_is_pure_and_never_requires_triton(wheel):
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(next(name for name in names if name.endswith("/METADATA"))).decode()
    assert "infini_build/cmake/InfiniBuildConfig.cmake" in names
    assert "infini_build/native/src/launch/warm_path.h" in names
    assert not [name for name in names if "__pycache__" in name]
    required = [
        line
        for line in metadata.splitlines()
        if line.startswith("Requires-Dist") and "extra" not in line
    ]
    assert len(required) == 4
    assert not [line for line in required if "triton" in line or "torch" in line]


@pytest.mark.slow
def test_from_a_wheel(wheel, tmp_path):
    scripts = install(wheel, tmp_path / "env")
    # Everything except launchers works without Triton, also through plain CMake.
    path = {
        "PATH": f"{scripts}:{Path(shutil.which('cmake')).parent}:/usr/bin:/bin",
        "INFINI_JIT_PYTHON": "",
    }
    run(
        "cmake",
        "-GNinja",
        PACKAGES / "headers",
        "-B",
        tmp_path / "build",
        "-DINFINI_DEVICE=cpu",
        env=path,
    )
    assert (
        f"InfiniBuild_DIR:PATH={tmp_path}/env/share"
        in (tmp_path / "build/CMakeCache.txt").read_text()
    )
    run("cmake", "--build", tmp_path / "build", env=path)
    assert run(tmp_path / "build/runtime", "memory").out == "7 9 5 7\n"
    check_vector_add(scripts, tmp_path / "example")


@pytest.mark.slow
@pytest.mark.needs("git")
@pytest.mark.repeat
def test_from_a_git_url(tmp_path):
    repository = copy_source(tmp_path / "repository")
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
        run("git", *command, cwd=repository)
    scripts = install(f"git+{repository.as_uri()}", tmp_path / "env")
    shutil.rmtree(repository)
    check_vector_add(scripts, tmp_path / "example")


@pytest.mark.parametrize("isolated", [True, False])
@pytest.mark.slow
@pytest.mark.repeat
def test_a_project_that_uses_it_leaves_the_vendors_packages_alone(wheel, tmp_path, isolated):
    python = install(wheel, tmp_path / "env") / "python"
    site = Path(sysconfig.get_path("purelib", vars={"base": tmp_path / "env"}))
    vendors = {
        f"{name}-{version}.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\n"
        f"Version: {version}\n"
        for name, version in (
            ("torch", "2.5.1+das.opt1.dtk2604"),
            ("triton", "3.1.0+das.opt1.dtk25042"),
        )
    }
    write_files(site, vendors)
    wheels = wheel.parent
    pip = [
        python,
        next(wheels.glob("pip-*")) / "pip",
        "install",
        "--quiet",
        "--no-index",
        "--no-compile",
        "-f",
        wheels,
    ]
    if not isolated:
        run(*pip, wheel)
    files = {
        "pyproject.toml": """
            [build-system]
            requires = ["infini-build"]
            build-backend = "scikit_build_core.build"
            [project]
            name = "demo"
            version = "1"
        """
    }
    cmake = f"""
        infini_add_jit_launcher(kernels SOURCE "{EXAMPLES}/vector_add/add.py" KERNEL add NO_JIT
          CONSTANTS BLOCK=1024 SIGNATURES "*fp32:16, *fp32:16, *fp32:16, i32:16")
        add_executable(demo "{EXAMPLES}/vector_add/main.cc")
        target_link_libraries(demo kernels)
        install(TARGETS demo DESTINATION "${{SKBUILD_SCRIPTS_DIR}}")
    """
    env = {"INFINI_JIT_PYTHON": JIT_PYTHON, "CMAKE_ARGS": "-DINFINI_DEVICE=cpu", "PATH": os.defpath}
    run(
        *pip,
        *["--no-build-isolation"] * (not isolated),
        write_project(tmp_path / "demo", cmake, files),
        env=env,
    )
    assert run(tmp_path / "env/bin/demo", clean=True).out.count(", 0 wrong") == 3
    present = {
        f"{path.name}/METADATA": (path / "METADATA").read_text()
        for path in [*site.glob("torch*"), *site.glob("triton*")]
    }
    assert present == vendors


@pytest.mark.slow
def test_an_editable_install_uses_the_clone(tmp_path):
    clone = copy_source(tmp_path / "clone")
    scripts = install(f"--editable={clone}", tmp_path / "env")
    # Plain CMake finds the modules too.
    path = {"PATH": f"{scripts}:{Path(shutil.which('cmake')).parent}:/usr/bin:/bin"}
    source = write_project(tmp_path / "source", 'message("modules: ${CMAKE_MODULE_PATH}")')
    said = run("cmake", "-GNinja", source, "-B", source / "b", "-DINFINI_DEVICE=cpu", env=path).err
    assert f"modules: {clone}/infini_build/cmake/modules" in said
