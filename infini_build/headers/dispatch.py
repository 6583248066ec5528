"""Writes the free functions of infini::rt::runtime, which use the thread's current device type."""

import re

from infini_build.headers.render import device_type, header, wrapped
from infini_build.platforms import CPU
from infini_build.platforms.common import offered

# These types are void* on every device. In a Runtime, they are the vendor's own types.
_OPAQUE = ("Event", "Graph", "GraphExec")
_HANDLES = ("Stream", *_OPAQUE)


def _switch(devices: list[str]) -> str:
    is_other = " && ".join(f"type != {device_type(device)}" for device in devices)
    return f"""\
// Exported, so that a program and its shared libraries share this variable.
[[gnu::visibility("default")]] inline Device::Type& ThreadDeviceType() {{
  thread_local Device::Type type = {device_type(devices[-1])};
  return type;
}}

inline Device::Type runtime_device_type() {{ return ThreadDeviceType(); }}

inline void set_runtime_device_type(Device::Type type) {{
  if ({is_other}) {{
    INFINI_RT_MISUSE("set_runtime_device_type was given " +
                     std::string(Device::StringFromType(type)) +
                     ", but this build has only {" and ".join(devices)}. To build for "
                     "another device, set INFINI_DEVICE.");
  }}
  ThreadDeviceType() = type;
}}"""


def _argument(kind: str, name: str, runtime: str) -> str:
    handle = kind.removesuffix("*")
    if handle in _HANDLES and handle != kind:
        return f"support::HandleOut<{runtime}::{handle}, {handle}>({name})"
    if handle in _HANDLES:
        return f"support::Handle<{runtime}::{handle}>({name})"
    if kind == "StreamCaptureMode":
        return f"support::CaptureMode<{runtime}>({name})"
    if kind == "MemcpyKind" and runtime == "CpuRuntime":
        return "CpuRuntime::kMemcpyHostToHost"
    return name


def _function(name: str, parameters: str, *, accelerated: bool) -> str:
    parameters = parameters.replace("T** ", "void** ")
    pairs = re.findall(r"\s*([^,=]+) (\w+)(?: = \w+)?(?:,|$)", parameters)

    def call(runtime: str) -> str:
        return f"{runtime}::{name}({', '.join(_argument(k, n, runtime) for k, n in pairs)})"

    lines = [wrapped(f"inline Error {name}({parameters}) {{", "")]
    if accelerated:
        lines += [
            f"  if (runtime_device_type() == {device_type(CPU)}) {{",
            wrapped(f"return static_cast<Error>({call('CpuRuntime')});", "    "),
            "  }",
        ]
    return "\n".join([*lines, wrapped(f"return {call('DefaultRuntime')};", "  "), "}"])


def _names(devices: list[str]) -> str:
    constants = offered.RUNTIME.constants
    modes = "".join(f"  {name},\n" for name in constants if "CaptureMode" in name)
    return "\n".join(
        [
            f"using CpuRuntime = Runtime<{device_type(CPU)}>;",
            f"using DefaultRuntime = Runtime<{device_type(devices[-1])}>;",
            "",
            *(f"using {n} = DefaultRuntime::{n};" for n in ("Error", "Stream", "MemcpyKind")),
            *(f"using {name} = void*;" for name in _OPAQUE),
            "// NOLINTNEXTLINE(performance-enum-size): InfiniRT's is an int.",
            f"enum class StreamCaptureMode {{\n{modes}}};",
            "",
            *(
                f"constexpr auto {name} = DefaultRuntime::{name};"
                for name in constants
                if name == "kSuccess" or "Memcpy" in name
            ),
        ]
    )


def dispatch(path: str, devices: list[str], api: str | None) -> str:
    """`devices` lists the CPU first, and then the accelerator if there is one."""
    functions = [
        _function(name, parameters, accelerated=len(devices) > 1)
        for name, parameters in offered.RUNTIME.calls.items()
        if name != "DeviceGetAttribute"  # Each device has different attributes.
    ]
    text = "DefaultRuntime::GetErrorString(error)"
    functions.append(f"inline const char* GetErrorString(Error error) {{\n  return {text};\n}}")
    # Code that was built for another device, or with InfiniRT, defines these names differently.
    build = "_".join(filter(None, ["for", devices[-1], api]))

    def inside(*sections: str) -> str:
        return "\n\n".join([f"inline namespace {build} {{", *sections, f"}}  // namespace {build}"])

    body = [
        inside(_switch(devices)),
        f"namespace runtime {{\n{inside(_names(devices), *functions)}\n}}  // namespace runtime",
    ]
    includes = [
        *(f"infini/rt/{device}/runtime_.h" for device in devices),
        *("infini/rt/support/handles.h", "infini/rt/support/misuse.h", "cstddef", "string"),
    ]
    return header(path, includes, "infini::rt", "\n\n".join(body))
