import pandas as pd
import pytest

from readlab.lm.alignment import row_spaces


@pytest.mark.parametrize(
    ("rows", "shown"),
    [
        ("Well , it barked ( twice ) !", "Well, it barked (twice)! "),
        ("वह गया । | ठीक है ॥", "वह गया। ठीक है॥ "),
        ("I do n't know John 's dog", "I don't know John's dog "),
        ("salt & pepper - or — not / none", "salt & pepper - or — not / none "),
        ("$ 5 is 10 % of 50 € now", "$5 is 10% of 50 € now "),
        ("a .5 gain ...and .com", "a .5 gain ...and .com "),
        ("He said , \" Go ' home ' . \" and left", "He said, \"Go 'home'.\" and left "),
        ('"Go home , " he said', '"Go home," he said '),
        ('He said , " Go . | Now . "', 'He said, "Go. Now." '),
        ("the students ' books", "the students' books "),
        ("“ Yes , ” and „ ja “ und » ja «", "“Yes,” and „ja“ und »ja« "),
        ("`` Yes '' ¿ no ?", "``Yes'' ¿no? "),
        ("It ended . | ... and began", "It ended. ... and began "),
        ("他 在 2004 年 来 了 。 | 好 。", "他在2004年来了。好。"),
        ("the word 猫 means cat", "the word 猫 means cat "),
    ],
)
def test_rows_are_joined_as_a_reader_saw_them(rows, shown):
    words = pd.DataFrame(
        [
            (sentence_id, word_index, word)
            for sentence_id, sentence in enumerate(rows.split("|"), start=1)
            for word_index, word in enumerate(sentence.split(), start=1)
        ],
        columns=["sentence_id", "word_index", "word"],
    )
    pairs = zip(words["word"], row_spaces(words, "natural").tolist(), strict=True)
    assert "".join(word + " " * space for word, space in pairs) == shown
