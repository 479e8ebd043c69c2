"""Opening MLflow's store: the project's own, or that at MLFLOW_TRACKING_URI."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

# MLflow reads these as it is imported. Its own retries would wait minutes for a dead server.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")

from filelock import FileLock
from mlflow import MlflowClient as MlflowClient
from mlflow.entities import Run
from mlflow.exceptions import MlflowException
from requests import RequestException
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from readlab.errors import ReadlabError
from readlab.io.files import atomic

DATABASE = Path("mlflow.db")
PARENT = "mlflow.parentRunId"
DIGEST = "result_digest"
# A tag for each kind of fault lists the fits or figures that have it.
FAULTS = ("not_converged", "uncalibrated", "lost_a_term", "singular")
ALL_FIGURES = "figures.json"


def local_artifacts(root: Path) -> str | None:
    """Where the project's own store keeps artifacts. A shared one decides for itself."""
    return None if os.environ.get("MLFLOW_TRACKING_URI") else (root / "mlruns").as_uri()


@contextmanager
def opened(root: Path, failure: str, create: bool = False) -> Iterator[MlflowClient]:
    """A client. If the store fails in the block, the error starts with `failure`."""
    shared, database = os.environ.get("MLFLOW_TRACKING_URI"), root / DATABASE
    if not (shared or create or database.exists()):
        raise ReadlabError("There are no runs here. Run `dvc repro` in the project's top folder.")
    try:
        # Two processes that open a new store at once would race on its schema.
        with FileLock(root / "mlflow.db.lock"):
            if not shared:
                _prepare(database)
            yield MlflowClient(shared or database_uri(database))
    except (MlflowException, RequestException, SQLAlchemyError, sqlite3.Error) as error:
        raise ReadlabError(f"{failure} {_cause(error, shared or '')}") from None


def search(client: MlflowClient, experiments: list[str], condition: str = "") -> list[Run]:
    """All the runs that meet a condition, oldest first."""
    runs: list[Run] = []
    token = None
    while True:
        page = client.search_runs(experiments, condition, page_token=token)
        runs += page
        if not (token := page.token):
            return sorted(runs, key=lambda run: (run.info.start_time, run.info.run_id))


def database_uri(database: Path) -> str:
    # In an address, the ? or % of a folder's name must be escaped.
    return URL.create("sqlite", database=str(database)).render_as_string()


def _prepare(database: Path) -> None:
    if not database.exists():
        from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

        # MLflow cannot open a store whose making was cut short.
        with atomic(database) as partial:
            # A client would put the folder's plain path into SQL, where an apostrophe breaks it.
            SqlAlchemyStore(database_uri(partial), (database.parent / "mlruns").as_uri())
    _follow_move(database)


def _follow_move(database: Path) -> None:
    """Point the runs at the mlruns/ beside the database, in case the project was moved or copied.

    This needs SQL. MLflow makes the place of a run's artifacts absolute when it creates the run,
    and neither its client nor `mlflow db` can change it. Logging the runs again would change their
    ids, which people cite.
    """
    here = (database.parent / "mlruns").as_uri()
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        moved = "artifact_location LIKE 'file:%/mlruns' AND artifact_location != :here"
        connection.execute(
            "UPDATE runs SET artifact_uri = :here || '/' || run_uuid || '/artifacts' "
            f"WHERE experiment_id IN (SELECT experiment_id FROM experiments WHERE {moved})",
            {"here": here},
        )
        connection.execute(
            f"UPDATE experiments SET artifact_location = :here WHERE {moved}", {"here": here}
        )


def _cause(error: Exception, address: str) -> str:
    reason: BaseException | None = error
    while reason is not None:
        if isinstance(reason, RequestException) and reason.response is None:
            return "The server at MLFLOW_TRACKING_URI is down, or cannot be reached."
        reason = reason.__cause__ or reason.__context__
    # An error may quote any part of an address that holds a password or a token.
    if "@" in address or "?" in address:
        code = getattr(error, "error_code", type(error).__name__)
        return f"The store at MLFLOW_TRACKING_URI answered {code}."
    return f"The cause: {str(error).splitlines()[0]}"
