"""Find the training sentences that would let a parser see the stimuli, or its own test."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from zlib import crc32

import numpy as np
import pandas as pd
import regex

from readlab.corpus.treebank import Paths, Treebank, read_treebank, treebank_files
from readlab.corpus.treebank.spelling import normal_form
from readlab.corpus.words import as_words, sentence_rows
from readlab.errors import ReadlabError

# A match shorter than this counts for less: a few words recur by chance in unrelated sentences.
_SHORTEST_EXCERPT = 8
# Published splits share a few sentences by chance: headers, disclaimers and the like.
MOST_SHARED = 0.1
_PIECE = regex.compile(r"[\p{L}\p{M}\p{N}]+")


def find_leaks(
    treebank: Treebank,
    words: pd.DataFrame | Iterable[str] | None,
    documents: Iterable[str] = (),
    threshold: float = 0.75,
) -> pd.DataFrame:
    """A row for each sentence of `treebank` to leave out, with the nearest stimulus if it has one.

    The `reason` is "document" if the sentence's document matches a glob pattern in `documents`,
    else "equal" if it has a stimulus's words, else "near" if its `similarity` to a stimulus
    reaches `threshold`. Case, punctuation and spelling variants are ignored. With None for
    `words`, only the documents are left out.
    """
    if not 0 < threshold <= 1:
        raise ReadlabError(f"The threshold must be above 0 and at most 1, not {threshold}.")
    names = {sentence.document for sentence in treebank}
    named: set[str] = set()
    for pattern in [documents] if isinstance(documents, str) else documents:
        if not (matched := {name for name in names if fnmatchcase(name, pattern)}):
            raise ReadlabError(f"No document of the treebank matches {pattern!r}.")
        named |= matched

    stimulus_ids, stimuli = ([], []) if words is None else _stimuli(as_words(words))
    index = SentenceIndex(stimuli)
    leaks = []
    for sentence in treebank:
        own = pieces(sentence.words)
        nearest, score = index.nearest(own, threshold)
        if sentence.document in named:
            reason = "document"
        elif nearest is None:
            continue
        else:
            reason = "equal" if "".join(own) == "".join(stimuli[nearest]) else "near"
        stimulus = None if nearest is None else stimulus_ids[nearest]
        leaks.append((sentence.id, sentence.document, reason, stimulus, score))
    table = pd.DataFrame(
        leaks, columns=["sentence_id", "document", "reason", "stimulus", "similarity"], dtype=object
    )
    return table.convert_dtypes().astype(
        {"sentence_id": "str", "document": "str", "reason": "str", "similarity": float}
    )


def require_held_out(train: Paths, test: Paths, encoding: str | None = None) -> None:
    """Refuse a test split whose files, or more than a tenth of whose sentences, are trained on."""
    remedy = "so its accuracy would be too high. Test on sentences that are not trained on."
    trained_on = {file.resolve() for file in treebank_files(train, "train")}
    for file in treebank_files(test, "test"):
        if file.resolve() in trained_on:
            raise ReadlabError(f"The test file {file} is part of the training split, {remedy}")
    testing = read_treebank(test, encoding, "test")
    seen = seen_share(testing, sentence_hashes(read_treebank(train, encoding, "train")))
    if seen > MOST_SHARED:
        raise ReadlabError(
            f"{seen:.0%} of the test split's sentences are also in the training split, {remedy}"
        )


def sentence_hashes(treebank: Treebank) -> np.ndarray:
    """A checksum of the letters and digits of each sentence that is too long to recur by chance."""
    texts = (pieces(sentence.words) for sentence in treebank)
    long = ("".join(text).encode() for text in texts if len(text) >= _SHORTEST_EXCERPT)
    return np.array([crc32(text) for text in long], np.uint32)


def seen_share(treebank: Treebank, hashes: np.ndarray) -> float:
    """The share of a treebank's longer sentences that are among these `sentence_hashes`."""
    seen = np.isin(sentence_hashes(treebank), hashes)
    return float(seen.mean()) if len(seen) else 0.0


def _stimuli(words: pd.DataFrame) -> tuple[list[object], list[list[str]]]:
    rows, text = sentence_rows(words), words["word"].to_numpy()
    ids = words["sentence_id"].iloc[[own[0] for own in rows]].tolist()
    return ids, [pieces(text[own]) for own in rows]


def pieces(words: Iterable[str]) -> list[str]:
    """A sentence's runs of letters and digits, in lower case and normal spelling."""
    return _PIECE.findall(normal_form(" ".join(words)).casefold())


def similarity(one: Sequence[str], other: Sequence[str]) -> float:
    """The share of words that two sentences have in common, in order.

    It is their share of both sentences or, if that is more, of the shorter one, so that an
    excerpt counts. Words that match only alone, with no neighbour, do not count toward that.
    """
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    in_runs = sum(block.size for block in blocks if block.size > 1)
    of_both = 2 * sum(block.size for block in blocks) / (len(one) + len(other))
    return max(of_both, in_runs / max(min(len(one), len(other)), _SHORTEST_EXCERPT))


class SentenceIndex:
    """Finds the most similar of many sentences without comparing each in full."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        self._sentences = sentences
        self._lengths = np.array([len(sentence) for sentence in sentences])
        self._texts = {"".join(s): n for n, s in reversed(list(enumerate(sentences))) if s}
        holders: dict[tuple[str, int], list[int]] = {}
        for number, sentence in enumerate(sentences):
            for occurrence in _occurrences(sentence):
                holders.setdefault(occurrence, []).append(number)
        self._holders = {key: np.array(numbers) for key, numbers in holders.items()}

    def nearest(self, sentence: Sequence[str], threshold: float) -> tuple[int | None, float]:
        """The most similar sentence's number and similarity, or None and NaN below `threshold`."""
        # A treebank may show "don't" as "do n't", so equality ignores where words break.
        if (equal := self._texts.get("".join(sentence))) is not None:
            return equal, 1.0
        holders = [self._holders[key] for key in _occurrences(sentence) if key in self._holders]
        best, score = None, np.nan
        if holders:
            shared = np.bincount(np.concatenate(holders), minlength=len(self._lengths))
            ceilings = shared / np.maximum(np.minimum(self._lengths, len(sentence)), 1)
            for number in np.flatnonzero(ceilings >= threshold).tolist():
                own = similarity(self._sentences[number], sentence)
                if own >= threshold and (best is None or own > score):
                    best, score = number, own
        return best, score


def _occurrences(sentence: Sequence[str]) -> list[tuple[str, int]]:
    """Each word with the number of its occurrence, so that repeats are counted as in a bag."""
    counts: dict[str, int] = {}
    numbered = []
    for word in sentence:
        counts[word] = counts.get(word, 0) + 1
        numbered.append((word, counts[word]))
    return numbered
