"""Treebanks: sentences with trees, from CoNLL-U or CoNLL-X files and folders."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from readlab.corpus.spacing import with_spacing
from readlab.corpus.treebank.conll import UNPARSED, UNSEEN, Sentence, read_conll
from readlab.corpus.treebank.spelling import is_punctuation
from readlab.corpus.treebank.splits import Split, files_for, split_of
from readlab.corpus.treebank.universal import fetch_treebank, is_treebank_name, recorded_source
from readlab.errors import ReadlabError

log = logging.getLogger(__name__)

EXTENSIONS = (".conllu", ".conll", ".conllx", ".dat")

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]


@dataclass(frozen=True, repr=False)
class Treebank:
    """Sentences in the order of their files, each with an id of its own.

    `sources` has the name, release, commit, licence and citation of what was fetched by name.
    """

    sentences: tuple[Sentence, ...]
    sources: list[dict[str, str]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __repr__(self) -> str:
        return f"<Treebank of {len(self)} sentences>"

    def without(self, sentence_ids: Iterable[str]) -> "Treebank":
        """The other sentences."""
        unwanted = set(sentence_ids)
        return replace(
            self, sentences=tuple(sentence for sentence in self if sentence.id not in unwanted)
        )

    def only(self, sentence_ids: Iterable[str]) -> "Treebank":
        """Just these sentences, in the treebank's order."""
        wanted = set(sentence_ids)
        return replace(
            self, sentences=tuple(sentence for sentence in self if sentence.id in wanted)
        )

    def visible(self) -> "Treebank":
        """The treebank without the NULL tokens that no reader sees.

        A NULL's dependents go to its own head. Where the NULL is the root, its last dependent
        that is not punctuation becomes the root, and takes the others.
        """
        return replace(self, sentences=tuple(map(_without_nulls, self)))

    def lowercased(self) -> "Treebank":
        """The treebank in lower case, for a parser of text that has lost its capitals."""
        return replace(self, sentences=tuple(map(_lowercased, self)))

    def shows_text(self) -> bool:
        """Whether it says which tokens were written as one word. CoNLL-X cannot."""
        return any(len(s.words) < sum(token.word != UNSEEN for token in s.tokens) for s in self)

    def require_trees(self) -> None:
        """Refuse a treebank that is empty, or in which a sentence has no heads."""
        if not self.sentences:
            raise ReadlabError("The treebank has no sentences left.")
        for sentence in self:
            if sentence.tokens[0].head == UNPARSED:
                raise ReadlabError(f"{sentence.place}: the sentence has no tree (HEAD is '_').")


def is_treebank(path: str | PathLike[str]) -> bool:
    """Whether `path` is a folder, or a file with a treebank's extension."""
    return Path(path).is_dir() or Path(path).suffix.lower() in EXTENSIONS


def read_treebank(
    paths: Paths, encoding: str | None = None, split: Split | None = None
) -> Treebank:
    """Read files, and the treebank files in and below folders in the order of their names.

    A sentence's id is its `# sent_id`, or else its file's stem and its number there. An id that
    comes again gets `#2`, `#3` and so on. `encoding` is as in `read_table`. With a `split`, a
    folder gives only that split's files. A name like `UD_French-Sequoia` is fetched into a cache.
    """
    files = treebank_files(paths, split)
    sentences: dict[str, Sentence] = {}
    repeats: dict[str, int] = {}
    for file in files:
        for sentence in read_conll(file, encoding):
            name = sentence.id
            while name in sentences:
                repeats[sentence.id] = repeats.get(sentence.id, 1) + 1
                name = f"{sentence.id}#{repeats[sentence.id]}"
            sentences[name] = sentence if name == sentence.id else replace(sentence, id=name)
    if not sentences:
        raise ReadlabError(f"There are no sentences in {', '.join(map(str, files))}.")
    folders = dict.fromkeys(file.parent for file in files)
    sources = [source for folder in folders if (source := recorded_source(folder))]
    for source in sources if split == "train" else []:
        log.info("The treebank's licence is %(licence)s. Cite it as: %(citation)s", source)
    return Treebank(tuple(sentences.values()), sources)


def treebank_files(paths: Paths, split: Split | None = None) -> list[Path]:
    """The files that `read_treebank` reads, each once."""
    given = [paths] if isinstance(paths, str | PathLike) else list(paths)
    files = {file.resolve(): file for path in given for file in _files(Path(path), split)}
    named = {split_of(Path(Path(path).name)): path for path in given}
    if split == "train" and {"train", "test"} <= named.keys():
        log.warning("Training on %s too, so it can no longer test the model.", named["test"])
    return list(files.values())


def as_treebank(treebank: Treebank | Paths, split: Split) -> Treebank:
    """A treebank as it is, or read from its paths."""
    return treebank if isinstance(treebank, Treebank) else read_treebank(treebank, split=split)


def treebank_words(treebank: Treebank) -> pd.DataFrame:
    """The word table: a row for each word as displayed, with `space_after` if that is unusual."""
    rows = [
        (sentence.id, index, word)
        for sentence in treebank
        for index, word in enumerate(sentence.words, start=1)
    ]
    words = pd.DataFrame(rows, columns=["sentence_id", "word_index", "word"])
    if not treebank.shows_text():
        return words
    # Tokens with no space between them are one word already, so a space follows each but the last.
    return with_spacing(words, np.where(words["word_index"].shift(-1) > 1, 1, np.nan))


def _files(path: Path, split: Split | None) -> list[Path]:
    if not path.exists() and is_treebank_name(path):
        cache, mirror = Path.home() / ".cache/readlab/treebanks", os.environ.get("READLAB_MIRROR")
        path = fetch_treebank(str(path), cache, Path(mirror) if mirror else None).folder
    if not path.exists():
        raise ReadlabError(
            f"There is no treebank at {path}. Give a file, a folder, or a name from Universal "
            "Dependencies, such as UD_French-Sequoia."
        )
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in path.rglob("*")
        if file.suffix.lower() in EXTENSIONS
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not files:
        raise ReadlabError(f"{path} holds no treebank files ({', '.join(EXTENSIONS)}).")
    files.sort(key=lambda file: file.parts)
    return files_for(split, path, files) if split else files


def _lowercased(sentence: Sentence) -> Sentence:
    tokens = (t._replace(form=t.form.lower(), lemma=t.lemma.lower()) for t in sentence.tokens)
    return replace(sentence, tokens=tuple(tokens), words=tuple(map(str.lower, sentence.words)))


def _without_nulls(sentence: Sentence) -> Sentence:
    if all(token.word != UNSEEN for token in sentence.tokens):
        return sentence
    tokens = dict(enumerate(sentence.tokens, start=1))
    for null in [index for index, token in tokens.items() if token.word == UNSEEN]:
        removed = tokens.pop(null)
        orphans = [index for index, token in tokens.items() if token.head == null]
        head = removed.head
        if head == 0 and orphans:
            head = max(orphans, key=lambda i: (not is_punctuation(tokens[i].form), i))
            tokens[head] = tokens[head]._replace(head=0, label=removed.label)
            orphans.remove(head)
        for orphan in orphans:
            tokens[orphan] = tokens[orphan]._replace(head=head)
    numbers = {0: 0, UNPARSED: UNPARSED} | {old: new for new, old in enumerate(tokens, start=1)}
    kept = tuple(token._replace(head=numbers[token.head]) for token in tokens.values())
    return replace(sentence, tokens=kept)
