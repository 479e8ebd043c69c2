import subprocess
import sys
from importlib.metadata import version

from typer.main import get_command

import readlab
from readlab.cli import app


def modules_after(code):
    listing = f"import sys; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", listing], text=True).split())


def test_the_command_line_starts_without_heavy_imports():
    assert not {"pandas", "numpy", "torch", "mlflow"} & modules_after("import readlab.cli")


def test_the_api_imports_none_of_the_pipelines_tools():
    modules = modules_after("import readlab; [getattr(readlab, name) for name in dir(readlab)]")
    assert "readlab.lm.importance" in modules
    assert not {"dvc", "hydra", "mlflow"} & modules
    assert callable(readlab.fit)


def test_bad_input_ends_in_one_plain_message(command, tmp_path):
    message, output = command("correlate", tmp_path / "absent.csv", "x", "y")
    assert message == f"readlab: {tmp_path / 'absent.csv'}: No such file or directory."
    assert output == ""


def test_the_version_is_the_installed_one(command):
    assert command("--version")[1] == f"readlab {version('readlab')}\n"


def test_every_commands_help_has_an_example(command):
    names = [name for name, each in get_command(app).commands.items() if not each.hidden]
    assert {"init", "check", "surprisal", "fit"} <= set(names)
    assert [
        name
        for name in names
        if f"readlab {name}" not in command(name, "--help")[1].partition("Example")[2]
    ] == []
