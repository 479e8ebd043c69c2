import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest


@pytest.fixture(scope="session")
def warm():
    """Let the commands that `studies.run` starts skip their imports."""
    from tests.pipeline import studies, warm

    # A socket's path must be short.
    with TemporaryDirectory() as folder:
        address = Path(folder, "socket")
        for name in ("readlab", "dvc"):
            script = warm.CLIENT.format(python=sys.executable, address=str(address))
            Path(folder, name).write_text(script)
            Path(folder, name).chmod(0o755)
        command = [sys.executable, "-P", warm.__file__, address]
        server = subprocess.Popen(command, env=studies.environment())
        while not address.exists():
            assert server.poll() is None
            time.sleep(0.05)
        studies.WARM.append(folder)
        yield
        studies.WARM.clear()
        studies.kill(server)
