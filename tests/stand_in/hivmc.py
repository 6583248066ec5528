"""A stand-in for the last step of Huawei's compiler, which no package has.

It gets real IR from bishengir-compile. It writes a description of the kernel's real parameters in
place of machine code, and a library that gives the IR's sizes of the workspace and the locks.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

if "-o" not in sys.argv:
    print("0.1.0")
    sys.exit()
text, output = Path(sys.argv[1]).read_text(), Path(sys.argv[sys.argv.index("-o") + 1])
name, head = re.search(r"func.func @(\w+?)(?:_mix_ai[cv])?\((.*hacc\.entry)", text).groups()
kinds = re.findall(r"%arg\d+: (\w+)", head)[3:-3]
sizes = ["0" if kind == "memref" else str(int(kind.lstrip("bif")) // 8) for kind in kinds]
output.with_suffix(".o").write_text(" ".join(["stand-in", name, *sizes]))

numbers = dict(re.findall(r"@(\w+_function)\(\).*\n.*arith.constant (\d+)", text))
if value := os.environ.get("STAND_IN_LOCK_VALUE"):
    numbers[f"{name}_infer_sync_block_lock_init_function"] = value
source = "".join(f"long {function}() {{ return {n}; }}\n" for function, n in numbers.items())
library = output.with_name("libkernel.so")
subprocess.run(["cc", "-shared", "-xc", "-", "-o", library], input=source.encode(), check=True)
