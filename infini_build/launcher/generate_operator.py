"""Generates one operator: traces its function, generates its launchers, and writes its C++."""

import collections
import functools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from infini_build import files
from infini_build.errors import BuildError
from infini_build.launcher import digests, interface, job_slots
from infini_build.launcher.codegen import cpp
from infini_build.launcher.codegen.names import LauncherName
from infini_build.launcher.generate import Built, Generated, Outputs, Step, build_launcher
from infini_build.launcher.operators import header
from infini_build.launcher.operators.source import Program, Used, render_source
from infini_build.launcher.spec import Spec
from infini_build.launcher.variants.recording import read_recordings
from infini_build.model.formats import ABI
from infini_build.model.job import Job
from infini_build.model.operator import External, Trace, TracedKernel
from infini_build.platforms import PLATFORMS


def _traces(spec: Spec, step: Step) -> tuple[list[Program], dict[str, str]]:
    """Return the different traces, and the inputs. Most architectures have the same trace."""
    programs: list[Program] = []
    read: dict[str, str] = {}
    for target in spec.device.targets:
        with step.workers.open(spec, target) as worker, step.slots.one():
            trace = worker.trace()
        read |= trace.inputs
        trace = trace._replace(inputs={})
        if known := next((each for each in programs if each.trace == trace), None):
            known.targets.append(target)
        else:
            programs.append(Program([target], trace, {}))
    for note in dict.fromkeys(note for each in programs for note in each.trace.notes):
        step.report(f"{spec.job.name}: {note}")
    return programs, read


def _externals(traces: list[Trace]) -> list[External]:
    found = [each for trace in traces for each in trace.externals]
    return [each for place, each in enumerate(found) if each not in found[:place]]


def _interface(spec: Spec, name: LauncherName, externals: list[External]) -> Outputs:
    job, call = spec.job, spec.job.operator
    assert call
    origin = f"{job.kernel}, in {job.module or interface.short_path(spec, job.source)}"
    text = header.render_header(name, call, externals, origin, shared=spec.is_shared)
    texts: Outputs = {spec.header: text}
    if spec.c_api:
        texts |= zip(spec.c_files, header.render_c_api(name, call, spec.header.name), strict=True)
    return texts


def operator_headers(spec: Spec, step: Step) -> Outputs:
    assert spec.job.operator
    programs = _traces(spec, step)[0] if spec.job.operator.external else []
    return _interface(spec, spec.launcher, _externals([each.trace for each in programs]))


def _launcher_spec(
    spec: Spec, program: Program, kernel: TracedKernel, own: str, module: Path
) -> Spec:
    name = spec.launcher._replace(namespace=f"{spec.launcher.qualified}_kernels", name=own)
    shared = spec.job.without_kernel()
    if not kernel.identity:
        shared = replace(shared, source=str(module), module="", import_mode="full")
    job: Job = replace(
        shared,
        name=name.qualified,
        kernel=kernel.kernel,
        constants=kernel.constants,
        from_caller=kernel.from_caller,
        configs=kernel.configs,
        overlap=spec.job.overlap,
    )
    is_recorded = bool(read_recordings(spec.recordings, job.name).calls)
    for problem in (each for each in kernel.calls if isinstance(each, str)):
        if spec.no_jit and not is_recorded:
            raise BuildError(problem)
    return replace(
        spec,
        launcher=name,
        job=job,
        recordings=spec.recordings if is_recorded else [],
        traced_calls=[each for each in kernel.calls if isinstance(each, dict) and spec.no_jit],
        c_api=False,
        is_shared=False,
        callers_travel=True,
        device=replace(spec.device, targets=program.targets),
        header=module.with_name(f"{own}.h"),
        source=module.with_name(f"{own}.cc"),
    )


def _build(step: Step, kernel: TracedKernel, spec: Spec) -> Built:
    built = build_launcher(spec, step)
    for description in built.descriptions if kernel.identity else ():
        # Each architecture has its own import, and the trace is the same for all of them.
        if description.whole != kernel.identity:
            raise BuildError(
                f"{description.path}:{description.line}: when {kernel.name} is launched, it reads "
                "other values than after the import.\n"
                "  Do not change the kernel's globals or Triton's settings during the call. Pass "
                "those values as arguments, or set them in ENVIRONMENT."
            )
    return built


def _launchers(spec: Spec, step: Step, programs: list[Program]) -> list[Built]:
    """Also fill in the `launchers` of each program."""
    counts: collections.Counter[str] = collections.Counter()
    work = []
    for place, program in enumerate(programs):
        module = spec.source.with_suffix(".launchers") / f"kernels{place or ''}.py"
        files.write_if_changed(module, program.trace.own_kernels)
        for number, kernel in enumerate(program.trace.kernels):
            stem = cpp.identifier(kernel.name)
            counts[stem] += 1
            own = stem if counts[stem] == 1 else f"{stem}_{counts[stem]}_"
            work.append((program, number, _launcher_spec(spec, program, kernel, own, module)))
    with ThreadPoolExecutor(job_slots.threads()) as threads:
        kernels = [program.trace.kernels[number] for program, number, _ in work]
        built = list(threads.map(functools.partial(_build, step), kernels, [w[2] for w in work]))
    for (program, number, each), result in zip(work, built, strict=True):
        program.launchers[number] = Used(each.launcher, result.layout, each.launcher.name)
    return built


def generate_operator(spec: Spec, step: Step) -> Generated:
    assert spec.job.operator
    programs, read = _traces(spec, step)
    built = _launchers(spec, step, programs)
    outputs = {path: text for each in built for path, text in each.generated.outputs.items()}
    read |= {path: found for each in built for path, found in each.generated.read.items()}
    externals = _externals([each.trace for each in programs])
    shorten = functools.partial(interface.short_path, spec)
    render = render_source(spec.job.operator, programs, externals, shorten, no_jit=spec.no_jit)
    included = [path for ending in (".h", ".cc") for path in outputs if path.suffix == ending]
    relative = (path.relative_to(spec.source.parent) for path in included)

    def source(name: LauncherName) -> str:
        return render(
            qualified=name.qualified,
            name=cpp.string(name.qualified),
            symbol=name.symbol,
            # The build tool does not know that the step writes these files.
            checksum=digests.digest([outputs[path] for path in included]),
            includes=includes,
            device=cpp.device_tag(PLATFORMS[spec.job.device]),
            visibility=header.visibility(shared=spec.is_shared),
        )

    includes = "\n".join(f'#include "{path}"' for path in relative)
    # A caller of a SHARED target can use any later library that has the same parameters.
    call = spec.job.operator
    layout = [[each.name, bool(each.dtypes) or each.text] for each in call.arguments]
    travels = spec.callers_travel and not spec.is_shared
    parts = [ABI, spec.job.device, layout, call.named_results, externals]
    name = spec.launcher._replace(identity=digests.digest(parts, travels and source(spec.launcher)))
    outputs |= {spec.source: source(name), **_interface(spec, name, externals)}
    return Generated(outputs, read)
