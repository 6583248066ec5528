"""For generated modules, a launcher has the value that plain Python computes, or it is refused."""

import re
import textwrap

import pytest
from support.awkward import PLOT, SIBLINGS, awkward_module
from support.running import JIT_PYTHON, build, run, write_files, write_project
from support.seeing import CALL, HEAD, seen, showing

pytestmark = pytest.mark.slow

SEEDS = range(16)


def package(seed, ending):
    text, value = awkward_module(seed)
    files = SIBLINGS | {"main.py": ending(text, value)}
    return {f"p{seed}/{name}": content for name, content in files.items()}


def pythons_value(seed, directory):
    files = package(seed, lambda text, value: f"{text}\nprint({value})")
    write_files(directory, files | {"plot.py": PLOT})
    return run(JIT_PYTHON, "-B", "-c", f"import p{seed}.main", cwd=directory).out.strip()


def at_import(text, value):
    return showing(f"{text}\nVALUE = {value}")


@pytest.mark.parametrize("has_plot", [True, False], ids=["with-plot", "without-plot"])
def test_a_constant_of_the_import(generate, tmp_path, has_plot):
    files = {name: text for seed in SEEDS for name, text in package(seed, at_import).items()}
    calls = {f"k{s}": f"MODULE p{s}.main {CALL} {'IMPORT lean' * (s % 2)}" for s in SEEDS}
    step = generate(calls, files, installed={"plot.py": PLOT} if has_plot else {})
    refused = 0
    for seed in SEEDS:
        output = step(f"k{seed}", status=None)
        if has_plot or seen(output):
            assert seen(output) == pythons_value(seed, tmp_path / "python"), awkward_module(seed)
        else:
            assert re.search(rf"p{seed}/main.py:\d+: .*'plot'", output), output
            refused += 1
    assert has_plot or 0 < refused < len(SEEDS)


def in_the_kernel(text, value):
    """Triton does not let a constexpr_function name a list or a plain function."""
    kernel = f"""
        def read(): return {value}
        @triton.constexpr_function
        def value(): return globals()["read"]()
        @triton.jit
        def put(out): tl.store(out, value())
    """
    return HEAD + text + textwrap.dedent(kernel)


@pytest.mark.triton(3, 5)
def test_a_value_that_a_running_program_computes(tmp_path):
    seeds = SEEDS[:6]
    files = {name: text for seed in seeds for name, text in package(seed, in_the_kernel).items()}
    cmake = [f"infini_add_jit_launcher(k MODULE p{s}.main KERNEL put NAME p{s})" for s in seeds]
    cmake += ["add_executable(demo main.cc)", "target_link_libraries(demo PRIVATE k)"]
    main = [f"#include <k/p{seed}.h>" for seed in seeds]
    main += ["#include <iostream>", "int main() {", "int out = 0;"]
    main += [f"std::cout << k::p{s}({{1}}, nullptr, &out).message() << out << ' ';" for s in seeds]
    files |= {"plot.py": PLOT, "main.cc": "\n".join([*main, "}"])}
    project = write_project(tmp_path / "project", "\n".join(cmake), files)
    build(project, tmp_path / "build", "--device", "cpu")
    wanted = [pythons_value(seed, tmp_path / "python") for seed in seeds]
    assert run(tmp_path / "build/demo").out.split() == wanted
