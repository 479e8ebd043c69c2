import re

import pytest

from readlab.corpus.treebank import is_treebank, read_treebank, treebank_words
from readlab.corpus.treebank.spelling import normal_form
from readlab.errors import ReadlabError
from tests.parser.toy import rows

CONLLU = """\
# newdoc id = letters
# sent_id = first
# text = Vámonos al mar, Ana.
1-2 Vámonos _ _ _ _ _ _ _ _
1 Vamos ir VERB _ Mood=Imp 0 root _ _
2 nos yo PRON _ _ 1 obj _ _
3-4 al _ _ _ _ _ _ _ _
3 a a ADP _ _ 5 case _ _
4 el el DET _ _ 5 det _ _
5 mar mar NOUN _ _ 1 obl _ SpaceAfter=No
5.1 ven venir VERB _ _ _ _ 1:conj _
6 , , PUNCT _ _ 7 punct _ _
7 Ana Ana PROPN _ _ 1 vocative _ ChunkId=NP2|SpaceAfter=No
8 . . PUNCT _ _ 1 punct _ _

# text = NULL #
1 NULL NULL NOUN _ _ 0 root _ _
2 # # SYM _ _ 1 dep _ _
"""
CONLLU = re.sub(r"(?m)^[0-9].*", lambda line: line[0].replace(" ", "\t"), CONLLU)


def read(folder, text, name="bank.conllu"):
    (folder / name).write_bytes(text.encode())
    return read_treebank(folder / name)


def test_words_are_as_displayed_and_tokens_point_to_them(tmp_path):
    treebank = read(tmp_path, CONLLU)
    words = treebank_words(treebank)
    assert words["word"].tolist() == ["Vámonos", "al", "mar,", "Ana.", "NULL", "#"]
    assert words["word_index"].tolist() == [1, 2, 3, 4, 1, 2]
    assert [(s.id, s.document) for s in treebank] == [("first", "letters"), ("bank-2", "letters")]
    tokens = treebank.sentences[0].tokens
    assert [token.word for token in tokens] == [0, 0, 1, 1, 2, 2, 3, 3]
    assert (tokens[0].pos, tokens[6].feats) == ("VERB", "ChunkId=NP2")


def test_words_of_a_script_without_spaces_stay_apart(tmp_path):
    text = rows("猫 N 2 / 睡 V 0 / 。 P 2").replace("\t_\n", "\tSpaceAfter=No\n")
    assert read(tmp_path, text).sentences[0].words == ("猫", "睡。")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \t\n\n").rstrip(),
        lambda text: text.replace("\t", "  "),
        lambda text: text.replace("\n", " \t\n"),
    ],
    ids=["windows", "blank lines", "spaces for tabs", "trailing white space"],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, saved):
    clean, other = (read(tmp_path, text) for text in (CONLLU, saved(CONLLU)))
    assert [(s.id, s.tokens, s.words) for s in other] == [(s.id, s.tokens, s.words) for s in clean]


@pytest.mark.parametrize(
    ("tree", "heads"),
    [
        ("a N 2 / NULL V 4 / b N 2 / c V 0", [3, 3, 0]),
        ("a V 2 / NULL CC 0 / b V 2 / . SYM 2", [2, 0, 2]),
        ("a N 2 / NULL V 3 / NULL CC 0 / b N 5 / NULL V 3", [2, 0]),
    ],
    ids=["to its head", "the last word becomes the root", "NULLs under a NULL"],
)
def test_a_null_is_never_shown_and_its_dependents_are_reattached(tmp_path, tree, heads):
    treebank = read(tmp_path, rows(tree), "doc.dat")
    assert "NULL" not in treebank_words(treebank)["word"].tolist()
    assert [token.head for token in treebank.visible().sentences[0].tokens] == heads


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (rows("a N 0 / b N 3 / c N 2"), 4, "cycle, 2 -> 3 -> 2"),
        (rows("a N 1"), 3, "cycle, 1 -> 1"),
        (rows("a N 0 / b N 7"), 4, "HEAD is 7, but there are 2 tokens"),
        (rows("a N 0 / b N -1"), 4, "HEAD must be a token's number or 0, but is '-1'"),
        (rows("a N 0 / b N _"), 4, "HEAD is missing"),
        (rows("a N 0 / b N 0"), 4, "a second root"),
        (rows("a N 0")[:-1] + rows("b N 0"), 4, "Is a blank line missing"),
        (rows("a N 0 / b N 1").replace("2\tb", "3\tb"), 4, "expected token 2, but the ID is '3'"),
        ("1-3\tab" + "\t_" * 8 + "\n" + rows("a N 0 / b N 1"), 5, "needs a token 3"),
        ("1\ta\ta\tN\n", 3, "expected 10 columns"),
    ],
)
def test_a_malformed_tree_gets_its_file_line_and_cause(tmp_path, text, line, cause):
    with pytest.raises(ReadlabError, match=rf"bank\.conllu, line {line}: .*{cause}"):
        read(tmp_path, rows("fine N 0") + text)


def test_a_file_without_trees_can_be_read_but_not_trained_on(tmp_path):
    treebank = read(tmp_path, rows("a N _ / b N _"))
    with pytest.raises(ReadlabError, match=r"bank\.conllu, line 1: the sentence has no tree"):
        treebank.require_trees()


def test_a_folder_gives_each_file_once_and_every_sentence_its_own_id(tmp_path):
    for name in ("b/doc.dat", "a/doc.dat", "a/._doc.dat", "README.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(rows(f"{name[0]} N 0"))
    treebank = read_treebank([tmp_path, tmp_path / "a" / "doc.dat"])
    assert [(s.id, s.words) for s in treebank] == [("doc-1", ("a",)), ("doc-1#2", ("b",))]
    assert [s.id for s in treebank.without(["doc-1"])] == ["doc-1#2"]
    assert is_treebank(tmp_path) and is_treebank("x.CoNLLU") and not is_treebank("x.txt")


def test_no_treebank_is_an_error_that_names_the_place(tmp_path):
    with pytest.raises(ReadlabError, match="holds no treebank files"):
        read_treebank(tmp_path)
    with pytest.raises(ReadlabError, match=r"no treebank at .*absent"):
        read_treebank(tmp_path / "absent")
    with pytest.raises(ReadlabError, match=r"no sentences in .*bank\.conllu"):
        read(tmp_path, "# only a comment\n")


def test_spellings_that_look_alike_have_one_normal_form():
    assert normal_form("\u095bी") == normal_form("ज\u093cी")
    assert normal_form("क्\u200dष") == "क्ष"
    assert normal_form("३६वें") == "36वें"
    assert normal_form("don’t") == "don't"


def test_the_hindi_treebank_has_its_published_size(corpora):
    testing = read_treebank(next(corpora.rglob("Testing")))
    assert (len(testing), sum(len(sentence.tokens) for sentence in testing)) == (1804, 38954)


def test_a_space_that_the_treebank_shows_before_punctuation_is_kept(tmp_path):
    forms = [("L'", "SpaceAfter=No"), ("eau", "_"), ("dort", "_"), ("!", "_")]
    lines = [f"{n} {form} _ X _ _ {n - 1} dep _ {misc}" for n, (form, misc) in enumerate(forms, 1)]
    (tmp_path / "a.conllu").write_text("\n".join(lines))
    words = treebank_words(read_treebank(tmp_path))
    assert words[["word", "space_after"]].to_numpy()[1].tolist() == ["dort", True]
