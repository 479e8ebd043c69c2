"""The studies' models on the real corpora."""

from readlab.corpus.named import read_corpus
from tests.stats.designs import Case

CONTROLS = ["word_complex", "word_freq", "word_bifreq", "syll_len", "IC", "SC"]
TERMS = " + ".join(CONTROLS)


def hindi_words(corpora):
    """Every reading of an inner word that has all the predictors, which are z-scored."""
    table = read_corpus("potsdam_allahabad", corpora / "potsdam-allahabad").joined()
    table = table[table.edge == 0].assign(skipped=lambda rows: 1 - rows.FFP)
    table[CONTROLS] = (table[CONTROLS] - table[CONTROLS].mean()) / table[CONTROLS].std()
    columns = ["reader", "sentence_id", "FPRT", "RPD", "TFT", "skipped", *CONTROLS]
    return table[columns].dropna()


def study_cases(corpora):
    hindi = hindi_words(corpora)

    def times(measure, by_sentence):
        formula = f"log({measure}) ~ {TERMS} + ({TERMS} || reader) + ({by_sentence} sentence_id)"
        return Case(hindi[hindi[measure] > 0], formula)

    clauses = read_corpus("husain_2014", corpora / "husain-2014").joined()
    clauses = clauses[(clauses.region == "RCVerb") & (clauses.rt > 100)]
    geco = read_corpus("geco", corpora / "geco-zuco").joined()
    geco = geco[(geco.TRT > 0) & (geco.word != "")].assign(length=lambda rows: rows.word.str.len())
    return {
        **{measure: times(measure, "1 |") for measure in ("FPRT", "RPD", "TFT")},
        "FPRT with item slopes": times("FPRT", f"{TERMS} ||"),
        "skipping": Case(
            hindi, f"skipped ~ {TERMS} + (1 | reader) + (1 | sentence_id)", {"family": "binomial"}
        ),
        "relative clauses": Case(
            clauses, "log(rt) ~ dist + type + int + (1 + dist + type + int | reader) + (1 | item)"
        ),
        "GECO": Case(
            geco, "log(TRT) ~ length + word_index + (1 | reader) + (1 | sentence_id) + (1 | word)"
        ),
    }
