"""Quick checks that the installed readlab, and DVC, can work in a folder."""

from pathlib import Path

from readlab.errors import ReadlabError

PIPELINE = Path("dvc.yaml")
# The pipelines of 0.1 and 0.2 run this stage, and no later one does.
_EARLIER_STAGE = b"readlab stage compose"


def is_earlier_pipeline(path: Path = PIPELINE) -> bool:
    return path.is_file() and _EARLIER_STAGE in path.read_bytes()


def require_usable_project() -> None:
    """Refuse the project in this folder if it needs `readlab upgrade`, or another place."""
    require_usable_path(Path.cwd())
    if is_earlier_pipeline():
        raise ReadlabError("This project is from an earlier release. Run `readlab upgrade`.")


def require_usable_path(folder: Path) -> None:
    # DVC puts the path of its cache into a format string.
    if set("{}") & set(str(folder.resolve())):
        raise ReadlabError(f"DVC cannot work in {folder.resolve()}. Use a path without {{ or }}.")
