"""Runs our private commands on compute nodes. Slurm does all the scheduling."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from infini_build import files, programs
from infini_build.errors import BuildError

# The user's srun options, as JSON. It is set only for the CMake run that our command starts.
OPTIONS_VARIABLE = "_INFINI_BUILD_SLURM"
# This prefix marks our output, because a cluster's prolog script may also print.
_MARK = "infini-build answers: "
# The variables that a new step needs to find its job. Slurm's other variables would give the new
# step the settings of the current step.
_JOB_VARIABLES = {
    "SLURM_CONF",
    "SLURM_CONF_SERVER",
    "SLURM_JOB_ID",
    "SLURM_CLUSTER_NAME",
    "SLURM_JWT",
}


def _own(*arguments: str) -> list[str]:
    return [sys.executable, "-X", "utf8", str(files.CMAKE / "detail/run.py"), *arguments]


def find() -> str:
    if found := shutil.which("srun"):
        return found
    raise BuildError(
        "--slurm needs srun, which is not on PATH.\n  Load Slurm's module, or remove --slurm."
    )


def job(options: Sequence[str], *arguments: str) -> list[str]:
    """The user's options come last, so they override ours.

    --wait=0 lets a task outlive the others.
    """
    return [find(), "--job-name=infini-build", "--wait=0", *options, *_own(*arguments)]


def step(nodes: str, count: int) -> list[str]:
    """Return a command prefix that runs one task on each node, with all of the job's resources."""
    unset = sorted(name for name in os.environ if name.startswith(("SLURM_", "SRUN_")))
    words = [word for name in unset if name not in _JOB_VARIABLES for word in ("-u", name)]
    shape = [f"--nodelist={nodes}", f"--nodes={count}", f"--ntasks={count}", "--cpu-bind=none"]
    # Use a variable, because Slurm before 20.11 has no --overlap flag and does not need it.
    return ["env", *words, "SLURM_OVERLAP=1", find(), *shape]


def on_each_node(*arguments: str) -> list[str]:
    """Return a command that runs on each node. Call this only from a task of a running step."""
    nodes, count = os.environ["SLURM_STEP_NODELIST"], os.environ["SLURM_STEP_NUM_NODES"]
    return [*step(nodes, int(count)), *_own(*arguments)]


def answer(facts: Mapping[str, object]) -> str:
    return _MARK + json.dumps(facts)


def ask(command: list[str], report: Callable[[str], None]) -> list[dict[str, Any]]:
    """Return each task's `answer`. Pass Slurm's own messages to `report` as they arrive."""
    answers, said = [], []
    with programs.started(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        for data in process.stdout or ():
            line = data.decode(errors="replace").rstrip()
            if _MARK in line:
                answers.append(json.loads(line.partition(_MARK)[2]))
            else:
                said.append(line)
                report(line)
    if process.returncode != 0 or not answers:
        text = "".join(f"\n    {line}" for line in said) or " nothing."
        ran = shlex.join(command[command.index(find()) : command.index(sys.executable)])
        raise BuildError(
            f"No compute node reported its cards. Slurm printed:{text}\n"
            f"  The command was: {ran}\n"
            "  Check that these options are correct and do not redirect the output. Also check "
            f"that the compute nodes can run {sys.executable}."
        )
    return answers
