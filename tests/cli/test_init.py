import pytest
from support.running import infini_build, run, write_files


@pytest.mark.slow
def test_init_then_cycle_passes_in_an_empty_directory(device, tmp_path):
    project = tmp_path / "my 1st 项目"
    project.mkdir()
    infini_build("init", cwd=project)
    assert "project(my_1st CXX)" in (project / "CMakeLists.txt").read_text()
    words = ["--device", "cpu"] if device == "cpu" else []
    result = infini_build("cycle", "-V", *words, cwd=project)
    assert f"Device: {device}" in result.out
    assert "All 1000 elements are right." in result.out

    # The new project's test must fail when the kernel is wrong.
    kernel = project / "scale.py"
    kernel.write_text(kernel.read_text().replace("factor *", "factor +"))
    assert "element 0 is wrong" in infini_build("test", cwd=project, status=1).out


@pytest.mark.slow
@pytest.mark.repeat  # CI runs this test with the oldest CMake.
def test_its_presets_work_with_plain_cmake(tmp_path):
    infini_build("init", tmp_path / "new/project")
    here = {"cwd": tmp_path / "new/project"}
    for preset in ("release", "debug", "cpu"):
        run("cmake", "--preset", preset, **here)
    run("cmake", "--build", "--preset", "debug", **here)
    assert "100% tests passed" in run("ctest", "--preset", "debug", **here).out


def test_it_replaces_nothing(tmp_path):
    write_files(tmp_path, {"scale.py": "mine", ".gitignore": "mine"})
    assert (
        "already has scale.py. Nothing was written" in infini_build("init", tmp_path, status=1).err
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == [".gitignore", "scale.py"]

    assert "Check the path" in infini_build("init", tmp_path / "scale.py", status=1).err
    (tmp_path / "scale.py").unlink()
    infini_build("init", tmp_path)
    assert (tmp_path / ".gitignore").read_text() == "mine"
