"""The launchers of one target share their imports, and each kernel is still what Python gives."""

import collections
import re
import signal
import subprocess
import time

import pytest
from support.running import JIT_PYTHON, build, run, write_project

pytestmark = pytest.mark.slow

HEAD = """
import os
import triton
import triton.language as tl

print("imported", __name__)
"""


def kernel(name="put", value="VALUE"):
    return f"\n@triton.jit\ndef {name}(out):\n    tl.store(out, {value})\n"


def module(value, before=""):
    return f"{HEAD}{before}\nVALUE = tl.constexpr({value})\n{kernel()}"


class Project:
    """`calls` has the keywords of each launcher. The launchers are named k0, k1 and so on."""

    def __init__(self, directory, calls, files):
        self.directory, self.count = directory, len(calls)
        lines = [f"infini_add_jit_launcher(k NAME k{i} {call})" for i, call in enumerate(calls)]
        lines += ["add_executable(demo main.cc)", "target_link_libraries(demo PRIVATE k)"]
        main = "".join(f"#include <k/k{i}.h>\n" for i in range(self.count))
        main += "#include <cstdio>\nint main() {\nint out = 0;\n"
        for i in range(self.count):
            main += f'if (k::k{i}({{1}}, nullptr, &out).ok()) std::printf("%d ", out);\n'
        write_project(directory, "\n".join(lines), files | {"main.cc": main + "}"})
        build(directory, directory / "build", "--device", "cpu", step="configure")

    def generate(self, status=0, **env):
        """Return how often each module was imported."""
        step = ["ninja", "-C", self.directory / "build", "infini-build/launchers/k/k0.cc"]
        self.text = run(*step, status=status, env=env).text
        return collections.Counter(re.findall(r"^imported (\S+)", self.text, re.MULTILINE))

    def generated(self):
        return sorted(re.findall(r"Generating the launcher k::(\w+)", self.text))

    def values(self):
        run("ninja", "-C", self.directory / "build")
        return run(self.directory / "build/demo").out.split()


@pytest.mark.parametrize("how", ["SOURCE ten.py", "MODULE ten", "MODULE ten IMPORT lean"])
def test_ten_launchers_import_their_module_once(how, tmp_path):
    text = HEAD + "".join(kernel(f"put{i}", i) for i in range(10))
    project = Project(tmp_path, [f"{how} KERNEL put{i}" for i in range(10)], {"ten.py": text})
    assert project.generate() == {"ten": 1}
    assert project.generate() == {}
    for i in range(10):
        assert f"out, {i})" in (tmp_path / f"build/infini-build/launchers/k/k{i}.bin").read_text()


def test_a_package_is_imported_once_and_an_edit_imports_only_what_it_reaches(tmp_path):
    names = ["p.a.one", "p.a.two", "p.b.three", "p.four"]
    files = {f"{name}/__init__.py": HEAD for name in ("p", "p/a", "p/b")}
    files |= {f"{name.replace('.', '/')}.py": module(1) for name in names}
    project = Project(tmp_path, [f"MODULE {name} KERNEL put" for name in names], files)
    assert project.generate() == dict.fromkeys(["p", "p.a", "p.b", *names], 1)
    (tmp_path / "p/a/two.py").write_text(module(2))
    assert project.generate() == {"p": 1, "p.a": 1, "p.a.two": 1}
    assert project.generated() == ["k1"]
    (tmp_path / "p/a/__init__.py").touch()
    (tmp_path / "build/infini-build/launchers/k/include/k/k3.h").unlink()
    project.generate()
    assert project.generated() == ["k0", "k1", "k3"]


# The package, and the value of each of its two modules.
APART = {
    "changed": ("TOTAL = [1]", "changed.TOTAL.append(2) or sum(changed.TOTAL)"),
    "seeded": ("import random\nrandom.seed(7)", "seeded.random.randrange(10**6)"),
    "opened": ("FILE = open(__file__, 'rb', buffering=0)", "len(opened.FILE.read())"),
    "threaded": (
        "import concurrent.futures as f\nPOOL = f.ThreadPoolExecutor(1)\nPOOL.submit(int).result()",
        "threaded.POOL.submit(int, '9').result(20)",
    ),
    "variable": ("import os", "len(os.environ.setdefault('NAME', __name__))"),
}


def test_each_kernel_has_the_values_of_a_separate_import(tmp_path):
    files, names = {}, []
    for package, (start, value) in APART.items():
        files[f"{package}/__init__.py"] = start
        for name in ("a", "bb"):
            files[f"{package}/{name}.py"] = module(value, f"import {package}")
            names.append(f"{package}.{name}")
    calls = [f"MODULE {name} KERNEL put SIGNATURES *i32 NO_JIT" for name in names]
    project = Project(tmp_path, [*calls, f"{calls[-1]} ENVIRONMENT NAME=x"], files)
    script = "import importlib, sys; print(importlib.import_module(sys.argv[1]).VALUE.value)"
    alone = [run(JIT_PYTHON, "-Bc", script, name, cwd=tmp_path).out.split()[-1] for name in names]
    assert project.values() == [*alone, "1"]


def test_a_module_that_needs_a_lean_import_does_not_change_its_neighbours(tmp_path):
    files = {"p/__init__.py": HEAD, "p/full.py": module(1)}
    files["p/lean.py"] = module(2, "import not_installed") + kernel("other")
    calls = ["MODULE p.full KERNEL put", "MODULE p.lean KERNEL put", "MODULE p.lean KERNEL other"]
    project = Project(tmp_path, calls, files)
    assert project.generate()["p.full"] == 1
    assert sorted(re.findall(r"k::(\w+): the kernel was imported lean", project.text)) == [
        "k1",
        "k2",
    ]


def test_every_failure_is_reported_and_the_other_launchers_are_kept(tmp_path):
    files = {"p/__init__.py": "", "p/good.py": module(1) + kernel("broken", "missing")}
    files["p/crash.py"] = module("os.kill(os.getpid(), 9)")
    calls = [
        "MODULE p.good KERNEL absent",
        "MODULE p.crash KERNEL put",
        "MODULE p.good KERNEL put SIGNATURES *i32",
        "MODULE p.good KERNEL broken SIGNATURES *i32",
        "MODULE p.good KERNEL put CONSTANTS oops",
    ]
    project = Project(tmp_path, calls, files)
    project.generate(status=1)
    errors = re.findall(r"(?s)(.*?)CMakeLists.txt:(\d+)\n", project.text)
    assert [int(line) for _, line in errors] == [4, 5, 7, 8]
    for (text, _), cause in zip(errors, ["absent", "signal 9", "missing", "oops"], strict=True):
        assert cause in text
    project.generate(status=1)
    assert project.generated() == ["k0", "k1", "k3"]


def test_a_file_that_is_saved_after_the_shared_import_is_built_again(tmp_path):
    saving = f"import time; time.sleep(0.1); open(__file__, 'w').write({module(3)!r})"
    project = Project(tmp_path, ["SOURCE m.py KERNEL put"] * 3, {"m.py": module(2) + saving})
    for expected in (["k0", "k1", "k2"], ["k0", "k1", "k2"], []):
        project.generate(CMAKE_BUILD_PARALLEL_LEVEL=1)
        assert project.generated() == expected


def test_an_interrupt_ends_every_process(tmp_path):
    hanging = f"open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))\nos.system('sleep 99')"
    files = {"p/__init__.py": "", "p/a.py": module(1, hanging), "p/b.py": module(1)}
    Project(tmp_path, [f"MODULE p.{name} KERNEL put" for name in "aab"], files)
    step = ["ninja", "-C", tmp_path / "build", "infini-build/launchers/k/k0.cc"]
    with subprocess.Popen(step, stdout=subprocess.DEVNULL) as ninja:
        while ninja.poll() is None and not (
            (tmp_path / "pid").exists() and (pid := (tmp_path / "pid").read_text())
        ):
            time.sleep(0.05)
        ninja.send_signal(signal.SIGINT)
        assert ninja.wait(30) != 0
    run("test", "-e", f"/proc/{pid}", status=1)
