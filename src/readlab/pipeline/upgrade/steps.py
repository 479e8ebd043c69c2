"""`readlab upgrade`. Each step writes whole files and can be repeated, so a kill does no harm."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from dvc.exceptions import DvcException
from dvc.repo import Repo

from readlab.errors import ReadlabError
from readlab.io.files import atomic
from readlab.pipeline.config.composition import composed
from readlab.pipeline.config.links import record_data_after_code
from readlab.pipeline.config.revisions import record_revisions
from readlab.pipeline.project import PARAMS, RESULTS, REVISIONS, created, read_params
from readlab.pipeline.upgrade.own_files import RENEWED, back_up, renew
from readlab.pipeline.upgrade.pins import earlier_pins
from readlab.pipeline.upgrade.stored_params import without_jobs, write_yaml
from readlab.pipeline.usable import PIPELINE, is_earlier_pipeline, require_usable_path

_LOCK = Path("dvc.lock")
_UNUSED = RESULTS / "unused"
# Release 0.2 kept this marker in git. It holds no result.
_COMPOSED = RESULTS / "composed.txt"


def upgrade() -> Iterator[str]:
    """Upgrade the project in this folder, and say what is done."""
    require_usable_path(Path.cwd())
    if not {"plan", "jobs"} & read_params().keys() or not PIPELINE.is_file():
        raise ReadlabError("This is no readlab project. Run this in the project's top folder.")
    if is_earlier_pipeline():
        yield from _renew_files()
    else:
        yield f"{PIPELINE} is already that of this release."
    yield from _remove_obsolete()
    yield from _mend_store()
    yield "Next: `readlab run`, and then commit. The runs in MLflow stay."


def _renew_files() -> Iterator[str]:
    for path in RENEWED:
        if path != PIPELINE:
            yield from renew(path)
    text = composed()
    params = yaml.safe_load(text)
    if pins := earlier_pins(_read_lock()["stages"], params):
        record_revisions(pins)
        yield f"Pinned in {REVISIONS}, at the commits that you used: {', '.join(sorted(pins))}"
    yield f"Wrote {PARAMS} from conf/."
    if without_jobs(read_params()) != without_jobs(params):
        yield f"  It had other settings, such as an experiment's. Those are in {back_up(PARAMS)}."
    with atomic(PARAMS) as partial:
        partial.write_bytes(text.encode())
    record_data_after_code()
    # This comes last, since until then every command says that the upgrade is still to be done.
    yield from renew(PIPELINE)


def _remove_obsolete() -> Iterator[str]:
    """Forget the stages that dvc.yaml no longer has, and set aside what only they wrote."""
    _COMPOSED.unlink(missing_ok=True)
    try:
        with Repo() as repo:
            names = {stage.addressing for stage in repo.index.stages}
            owned = [Path(os.path.relpath(out.fs_path)) for out in repo.index.outs]
    except DvcException as error:
        raise ReadlabError(
            f"DVC cannot read the project, perhaps for a stage of your own in {PIPELINE}. Mend "
            f"that, and upgrade again. The cause: {error}"
        ) from error
    lock = _read_lock()
    obsolete = [name for name in lock["stages"] if name not in names]
    for name in obsolete:
        record = lock["stages"].pop(name)
        outputs = record.get("outs", []) if "readlab stage" in str(record["cmd"]) else []
        for path in [Path(output["path"]) for output in outputs]:
            is_owned = any(path.is_relative_to(o) or o.is_relative_to(path) for o in owned)
            if path.exists() and not is_owned and not (_UNUSED / path).exists():
                path.rename(created(_UNUSED / path))
                yield f"Moved {path} to {_UNUSED}/, since no stage writes it."
    if obsolete:
        write_yaml(_LOCK, lock)
        yield f"Removed {len(obsolete)} obsolete stages from {_LOCK}."


def _read_lock() -> dict[str, Any]:
    return {"stages": {}} | (yaml.safe_load(_LOCK.read_bytes()) or {} if _LOCK.exists() else {})


def _mend_store() -> Iterator[str]:
    """A shared server is left to the next run, which mends only the project's own experiment."""
    from readlab.pipeline.tracking import curves, store

    if store.local_artifacts(Path.cwd()) and store.DATABASE.exists():
        with store.opened(Path.cwd(), "The files are upgraded, but MLflow failed.") as client:
            if mended := curves.end_old_curves(client, None):
                yield f"In MLflow, {mended} parent runs no longer list the values of one k."
