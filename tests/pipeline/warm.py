"""`readlab` and `dvc`, forked from a process that has imported their libraries.

On a small study, imports are most of a run. Each command is still the real one, in a
process of its own. FAULT=kill:STAGE or full:STAGE stops that stage in the middle of a write.
"""

import gc
import json
import os
import resource
import signal
import socket
import sys
import traceback
from importlib import import_module

LIBRARIES = ["dvc.cli.parser", "dvc.repo", "dvc.repo.reproduce", "dvc.parsing", "dvc.stage.cache"]
LIBRARIES += ["networkx", "pygit2", "readlab.cli", "readlab.pipeline.config.composition"]
LIBRARIES += [f"readlab.pipeline.stages.{name}" for name in ("check", "track", "report", "train")]
LIBRARIES += [f"readlab.pipeline.stages.{name}" for name in ("code", "pin", "analyse", "join")]
LIBRARIES += ["readlab.predictors.parser", "readlab.pipeline.status"]
LIBRARIES += ["mlflow.store.tracking.sqlalchemy_store", "pyarrow.parquet", "pyarrow.dataset"]
LIBRARIES += ["readlab.pipeline.stages.prepare", "fontTools.subset", "scmrepo.git.backend.dulwich"]
LIBRARIES += ["ruamel.yaml", "dulwich.porcelain", "dvc.repo.experiments.executor.local"]

CLIENT = """#!{python} -S
import json, os, socket, sys
link = socket.socket(socket.AF_UNIX)
link.connect({address!r})
socket.send_fds(link, [b"."], [0, 1, 2])
link.sendall(json.dumps([sys.argv, os.getcwd(), dict(os.environ)]).encode() + b"\\n")
sys.exit(int(link.recv(8) or 137))
"""


def serve(address):
    server = socket.socket(socket.AF_UNIX)
    server.bind(address)
    server.listen()
    before = set(os.environ)
    for name in LIBRARIES:
        import_module(name)
    import_module("readlab.pipeline.stages.fingerprints").stage_fingerprints()
    # Otherwise every child's collector would visit, and so copy, all that was imported.
    gc.freeze()
    defaults = {name: os.environ[name] for name in os.environ.keys() - before}
    # Waiting for its children makes their time count as this process's.
    signal.signal(signal.SIGCHLD, _reap)
    while True:
        link, _ = server.accept()
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            try:
                link.sendall(b"%d" % _run(link, defaults))
            finally:
                os._exit(0)
        link.close()


def _reap(*_):
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        pass


def _run(link, defaults):
    for number, descriptor in enumerate(socket.recv_fds(link, 1, 3)[1]):
        os.dup2(descriptor, number)
    sys.argv, folder, variables = json.loads(link.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(defaults | variables)
    kind, _, stage = variables.get("FAULT", "").partition(":")
    if sys.argv[1:3] == ["stage", stage]:
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL if kind == "kill" else signal.SIG_IGN)
    try:
        code = import_module("dvc.cli" if sys.argv[0].endswith("dvc") else "readlab.cli").main()
    except SystemExit as stop:
        code = stop.code
    except Exception:
        code = traceback.format_exc()
    if isinstance(code, str):
        print(code, file=sys.stderr)
    sys.stdout.flush()
    return 1 if isinstance(code, str) else code or 0


if __name__ == "__main__":
    serve(sys.argv[1])
