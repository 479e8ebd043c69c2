"""One spelling for forms that a reader takes to be the same."""

import unicodedata

_LOOKALIKES = {"‘": "'", "’": "'", "“": '"', "”": '"', "‐": "-", "‑": "-"}


class _Plain(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isdecimal():
            character = str(unicodedata.decimal(character))
        elif unicodedata.category(character) == "Cf":
            character = ""
        return self.setdefault(code, _LOOKALIKES.get(character, character))


_PLAIN = _Plain()


def normal_form(form: str) -> str:
    """`form` in NFC, with ASCII digits and straight quotes, and without joiners or soft hyphens."""
    if form.isascii():
        return form
    return unicodedata.normalize("NFC", form.translate(_PLAIN)) or form


def is_punctuation(form: str) -> bool:
    """Whether `form` has neither a letter nor a digit."""
    return not any(map(str.isalnum, form))
