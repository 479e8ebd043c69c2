"""Refusing an output before any long work, above all one that would replace an input."""

from pathlib import Path

from readlab.errors import ReadlabError


def check_table_output(output: Path, *inputs: Path | None) -> None:
    from readlab.io.tables import check_output

    protect_inputs(output, *inputs)
    check_output(output)


def protect_inputs(output: Path, *inputs: Path | None) -> None:
    from readlab.corpus.treebank import is_treebank

    given = [path for path in inputs if path]
    place = output.resolve()
    # A treebank's file anywhere in an input folder is an input too.
    covering = [place, *place.parents] if is_treebank(output) else [place]
    # Where case does not count, or through a link, one file has several names.
    same = output.exists() and any(path.exists() and path.samefile(output) for path in given)
    if same or any(path.resolve() in covering for path in given):
        raise ReadlabError(f"{output} is among the inputs. Choose another name for the output.")
