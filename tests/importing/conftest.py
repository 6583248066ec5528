import itertools

import pytest
from support.running import build, run, write_files, write_project


@pytest.fixture
def generate(tmp_path):
    """Return a function that configures a project.

    That function returns a second function, which runs one launcher's build step.
    """
    numbers = itertools.count()

    def configure(calls, files, *options, installed=None, env=None):
        directory = tmp_path / str(next(numbers))
        env = {"PYTHONPATH": write_files(directory / "site-packages", installed or {})} | (
            env or {}
        )
        cmake = "\n".join(f"infini_add_jit_launcher({name} {call})" for name, call in calls.items())
        project = write_project(directory / "project", cmake, files)
        build(
            project,
            directory / "build",
            *(options or ["--device", "cpu"]),
            step="configure",
            env=env,
        )

        def step(name, status=0):
            (spec,) = (directory / "build/infini-build/launchers" / name).glob("*.json")
            source = spec.with_suffix(".cc").relative_to(directory / "build")
            # Run the command directly, because Ninja would compile the runtime first.
            command = run("ninja", "-C", directory / "build", "-t", "commands", "-s", source).out
            return run("sh", "-c", command, env=env, status=status).text

        step.configure_again = lambda: run("cmake", directory / "build", env=env)
        return step

    return configure
