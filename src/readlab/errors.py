"""The one error type for bad input, and help with its messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class ReadlabError(ValueError):
    """Input that readlab cannot use. The message names the cause and, where known, the remedy."""


def unknown(kind: str, name: str, known: Iterable[object]) -> ReadlabError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    choices = {str(choice).casefold(): str(choice) for choice in known}
    nearest = get_close_matches(name.casefold(), choices, n=1)
    if nearest:
        return ReadlabError(f"There is no {kind} {name!r}. Did you mean {choices[nearest[0]]!r}?")
    listed = ", ".join(list(choices.values())[:60]) + (", ..." if len(choices) > 60 else "")
    return ReadlabError(f"There is no {kind} {name!r}. Choose from: {listed}.")
