"""A digest of the code that each stage runs, wherever readlab is installed."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
# Plumbing that computes no figure.
_PLUMBING = {PACKAGE / name for name in ("errors.py", "settings.py", "pipeline/project.py")}


def stage_fingerprints() -> dict[str, str]:
    """For each stage's module, readlab's version and a digest of the files in `stage_files`."""
    fingerprints = {}
    for stage in sorted(path.stem for path in PACKAGE.glob("pipeline/stages/[a-z]*.py")):
        digest = hashlib.sha256()
        for path in stage_files(stage):
            contents = path.read_bytes().replace(b"\r\n", b"\n")
            digest.update(b"\0".join([path.relative_to(PACKAGE).as_posix().encode(), contents]))
        fingerprints[stage] = f"readlab {version('readlab')} {digest.hexdigest()}\n"
    return fingerprints


def stage_files(stage: str) -> list[Path]:
    """The modules of readlab that a stage imports, directly or not, and the data that they name."""
    found: set[Path] = set()
    waiting = [PACKAGE / "pipeline/stages" / f"{stage}.py"]
    while waiting:
        if (path := waiting.pop()) not in found | _PLUMBING:
            found.add(path)
            waiting += _needs(path) if path.suffix == ".py" else []
    return sorted(found)


@cache
def _needs(module: Path) -> list[Path]:
    beside = {
        path.name: path
        for path in module.parent.iterdir()
        if path.suffix != ".py" and not (path / "__init__.py").exists()
    }
    needed: list[Path] = []
    for node in ast.walk(ast.parse(module.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("readlab."):
            base = PACKAGE.joinpath(*str(node.module).split(".")[1:])
            for place in [base, *(base / alias.name for alias in node.names)]:
                needed += _files(place / "__init__.py", place.with_suffix(".py"))
        elif isinstance(node, ast.Constant) and (data := beside.get(str(node.value).split("/")[0])):
            needed += _files(data, *data.rglob("[!.]*"))
    return needed


def _files(*paths: Path) -> Iterator[Path]:
    return filter(Path.is_file, paths)
