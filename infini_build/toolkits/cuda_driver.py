"""Prints each card's facts from NVIDIA's driver. nvidia-smi cannot count a card's processors.

This file runs in a separate process, because a broken driver can hang or crash the process.
"""

import ctypes
import json
import sys

# CUDA's number for each attribute.
_ATTRIBUTES = {
    "major": 75,
    "minor": 76,
    "processors": 16,
    "l2_cache": 38,
    "clock_rate": 13,
    "memory_clock_rate": 36,
    "memory_bus_width": 37,
    "shared_memory": 97,
    "shared_memory_per_processor": 81,
    "threads_per_processor": 39,
    "registers": 82,
}


def _describe(driver: ctypes.CDLL, device: ctypes.c_int) -> dict[str, str | int]:
    facts: dict[str, str | int] = {}
    number, size, name = ctypes.c_int(), ctypes.c_size_t(), ctypes.create_string_buffer(256)
    for fact, attribute in _ATTRIBUTES.items():
        if driver.cuDeviceGetAttribute(ctypes.byref(number), attribute, device) == 0:
            facts[fact] = number.value
    if driver.cuDeviceTotalMem_v2(ctypes.byref(size), device) == 0:
        facts["memory"] = size.value
    if driver.cuDeviceGetName(name, len(name), device) == 0:
        facts["name"] = name.value.decode(errors="replace")
    return facts


def main() -> None:
    driver = ctypes.CDLL("libcuda.so.1")
    cards: list[tuple[str, dict[str, str | int]]] = []
    device = ctypes.c_int()
    if driver.cuInit(0) == 0:
        while driver.cuDeviceGet(ctypes.byref(device), len(cards)) == 0:
            facts = _describe(driver, device)
            cards.append((f"sm_{facts.pop('major')}{facts.pop('minor')}", facts))
    json.dump(cards, sys.stdout)


if __name__ == "__main__":
    main()
