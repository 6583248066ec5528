"""Runs the examples as a user does. Each example fails if one of its results is wrong."""

import shutil
import sys
import sysconfig
import venv

import pytest
from support.examples import is_right
from support.running import EXAMPLES, JIT_PYTHON, build, run
from support.stand_in import recorded


@pytest.mark.parametrize(
    "name", ["vector_add", pytest.param("softmax_matmul", marks=pytest.mark.slow)]
)
def test_cycle_passes_from_embedded_and_compiled_variants(name, device, tmp_path):
    env = {"INFINI_JIT_LOG": "1", "INFINI_JIT_CACHE_DIR": tmp_path / "cache"}
    result = build(
        EXAMPLES / name, tmp_path / "build", "--device", device, "-V", step="cycle", env=env
    )
    assert "100% tests passed" in result.out
    assert "load embedded" in result.out
    assert "load compiled" in result.out
    installed = run(tmp_path / "build/install/bin" / name, env=env)
    assert is_right(name, installed)
    assert "load cached" in installed.err
    assert "compile" not in installed.err


@pytest.mark.parametrize(
    "name", ["vector_add", pytest.param("softmax_matmul", marks=pytest.mark.repeat)]
)
@pytest.mark.slow
def test_a_no_jit_program_outlives_its_build_sources_and_python(name, device, tmp_path):
    source = shutil.copytree(
        EXAMPLES / name, tmp_path / "gone/source", ignore=shutil.ignore_patterns("build")
    )
    # The build gets its own Python, which uses the Triton of the tests' Python.
    venv.create(tmp_path / "gone/python", symlinks=True)
    site = sysconfig.get_path("purelib", vars={"base": tmp_path / "gone/python"})
    where = "import pathlib, triton; print(pathlib.Path(triton.__file__).parents[1])"
    (tmp_path / site / "triton.pth").write_text(run(JIT_PYTHON, "-c", where).out)
    options = ["--device", device, "--prefix", tmp_path / "prefix", "-DEXAMPLE_JIT=OFF"]
    options += [f"-DINFINI_JIT_PYTHON={tmp_path}/gone/python/bin/python"]
    build(source, tmp_path / "gone/build", *options, step="install")
    shutil.rmtree(tmp_path / "gone")

    program = tmp_path / "prefix/bin" / name
    result = run(program, clean=True, env={"INFINI_JIT_LOG": "1"})
    assert is_right(name, result)
    expected = ("load embedded", "use the weaker", "warning: this call runs the variant with no")
    assert all(event.startswith(expected) for event in result.events)
    binary = program.read_bytes()
    for text in (b"@triton.jit", b"infini_jit_worker", sys.executable.encode(), b"gone/python"):
        assert text not in binary


@pytest.mark.slow
def test_a_jit_program_compiles_after_its_build_and_sources_are_gone(tmp_path):
    source = shutil.copytree(
        EXAMPLES / "vector_add", tmp_path / "gone/source", ignore=shutil.ignore_patterns("build")
    )
    build(source, tmp_path / "gone/build", "--device", "cpu", "--prefix", tmp_path, step="install")
    assert sorted(path.name for path in source.iterdir()) == ["CMakeLists.txt", "add.py", "main.cc"]
    shutil.rmtree(tmp_path / "gone")
    result = run(
        tmp_path / "bin/vector_add", clean=True, env={"HOME": tmp_path, "INFINI_JIT_LOG": "1"}
    )
    assert is_right("vector_add", result)
    assert result.err.count("load compiled") == 2
    assert len(list((tmp_path / ".cache/infini-build").iterdir())) == 2


@pytest.mark.slow
def test_vector_add_runs_on_the_stand_in_dtk_from_an_empty_environment(dtk, gfx906, tmp_path):
    switches = ["-DWITH_CPU=ON", "-DWITH_HYGON=ON", "-DAUTO_DETECT_DEVICES=OFF"]
    build(
        EXAMPLES / "vector_add",
        tmp_path,
        *switches,
        step="install",
        env={"DTK_ROOT": dtk, "STAND_IN_CARDS": gfx906},
    )
    for program in (tmp_path / "vector_add", tmp_path / "install/bin/vector_add"):
        (tmp_path / "stand-in.log").unlink(missing_ok=True)
        result = run(program, clean=True, cwd=tmp_path)
        assert is_right("vector_add", result)
        assert result.out.startswith("hygon: ")
        assert [(e["target"], e["wave"]) for e in recorded(tmp_path, "load")] == [
            ("gfx906", 64)
        ] * 3
        assert [launch["threads"] for launch in recorded(tmp_path, "launch")] == [4 * 64] * 3
        assert recorded(tmp_path, "refusal") == []
