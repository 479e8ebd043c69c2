"""The first stage, which runs every time: it looks for all that DVC cannot see by itself."""

import logging

from readlab.pipeline.config.composition import settings_in_force
from readlab.pipeline.config.groups import GROUPS
from readlab.pipeline.config.links import refuse_links
from readlab.pipeline.config.revisions import pin_revisions
from readlab.pipeline.project import JOINT, RESULTS, code_file, created
from readlab.pipeline.stages.fingerprints import fingerprints
from readlab.pipeline.stages.unused import move_unused

log = logging.getLogger(__name__)


def run() -> None:
    refuse_links()
    params, origin = settings_in_force()
    log.info("%s", origin)
    pin_revisions(params)
    for name, fingerprint in fingerprints(params).items():
        created(code_file(name)).write_bytes(fingerprint.encode())
    # Later stages depend on these folders, which must exist in a study with no such model too.
    for group in (*GROUPS, JOINT):
        created(RESULTS / group / ".keep").write_bytes(b"\n")
    move_unused(params)
