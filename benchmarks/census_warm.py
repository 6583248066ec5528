"""Acts as INFINI_JIT_PYTHON, to avoid starting Python and importing PyTorch for each kernel.

`serve` imports Triton, PyTorch and the worker, and nothing else. For each request, it forks a new
process, which uses the caller's standard streams and environment.
"""

import gc
import importlib
import json
import os
import signal
import socket
import sys


def serve(address, archive):
    sys.path[0] = archive
    for name in ("torch", "infini_jit_worker.worker.kernel"):
        importlib.import_module(name)
    worker = importlib.import_module("infini_jit_worker.worker.serve")
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        print("ready", flush=True)
        while True:
            with server.accept()[0] as connection, connection.makefile("rb") as stream:
                streams = socket.recv_fds(connection, 1, 3)[1]
                environment = json.load(stream)
            if os.fork() == 0:
                server.close()
                os.setsid()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.environ.clear()
                os.environ.update(environment)
                for number, descriptor in enumerate(streams):
                    os.dup2(descriptor, number)
                worker.main()
            for descriptor in streams:
                os.close(descriptor)


def request(address, _archive):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"!"], [0, 1, 2])
        connection.sendall(json.dumps(dict(os.environ)).encode())


if __name__ == "__main__":
    {"serve": serve, "request": request}[sys.argv[1]](*sys.argv[2:])
