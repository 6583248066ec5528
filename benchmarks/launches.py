"""Benchmarks of launches. Each public function is a row in docs/performance.md."""

import json
import re
import sys
from pathlib import Path
from statistics import median

from measure import (
    EXAMPLES,
    HERE,
    Samples,
    build,
    has_gpu,
    idle_driver,
    report,
    run,
    samples,
    timed,
)

from infini_build.project.inspection import inspect

LAUNCH = HERE / "launch"
ORIGINS = ("embedded", "compiled", "cached")
SIGNATURES = {"narrow": ["*fp32:16"] * 3 + ["i32"], "wide": ["*fp32:16"] * 8 + ["i32"] * 22}


def _program(*, idle: bool = False) -> Path:
    options = ["--arch", "sm_90"] if idle else ["--device", "nvidia"]
    return build(LAUNCH, "idle" if idle else "launch", *options) / "launch_bench"


def _stub(kernel: str) -> Samples:
    """Time the C function that triton.tools.compile generates, in a separate program."""
    items = SIGNATURES[kernel]
    tool = [sys.executable, "-m", "triton.tools.compile", LAUNCH / "kernels.py", "-n", kernel]
    run(*tool, "-s", ", ".join(items), "-g", "1,1,1", "-w", 4, "-o", f"./{kernel}")
    (source,) = Path().glob(f"{kernel}.*.c")
    (name,) = set(re.findall(rf"CUresult ({kernel}\w+)\(", source.read_text()))
    arguments = ", ".join("data" if item[0] == "*" else "7" for item in items)
    Path("call.h").write_text(f'#include "{source}"\n#define CALL {name}(stream, {arguments})\n')
    run("nvcc", "-O3", "-I.", LAUNCH / "stub.c", "-lcuda", "-o", "stub")
    return samples(run("./stub"))["stub"]


def warm() -> None:
    found = samples(run(_program(), "warm"), run(sys.executable, LAUNCH / "from_python.py", "warm"))
    for kernel, items in SIGNATURES.items():
        count = len(items)
        bare = found[f"bare{count}"]
        report(f"Warm launch, {count} arguments", found[f"ours{count}"], "cuLaunchKernel", bare)
        report("  Python JIT", found[f"python{count}"], "cuLaunchKernel", bare)
        report("  ahead-of-time stub", _stub(kernel), "cuLaunchKernel", bare)


def own() -> None:
    found = samples(run(_program(idle=True), "idle", LD_PRELOAD=idle_driver()))
    for work, ours, bare in [
        ("4 arguments", "ours4", "bare4"),
        ("30 arguments", "ours30", "bare30"),
        ("30 arguments, 64 variants in turn", "ours64", "bare64"),
        ("4 arguments, heuristics and autotune", "tuned4", "bare4"),
        ("4 arguments, two threads", "threads4", "bare4"),
    ]:
        report(f"Own cost, {work}", found[ours], "idle stand-in driver", found[bare], extra=True)


def kernels() -> None:
    library = build(HERE / "models", "models", "--device", "nvidia") / "libmodels.so"
    for line in run(sys.executable, HERE / "models/compare.py", library).splitlines():
        row = json.loads(line)
        code = "the same" if row["same"] else "DIFFERENT"
        report(
            f"GPU time, {row['name']} ({code} machine code)", row["ours"], "Python", row["python"]
        )


def trace() -> None:
    """Compare the kernel times in a trace with event timings from a run without a trace."""
    library = build(HERE / "models", "models", "--device", "nvidia") / "libmodels.so"
    command = [sys.executable, HERE / "models/compare.py", library]
    run(*command, INFINI_JIT_TRACE="trace.json")
    events = [e for e in json.loads(Path("trace.json").read_text()) if e.get("cat") == "kernel"]
    for row in map(json.loads, run(*command).splitlines()):
        traced = [1e3 * e["dur"] for e in events if e["name"].endswith(f"::{row['name']}")]
        report(f"Device time in a trace, {row['name']}", traced, "events", row["ours"])


def graph() -> None:
    found = samples(run(_program(), "graph"))
    report("500 launches replayed, each", found["replayed"], "one by one", found["singly"])


def batch() -> None:
    found = samples(run(_program(), "batch"))
    for work, ours, bare in [
        ("every argument list changed, host time", "changed-host", "bare-host"),
        ("every argument list changed, to completion", "changed-done", "bare-done"),
        ("nothing changed, host time", "same-host", "bare-host"),
        ("nothing changed, to completion", "same-done", "bare-done"),
        ("a new sequence every time, host time", "new-host", "mixed-host"),
        ("a new sequence every time, to completion", "new-done", "mixed-done"),
    ]:
        report(f"Batch of 300, each; {work}", found[ours], "cuLaunchKernel", found[bare])


def steps() -> None:
    """Print the times that the MoE and GDN examples measure with --time."""
    directory = build(EXAMPLES / "model_kernels", "examples", "--device", "nvidia")
    for name in ("moe", "gdn"):
        for line in run(directory / name, "--time", INFINI_JIT_AUTOTUNE=1).splitlines():
            print(f"{name}: {line}", flush=True)


def overlap() -> None:
    found = samples(run(build(HERE / "decode", "decode", "--device", "nvidia") / "decode_bench"))
    for way in ("batch", "stream"):
        work = f"A decode step of {found['launches'][0]:.0f} kernels with OVERLAP, {way}"
        report(work, found[f"overlapped-{way}"], "without", found[f"plain-{way}"])
        report(
            "  host time", found[f"overlapped-{way}-host"], "without", found[f"plain-{way}-host"]
        )


def operators() -> None:
    program = build(HERE / "operators", "operators", "--device", "nvidia") / "operators_bench"
    ours = run(program, INFINI_JIT_AUTOTUNE=1)
    found = samples(ours, run(sys.executable, HERE / "operators/from_python.py"))
    for length in (512, 4096):
        for way in ("stream", "batch", "stream+OVERLAP", "batch+OVERLAP"):
            work = f"GDN of {length} tokens, {way}"
            report(work, found[f"{way}{length}"], "from Python", found[f"python{length}"])
            report(work, found[f"{way}{length}"], "a replayed graph", found[f"graph{length}"])
        (size,), (peak,) = found[f"workspace{length}"], found[f"peak{length}"]
        print(f"  workspace: {size:.0f} bytes | PyTorch: {peak:.0f} | {size / peak:.3f} times")
    report("Host time of an operator", found["operator"], "its launches", found["launches"])
    print(f"  allocations: {sum(found['operator-allocations']):.0f}")


def shipped() -> None:
    device, length = ("nvidia", 4096) if has_gpu() else ("cpu", 256)
    program = build(HERE / "shipped", "shipped", "--device", device) / "shipped_bench"
    found = samples(run(program, length))
    calls = [name.removesuffix(":jit") for name in found if name.endswith(":jit")]
    for work in dict.fromkeys(call.partition(":")[0] for call in calls):
        # Triton compiles a size of 1 into the code, so that size is shown apart.
        others = (call for call in calls if call.startswith(f"{work}:") and call != f"{work}:1")
        worst = max(
            others, key=lambda call: median(found[f"{call}:shipped"]) / median(found[f"{call}:jit"])
        )
        for call in (worst, f"{work}:1"):
            ours, peer = found[f"{call}:shipped"], found[f"{call}:jit"]
            report(f"Shipped for {device}, {call}", ours, "with the JIT", peer)
    for launcher in inspect(program):
        if sizes := [variant.bytes for variant in launcher.variants]:
            print(f"  {launcher.name}: {len(sizes)} variants, {sum(sizes)} bytes: {sizes}")


def tuning() -> None:
    program, ours, python = _program(), [], []
    for turn in range(3):
        env = {
            "INFINI_JIT_CACHE_DIR": f"tuning{turn}",
            "TRITON_CACHE_DIR": Path(f"python{turn}").resolve(),
        }
        ours += samples(run(program, "tuning", INFINI_JIT_AUTOTUNE=1, **env))["tuning"]
        python += samples(run(sys.executable, LAUNCH / "matmul.py", **env))["tuning"]
    report("First call of a matmul with 32 configs", ours, "Python's first call", python)


def first() -> None:
    program = _program()
    python = []
    for _ in range(4):
        total = timed(sys.executable, LAUNCH / "from_python.py", "first")
        python.append(total - float(Path("context").read_text()))
    for origin in ("embedded", "cached"):
        ours = samples(*(run(program, origin) for _ in range(8)))[origin]
        # The first sample on each side is dropped, because that run fills the caches.
        report(f"First launch, {origin}", ours[1:], "Python's start and launch", python[1:])


def misses() -> None:
    program, driver = _program(idle=True), idle_driver()
    kept, fresh = [], []
    for turn in range(3):
        env = {"LD_PRELOAD": driver, "INFINI_JIT_CACHE_DIR": f"kept{turn}"}
        kept += samples(run(program, "idle-misses", 0, 10, **env))["misses"]
        env["INFINI_JIT_CACHE_DIR"] = f"fresh{turn}"
        each = samples(*(run(program, "idle-misses", i, i + 1, **env) for i in range(10)))
        fresh.append(sum(each["misses"]))
    report("Ten misses in a row", kept, "ten fresh workers", fresh)


def cpu() -> None:
    lines = run(build(HERE / "cpu", "cpu", "--device", "cpu") / "cpu_bench")
    lines += run(sys.executable, HERE / "cpu/interpreter.py")
    found = {(row["name"], row["who"]): row["ns"] for row in map(json.loads, lines.splitlines())}
    for (name, who), times in sorted(found.items(), reverse=True):
        if who != "loop":
            report(f"CPU {name}, {who}", times, "plain loop", found[name, "loop"])


def matmul() -> None:
    program = build(HERE / "cpu", "cpu", "--device", "cpu") / "cpu_bench"
    ours, numpy = [], []
    for _ in range(5):
        ours += json.loads(run(program, "large"))["ns"]
        numpy += json.loads(run(sys.executable, HERE / "cpu/with_numpy.py"))["ns"]
    report("CPU matmul, 768 cubed", ours, "NumPy", numpy)


def large() -> None:
    program = build(HERE / "cpu", "cpu", "--device", "cpu") / "first_bench"
    found = samples(run(program, *ORIGINS))
    for origin in ORIGINS:
        big, small = found[f"{origin}-large"], found[f"{origin}-small"]
        report(f"First launch with 10 GB, {origin}", big, "small process", small)
