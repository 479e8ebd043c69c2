"""Record the code of each stage, so that an edit or an upgrade of readlab reruns it."""

from readlab.pipeline.project import RESULTS, code_file, created
from readlab.pipeline.stages.fingerprints import stage_fingerprints


def run() -> None:
    for stage, fingerprint in stage_fingerprints().items():
        created(code_file(stage)).write_text(fingerprint)
    # Later stages depend on these folders, which must exist in a study with no such model too.
    for family in ("parser", "lm", "joint"):
        created(RESULTS / family / ".keep").write_text("\n")
