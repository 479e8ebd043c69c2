"""Keeping a command from writing over its own input."""

from pathlib import Path

from readlab.errors import ReadlabError


def protect_inputs(output: Path, inputs: list[Path]) -> None:
    from readlab.corpus.treebank import is_treebank

    place = output.resolve()
    # A treebank's file anywhere in an input folder is an input too.
    covering = [place, *place.parents] if is_treebank(output) else [place]
    # Where case does not count, or through a link, one file has several names.
    same = output.exists() and any(path.exists() and path.samefile(output) for path in inputs)
    if same or any(path.resolve() in covering for path in inputs):
        raise ReadlabError(f"{output} is among the inputs. Choose another name for the output.")
