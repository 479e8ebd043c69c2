import pytest


@pytest.fixture
def write(tmp_path):
    """Save text under a name, and give its path."""

    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save
