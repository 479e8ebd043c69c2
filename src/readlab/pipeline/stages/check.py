"""Check the parameters before any long work."""

from readlab.pipeline.project import RESULTS, created, read_params
from readlab.pipeline.schema import Configuration


def run() -> None:
    Configuration.checked(read_params())
    created(RESULTS / "checked.txt").write_text("The parameters are valid.\n")
