"""Names for runs that say how each differs from the first of its model."""

import hashlib

_LONGEST_VALUE = 24
_MOST_DIFFERENCES = 3
_USERS_OWN = ("analysis.", "corpus.")


def differences(
    settings: dict[str, str], first: dict[str, str], is_same_release: bool
) -> list[str]:
    """A short phrase for each setting that is not as in `first`."""
    keys = [key for key in settings | first if settings.get(key) != first.get(key)]
    # Another model follows from any other change, so it is named only where nothing explains it.
    causes = [key for key in keys if not key.endswith("model_sha256")]
    if is_same_release:
        keys = causes or keys
    else:
        # A default that only one of the releases records is no change of the user's.
        shared = settings.keys() & first.keys()
        keys = [key for key in causes if key in shared or key.startswith(_USERS_OWN)]
    phrases = [_phrase(key, settings.get(key)) for key in keys]
    if len(phrases) > _MOST_DIFFERENCES:
        return [*phrases[:2], f"{len(phrases) - 2} more"]
    return phrases


def full_name(parts: list[str], simulated: bool, k: int | None = None) -> str:
    return ", ".join([*parts, *([f"k={k}"] if k else [])]) + " (simulated)" * simulated


def is_digest(key: str) -> bool:
    """Whether a parameter holds a hash, of which the first few characters say enough."""
    return key == "data" or key.endswith(("revision", "_sha256"))


def _phrase(key: str, value: str | None) -> str:
    if key.startswith(_USERS_OWN) and key.count(".") > 1:
        key = key.split(".", 2)[2]
    if value is None:
        return f"no {key}"
    if is_digest(key):
        return f"{key}={value[:7]}"
    value = value.replace('"', "")
    if len(value) > _LONGEST_VALUE:
        value = "#" + hashlib.sha256(value.encode()).hexdigest()[:4]
    return f"{key}={value}"
