import math

from readlab.pipeline.stages.metric_files import ANY_K, read_metrics, write_metrics


def test_counts_are_exact_and_other_figures_have_six_digits(tmp_path):
    figures = {"readings": 1_234_567, "r": 0.1234567, "t": math.nan}
    write_metrics(tmp_path / "m.json", "corpus", {ANY_K: figures})
    assert read_metrics(tmp_path / "m.json") == {ANY_K: {"readings": 1_234_567, "r": 0.123457}}
