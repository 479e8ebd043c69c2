"""The beam width that stands for a sweep."""

from collections.abc import Iterable

DEFAULT_WIDTH = 10


def main_width(widths: Iterable[int]) -> int:
    """The k that is shown where only one fits: the nearest to the default, whatever its results."""
    return min(widths, key=lambda k: (abs(k - DEFAULT_WIDTH), k))
