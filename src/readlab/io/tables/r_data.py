"""R's data frames, from .rds and .RData files. Reading them runs no R code."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RObject, RObjectType

from readlab.errors import ReadlabError
from readlab.io.tables.header import chosen_table


def read_r_data(path: Path, encoding: str | None, name: str | None) -> pd.DataFrame:
    """The file's only data frame, or the one of this name. Factors keep their levels' order."""
    constructors: dict[Any, Any] = {"factor": _factor, "ordered": _factor, "data.frame": _Frame}
    try:
        # rdata warns of each class that it reads as its base class, such as a tibble.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_file(path)
            converter = rdata.conversion.SimpleConverter(
                constructors, default_encoding=encoding or parsed.extra.encoding or "utf-8"
            )
            objects = {
                str(converter.convert(tag)) if tag else path.stem: converter.convert(value)
                for tag, value in _data_frames(parsed.object)
            }
    except (OSError, ReadlabError):
        raise
    except Exception as error:  # rdata has no error type of its own
        raise ReadlabError(f"it is damaged, or is not R data ({error!r}).") from error
    frames = {key: value for key, value in objects.items() if isinstance(value, _Frame)}
    columns = chosen_table(frames, name, "data frame").columns
    return pd.DataFrame({str(key): _column(str(key), value) for key, value in columns.items()})


def _data_frames(root: RObject) -> Iterator[tuple[RObject | None, RObject]]:
    """The file's data frames and their names. rdata cannot convert all else in a workspace."""
    for tag, value in list(_pairs(root)) or [(None, root)]:
        texts = [own for _, own in _pairs(value.attributes) if own.info.type == RObjectType.STR]
        if any(text.value == b"data.frame" for own in texts for text in own.value):
            yield tag, value


def _pairs(node: RObject | None) -> Iterator[tuple[RObject | None, RObject]]:
    while node is not None and node.info.type == RObjectType.LIST:
        yield node.tag, node.value[0]
        node = node.value[1]


class _Frame:
    def __init__(self, columns: dict[str, Any], attributes: Any) -> None:
        self.columns = columns


def _factor(codes: np.ndarray, attributes: Any) -> pd.Categorical:
    levels = _column("a factor's levels", attributes["levels"])
    # A level may itself be missing, which pandas does not allow.
    renumbered, distinct = pd.factorize(levels)
    ordered = "ordered" in attributes["class"]
    return pd.Categorical.from_codes(
        np.append(-1, renumbered)[np.ma.filled(codes, 0)], distinct, ordered
    )


def _column(name: str, values: Any) -> pd.Series:
    if isinstance(values, pd.Categorical):
        return pd.Series(values)
    # scale() gives a matrix of one column.
    if not hasattr(values, "shape") or values.size != len(values):
        raise ReadlabError(f"its column {name!r} is a list or a matrix. Save it without that.")
    missing = np.ma.getmaskarray(values).ravel()
    column = pd.Series(np.asarray(values).ravel())
    if column.dtype.kind == "b":
        return column.astype("boolean").mask(missing) if missing.any() else column
    if column.dtype.kind in "if":
        return column.astype(np.dtype(column.dtype.kind + "8")).mask(missing | column.isna())
    if any(isinstance(value, bytes) for value in column):
        raise ReadlabError(
            f"the text in {name} is not UTF-8. Name its code page, as in `encoding: cp1252`."
        )
    return column.astype("str")
