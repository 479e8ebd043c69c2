"""A user's own predictors and analyses, which a configuration names by `_target_`."""

import os
import sys
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from readlab.errors import ReadlabError, unknown

TARGET = "_target_"
# Where a study keeps its own code, from its top folder.
SOURCES = Path("src")
# readlab's own repository is a project too, and has the first two in src/.
_NOT_OWN = ("readlab", "hydra_plugins", "__pycache__")


def load_target(target: str) -> Any:
    """The function or class of this name, such as letters.add for `add` in src/letters.py.

    A module that is installed serves too.
    """
    module_name, name = split_target(target)
    top = module_name.partition(".")[0]
    # Coming last, a file such as src/random.py cannot stand in for a library's module.
    if (folder := str(SOURCES.resolve())) not in sys.path:
        sys.path.append(folder)
    invalidate_caches()
    # Python takes compiled code for current if an edit kept the file's size and second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, sys.dont_write_bytecode or _own(top)
    try:
        module = import_module(module_name)
    except ModuleNotFoundError as error:
        if not f"{module_name}.".startswith(f"{error.name}."):
            raise
        file = SOURCES.joinpath(*module_name.split(".")).with_suffix(".py")
        raise ReadlabError(f"{TARGET}: {target} needs a file {file}, and there is none.") from None
    finally:
        sys.dont_write_bytecode = before
    if _own(top) and not Path(getattr(module, "__file__", None) or "/").is_relative_to(folder):
        raise ReadlabError(f"Python has another module called {top}. Rename yours in {SOURCES}/.")
    if not callable(getattr(module, name, None)):
        offered = [key for key, value in vars(module).items() if callable(value)]
        raise unknown(f"function or class in {module_name}", name, offered)
    return getattr(module, name)


def split_target(target: str) -> tuple[str, str]:
    """The module, and the name in it."""
    module, _, name = str(target).rpartition(".")
    if not all(part.isidentifier() for part in [*module.split("."), name]):
        raise ReadlabError(
            f"{TARGET}: {target} must name a module and a function in it, as letters.add does "
            f"for the function add in {SOURCES}/letters.py."
        )
    return module, name


def is_built_in(target: str) -> bool:
    return str(target).startswith("readlab.")


def code_roots(target: str) -> list[Path]:
    """The user's packages and modules: those in src/, and the target's if it is installed."""
    top = split_target(target)[0].partition(".")[0]
    spec = None if is_built_in(target) or _own(top) else PathFinder.find_spec(top)
    places = (spec.submodule_search_locations or [str(spec.origin)]) if spec else []
    own = [path for path in sorted(SOURCES.resolve().glob("*")) if _own(path.stem)]
    return [*own, *map(Path, places)]


def own_files() -> list[Path]:
    """Every file of the user's in src/, also in folders that are linked there."""
    found = []
    for at, folders, files in os.walk(SOURCES, followlinks=True):
        folders[:] = [name for name in folders if name not in _NOT_OWN and name[0] != "."]
        found += [Path(at, name) for name in files if name[0] != "."]
    return sorted(found, key=lambda path: path.parts)


def _own(top: str) -> bool:
    return top not in _NOT_OWN and ((SOURCES / top).is_dir() or (SOURCES / f"{top}.py").is_file())
