import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

import readlab
from readlab.cli import app
from readlab.cli.options import as_options
from readlab.corpus.settings import ExcludeSettings, ReadingsSettings, StimuliSettings

ROWS = "Set,Place,Time\n7,1,{0}00\n7,2,{0}10\n7,3,9000\n"


def test_load_writes_the_joined_table(command, write, tmp_path):
    readers = [write("ann.csv", ROWS.format(3)), write("bo.csv", ROWS.format(4))]
    stimuli = write("s.csv", "Set;Satz\n7;Żółta łódź płynie.\n", "cp1250")
    names = ["item=Set", "text=Satz", "word_index=Place", "rt=Time", "slow=Time > 350"]
    options = [part for name in names for part in ("--column", name)]
    options += ["--stimuli", stimuli, "--exclude-times", "80,3000", "-o", tmp_path / "out.csv"]
    assert "--encoding cp" in command("load", *readers, *options)[0]
    assert command("load", *readers, *options, "--encoding", "cp1250")[0] is None
    table = readlab.read_table(tmp_path / "out.csv").fillna(0)
    assert table[["reader", "word", "rt", "slow"]].to_numpy().tolist()[1:4] == [
        ["ann", "łódź", 310, 0],
        ["ann", "płynie.", 0, 1],
        ["bo", "Żółta", 400, 1],
    ]


def test_load_does_not_write_over_a_file_that_its_pattern_finds(command, write, tmp_path):
    path = write("ann.csv", ROWS.format(3))
    assert "among the inputs" in command("load", tmp_path / "*.csv", "-o", path)[0]


def test_advice_about_the_stimuli_names_their_option_and_works(command, write, tmp_path):
    readings = write("r.csv", "reader,item,word_index,word,rt\n1,1,1,Go.,300\n")
    arguments = [readings, "--stimuli", write("s.csv", "item,Satz\n1,Go.\n")]
    arguments += ["-o", tmp_path / "out.csv"]
    advice = re.findall(r"`(--.*?)`", command("load", *arguments)[0])[0]
    assert (
        command("load", *arguments, *shlex.split(advice.replace("YOUR_COLUMN", "Satz")))[0] is None
    )


def load_options():
    parameters = get_command(app).commands["load"].params
    return {name for each in parameters for name in each.opts + each.secondary_opts}


def test_every_key_has_an_option():
    keys = {*ReadingsSettings.model_fields, *StimuliSettings.model_fields} - {"file", "columns"}
    keys |= {f"exclude_{key}" for key in ExcludeSettings.model_fields}
    assert {"--" + key.replace("_", "-") for key in keys} <= load_options()


@pytest.mark.parametrize("prefix", ["", "stimuli-"])
def test_all_yaml_that_a_message_advises_becomes_an_option(prefix):
    package = Path(readlab.__file__).parent
    files = [*package.glob("io/**/*.py"), *package.glob("corpus/study/**/*.py")]
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    pieces = re.findall(r"`\w+: [^`\n]+`", re.sub(r"(?<!: )\{\w+\}|(?<=')\{\w+\}", "x", source))
    assert len(pieces) > 15
    for piece in pieces:
        advice = as_options(piece.replace("{{", "{").replace("}}", "}"), prefix)
        assert shlex.split(advice.strip("`"))[0] in load_options(), piece
