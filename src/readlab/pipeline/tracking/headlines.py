"""Writing the headline figures, and picking them from runs that did not mark them."""

# In release 0.1, the last parts of the names of figures that only qualified another.
_MINOR = {
    *("estimate", "se", "p", "p_holm", "difference", "n", "converged", "singular"),
    *("kendall", "kl", "permutation", "split_half", "equal", "per_word", "per_sentence", "mean"),
    *("kept", "document", "near", "tag_accuracy"),
}


def headlines_of_first_release(figures: dict[str, float]) -> dict[str, float]:
    """Release 0.1 logged all its figures as metrics. Since then, only headlines are."""
    return {
        name: value
        for name, value in figures.items()
        if name.rpartition("/")[2] not in _MINOR and not name.endswith("/Intercept/t")
    }


def number(value: float) -> str:
    """A count whole, a number below 1 to three digits, and any other to two decimals."""
    if value == round(value):
        return f"{value:.0f}"
    return f"{value:#.3g}" if abs(value) < 1 else f"{value:.2f}"
