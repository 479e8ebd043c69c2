"""A digest of the code that a module can run, by which stored results are known to be current."""

import ast
import hashlib
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

LIBRARY = Path(__file__).parent
# These compute no figure, so that a reworded message, say, reruns nothing.
_PLUMBING = {"readlab.errors", "readlab.settings", "readlab.pipeline.project"}


def code_digest(module: str, roots: Iterable[Path] | None = None) -> str:
    """The `files_digest` of a module's `source_files`."""
    return files_digest(source_files(module, roots))


def files_digest(files: dict[str, Path]) -> str:
    """SHA-256 over the files' names and contents, whichever line ends they have."""
    digest = hashlib.sha256()
    for name, path in sorted(files.items()):
        digest.update(b"\0".join([name.encode(), path.read_bytes().replace(b"\r\n", b"\n"), b""]))
    return digest.hexdigest()


def source_files(module: str, roots: Iterable[Path] | None = None) -> dict[str, Path]:
    """The files of a module and of all that it imports, directly or not, by their relative names.

    Only the top-level packages and modules at the paths `roots` count, by default readlab alone.
    So do the data files that lie beside a module and are named in it. No code is run.
    """
    roots = (LIBRARY,) if roots is None else tuple(roots)
    files: dict[str, Path] = {}
    seen, waiting = set(_PLUMBING), [module]
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        # Importing a.b runs a/__init__.py too. readlab's own only lists the public functions.
        if (parent := name.rpartition(".")[0]) not in ("", "readlab"):
            waiting.append(parent)
        if found := _find(name, roots):
            root, path = found
            imports, data = _needs(name, path, roots, path.read_bytes())
            files |= {each.relative_to(root).as_posix(): each for each in [path, *data]}
            waiting += imports
    return dict(sorted(files.items()))


def _find(module: str, roots: tuple[Path, ...]) -> tuple[Path, Path] | None:
    for root in roots:
        if root.stem != module.partition(".")[0]:
            continue
        place = root.parent.joinpath(*module.split("."))
        for path in (place / "__init__.py", place.with_name(f"{place.name}.py")):
            if path.is_file():
                return root.parent, path
    return None


@cache
def _needs(
    module: str, path: Path, roots: tuple[Path, ...], source: bytes
) -> tuple[list[str], list[Path]]:
    """The modules that a module imports, and the data files that it names."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        # Python reports the fault when the module is imported.
        return [], []
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    beside = {
        each.name: each
        for each in path.parent.iterdir()
        if each.suffix != ".py" and not (each / "__init__.py").exists()
    }
    imports: list[str] = []
    data: list[Path] = []
    for node in ast.walk(tree):
        imports += _imported(node, package, roots)
        if isinstance(node, ast.Constant):
            # A path may start beside the module, or at the top of a project.
            first = str(node.value).removeprefix(f"{path.parent.name}/").split("/")[0]
            if named := beside.get(first):
                data += filter(Path.is_file, [named, *named.rglob("[!.]*")])
    return imports, [each for each in data if each.suffix != ".pyc"]


def _imported(node: ast.AST, package: str, roots: tuple[Path, ...]) -> Iterator[str]:
    if isinstance(node, ast.Import):
        for alias in node.names:
            # `import a.b` also gives the name a, and with it all that a offers.
            yield from [alias.name] if alias.asname else [alias.name, alias.name.partition(".")[0]]
    elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".")) * bool(package):
        base = resolve_name("." * node.level + (node.module or ""), package)
        for alias in node.names:
            yield f"{base}.{alias.name}" if _find(f"{base}.{alias.name}", roots) else base
