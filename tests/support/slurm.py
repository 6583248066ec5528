"""Starts a real Slurm cluster that can reach only loopback. Its state is in one directory."""

import contextlib
import os
import shutil
import subprocess
import time

import pytest

from support.running import run, write_files

_PATH = os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"])
_SETTINGS = """\
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
GresTypes=gpu
KillWait=2
ReturnToService=2
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool-%n
SlurmctldPidFile={0}/slurmctld.pid
SlurmdPidFile={0}/slurmd-%n.pid
TaskProlog={0}/prolog
PartitionName=cards Nodes=ALL Default=YES State=UP
"""
# The stand-in DTK's rocminfo lists the cards in STAND_IN_CARDS. So a job has cards only if it
# requested them.
_PROLOG = """\
#!/bin/sh
echo "print Welcome to the cluster"
if [ -n "$ROCR_VISIBLE_DEVICES" ]; then echo "export STAND_IN_CARDS=gfx906 gfx906"; fi
"""
# Host names resolve only if the loopback interface has a second address.
_NETWORK = "hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo"


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what()}"
        time.sleep(0.2)
    return result


class Cluster:
    def __init__(self, directory, holder):
        self.env = {"SLURM_CONF": str(directory / "slurm.conf"), "PATH": _PATH}
        self.enter = ["nsenter", f"--target={holder.pid}", "--net", "--uts"]

    def run(self, *command, env=None, **options):
        return run(*self.enter, *command, env=self.env | (env or {}), **options)

    @contextlib.contextmanager
    def started(self, *command, log):
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.enter, *map(str, command)],
                env=os.environ | self.env,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            yield process
        finally:
            process.terminate()
            process.wait()

    def jobs(self, state="pending,running"):
        return self.run("squeue", "--noheader", "--format=%i", f"--states={state}").out.split()


@contextlib.contextmanager
def cluster(directory, nodes):
    """Start a cluster with the given nodes. Each node has two cards."""
    for program in ("slurmctld", "slurmd", "srun", "unshare", "nsenter", "ip"):
        if not shutil.which(program, path=_PATH):
            pytest.skip(f"needs {program}: install slurmctld, slurmd, slurm-client and iproute2")
    isolate = ["unshare", "--net", "--uts", "sh", "-c"]
    tried = run(*isolate, _NETWORK, env={"PATH": _PATH}, status=None)
    if tried.status != 0:
        pytest.skip(f"needs root, and a network namespace: {tried.err.strip()}")

    lines = [
        f"NodeName={name} NodeHostname=localhost Port={17000 + number} CPUs=4 Gres=gpu:2\n"
        for number, name in enumerate(nodes)
    ]
    files = {
        "slurm.conf": "".join(lines) + _SETTINGS.format(directory),
        "gres.conf": "Name=gpu File=/dev/zero\nName=gpu File=/dev/full\n",
        "prolog": _PROLOG,
    }
    (write_files(directory, files) / "prolog").chmod(0o755)
    with contextlib.ExitStack() as stack:
        # This process keeps the namespaces alive until its standard input is closed.
        holder = subprocess.Popen(
            [*isolate, f"{_NETWORK} && echo && exec cat"],
            env={"PATH": _PATH},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        stack.enter_context(holder)
        assert holder.stdout.readline()
        slurm = Cluster(directory, holder)
        stack.enter_context(slurm.started("slurmctld", "-D", log=directory / "slurmctld.log"))
        for name in nodes:
            stack.enter_context(
                slurm.started("slurmd", "-D", "-N", name, log=directory / f"{name}.log")
            )
        wait_until(
            lambda: (
                slurm.run("sinfo", "-hN", "-o%t", status=None).out.split() == ["idle"] * len(nodes)
            ),
            lambda: "Slurm:\n" + "".join(path.read_text() for path in directory.glob("*.log")),
        )
        yield slurm
