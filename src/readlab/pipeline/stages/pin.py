"""Record a predictor's exact version, so that other weights or norms mean other values."""

from readlab.own_code import TARGET, is_built_in
from readlab.pipeline.config.revisions import pinned_revision
from readlab.pipeline.project import created, read_params, revision_file
from readlab.pipeline.stages.fingerprints import own_code_version
from readlab.pipeline.stages.predictor_files import Record, write_record
from readlab.predictors.function import make_predictor


def run(group: str, name: str) -> None:
    params = read_params()
    settings = params["jobs"]["settings"][group][name]
    predictor = make_predictor(settings, f"{group}.{name}")
    version = pinned_revision(params, f"{group}-{name}") or predictor.version()
    # DVC warns of an empty file.
    created(revision_file(group, name)).write_bytes(version.encode() or b"\n")
    parameters = predictor.parameters(version)
    if not is_built_in(settings[TARGET]):
        parameters["code_sha256"] = own_code_version(settings[TARGET])
    digests = [x for key, x in parameters.items() if key == "revision" or key.endswith("_sha256")]
    sources = predictor.topics(), predictor.citations()
    write_record(group, name, Record(parameters, *sources, " ".join(map(str, digests))))
