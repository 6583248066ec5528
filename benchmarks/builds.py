"""Benchmarks of configuring and building. Each public function is a row in docs/performance.md."""

import json
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import (
    CORES,
    EXAMPLES,
    TESTS,
    build,
    cpu_timed,
    has_gpu,
    idle_driver,
    report,
    run,
    samples,
    timed,
)

KERNEL = """
@triton.jit
def k{number}(x, out, n, SHIFT: tl.constexpr):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(out + i, tl.exp(tl.load(x + i, mask=i < n)) * {number}.5 + SHIFT, mask=i < n)
"""
MAIN = """#include <k/k0.h>
#include <chrono>
#include <cstdio>
int main(int count, char**) {
  alignas(16) static float x[4];
  const int launches = count > 1 ? 2000000 : 1;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < launches; ++i) if (!k::k0({1}, nullptr, x, x, 7, 99).ok()) return 1;
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  std::printf("launch %f\\n", time.count() / launches);
}
"""
PREAMBLE = "cmake_minimum_required(VERSION 3.22)\nproject(bench CXX)\n"
FIND = "find_package(InfiniBuild CONFIG REQUIRED)\n"


def _signatures(count: int) -> list[str]:
    return [f"*fp32:16, *fp32:16, i32, {shift}" for shift in range(count)]


def _project(name: str, kernels: int, variants: int) -> Path:
    """Write and configure a project that has all its kernels in one file. Return its directory."""
    source = Path(name).resolve()
    source.mkdir()
    bodies = "".join(KERNEL.format(number=number) for number in range(kernels))
    (source / "all.py").write_text(f"import triton\nimport triton.language as tl\n{bodies}")
    (source / "main.cc").write_text(MAIN)
    signatures = " ".join(f'"{signature}"' for signature in _signatures(variants))
    lines = [
        f"infini_add_jit_launcher(k SOURCE all.py KERNEL k{number} SIGNATURES {signatures})"
        for number in range(kernels)
    ]
    lines += ["add_executable(main main.cc)", "target_link_libraries(main PRIVATE k)"]
    (source / "CMakeLists.txt").write_text(PREAMBLE + FIND + "\n".join(lines))
    build(source, f"{name}/build", "--arch", "sm_90", step="configure")
    return source


def _make(source: Path, *targets: str) -> float:
    """Return the time of a build. Each project has its own cache, which is empty at first."""
    command = ["ninja", "-C", source / "build", "-j", CORES, *targets]
    return timed(*command, INFINI_JIT_CACHE_DIR=source / "cache")


def _profile(source: Path) -> None:
    """Print how long the jobs of each part of a build took, from Ninja's log."""
    rows = [line.split("\t") for line in (source / "build/.ninja_log").read_text().splitlines()[1:]]
    for part, pattern in [
        ("our runtime", r"CMakeFiles/_infini_build.*\.o"),
        ("kernels", "CMakeFiles/_infini_build_steps_k"),
        ("launchers' sources", r"CMakeFiles/k\.dir/.*\.o"),
    ]:
        times = [
            (int(end) - int(start)) / 1e3
            for start, end, _, output, _ in rows
            if re.fullmatch(pattern, output)
        ]
        print(f"{part}: {len(times)} jobs, {sum(times):.1f} s in all, {max(times):.1f} s at most")


def cold() -> None:
    sources = [_project(f"cold{turn}", 16, 4) for turn in range(3)]
    whole = [_make(source, "k") for source in sources]
    source = sources[0]
    _profile(source)
    # Our runtime is already in this project's cache. That is the usual case after a machine has
    # built any project.
    known = _project("known", 16, 4)
    shutil.copytree(source / "cache", known / "cache")
    variants = [_make(known, "k")]

    def tool(number: int, signature: str) -> str:
        command = [
            sys.executable,
            "-m",
            "triton.tools.compile",
            source / "all.py",
            "-n",
            f"k{number}",
        ]
        options = ["-s", signature, "-g", "1,1,1", "-w", 4, "-o", source / "stub"]
        return run(*command, *options, TRITON_CACHE_DIR=source / "triton")

    if has_gpu():
        start = time.perf_counter_ns()
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(tool, sorted(list(range(16)) * 4), _signatures(4) * 16))
        peer = [time.perf_counter_ns() - start]
        report(f"Cold build of 64 variants, -j{CORES}", whole, "triton.tools.compile", peer)
        report("  with our runtime in the cache", variants, "triton.tools.compile", peer)
    (source / "all.py").write_text((source / "all.py").read_text().replace("* 7.5", "* 7.25"))
    report("One kernel of 16 edited", [_make(source, "k")], "cold build", whole)
    report("Nothing edited", [_make(source, "k") for _ in range(5)], "cold build", whole)


def _rebuilds(name: str, source: Path, recording: Path, *options: str) -> None:
    """Report the CPU time of rebuilding after one line is added to a recording.

    Each build runs one job at a time. Otherwise a compiler could outlive the process that counts
    its CPU time.
    """

    def spent(directory: str) -> list[float]:
        command = [
            sys.executable,
            "-m",
            "infini_build",
            "build",
            source,
            "-B",
            f"{name}-{directory}",
        ]
        cache = Path(f"{name}-cache").resolve()
        return [
            cpu_timed(*command, "-j", 1, "--arch", "sm_90", *options, INFINI_JIT_CACHE_DIR=cache)
        ]

    *lines, last = recording.read_text().splitlines(keepends=True)
    recording.write_text("".join(lines))
    whole = spent("first")
    recording.write_text("".join([*lines, last]))
    report(f"CPU time, {name}, {len(lines)} calls and one new", spent("first"), "cold build", whole)
    report("  the same in a fresh directory", spent("second"), "cold build", whole)


def rebuild() -> None:
    source = _project("six-kernels", 6, 1)
    lists, recording = source / "CMakeLists.txt", source / "calls.jsonl"
    lists.write_text(re.sub(r"SIGNATURES [^)]*", "RECORDING calls.jsonl", lists.read_text()))
    with recording.open("w") as file:
        for n in range(25):
            call = {"x": "*fp32:16", "out": "*fp32:16", "n": "i32", "SHIFT": str(n)}
            print(
                json.dumps({"version": 1, "kernel": f"k::k{n % 6}", "arguments": call}), file=file
            )
    _rebuilds("six-kernels", source, recording)

    source, recording = EXAMPLES / "model_kernels", Path("models.jsonl").resolve()
    programs = build(source, "models-on-cpu", "--device", "cpu")
    for name in ("conv2d", "gdn", "attention", "moe"):
        run(programs / name, INFINI_JIT_RECORD=recording)
    _rebuilds("model-kernels", source, recording, f"-DEXAMPLE_RECORDING={recording}")


def imports() -> None:
    source = _project("imports", 10, 1)
    with (source / "all.py").open("a") as file:
        print("print('imported')", file=file)
    count = run("ninja", "-C", source / "build", "infini-build/launchers/k/k0.cc").count("imported")
    print(f"Imports of one module, for ten launchers of one target: {count}")


def scale() -> None:
    driver = idle_driver()
    few, many = sources = [_project(f"scale{count}", 1, count) for count in (100, 1000)]
    report("1,000 variants, build", [_make(many)], "100", [_make(few)])
    programs = [source / "build/main" for source in reversed(sources)]
    sizes = [program.stat().st_size for program in programs]
    print(f"  size: {sizes[0]} bytes | 100: {sizes[1]} bytes | {sizes[0] / sizes[1]:.3f} times")
    starts = [[timed(program, LD_PRELOAD=driver) for program in programs] for _ in range(101)]
    report(
        "  start and first launch",
        [pair[0] for pair in starts],
        "100",
        [pair[1] for pair in starts],
    )
    runs = [[run(program, "warm", LD_PRELOAD=driver) for program in programs] for _ in range(21)]
    ours, peer = (samples(*outputs)["launch"] for outputs in zip(*runs, strict=True))
    report("  warm launch", ours, "100", peer)


def header() -> None:
    source = _project("header", 1, 1)
    _make(source, "infini-build/launchers/k/k0.cc")
    includes = [f"-I{path}" for path in source.glob("build/infini-build/**/include")]
    cuda = run("ninja", "-C", source / "build", "-t", "commands", "main").split()
    includes += sorted({f"-I{cuda[i + 1]}" for i, word in enumerate(cuda) if word == "-isystem"})
    times = []
    for name in ("k/k0.h", "infini/rt.h"):
        Path("use.cc").write_text(f"#include <{name}>\n")
        times.append(
            [timed("c++", "-std=c++17", "-O2", "-c", *includes, "use.cc") for _ in range(5)]
        )
    report("Including a launcher's header", times[0], "<infini/rt.h> alone", times[1])


def configure() -> None:
    os.environ["INFINI_TEST_DIRECTORY"] = str(Path.cwd())
    sys.path.append(str(TESTS))
    from support.stand_in import build_stand_in  # noqa: PLC0415

    dtk = build_stand_in(Path("stand-in").resolve())
    times = []
    for name, text in [("with", PREAMBLE + FIND), ("without", PREAMBLE)]:
        Path(name).mkdir()
        Path(name, "CMakeLists.txt").write_text(text)
        directory = build(
            Path(name), f"{name}/build", "--arch", "gfx936", f"-DDTK_ROOT={dtk}", step="configure"
        )
        times.append([timed("cmake", directory) for _ in range(11)])
    report("Configure again, with a stand-in DTK", times[0], "without us", times[1])
