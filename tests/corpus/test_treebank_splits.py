"""Which of a folder's files are trained and tested on, and treebanks by name."""

import subprocess

import pytest

from readlab.corpus.fetching import fetch
from readlab.corpus.leakage import require_held_out
from readlab.corpus.treebank import read_treebank, treebank_files, universal
from readlab.errors import ReadlabError
from tests.parser import toy

UD = ["xx_toy-ud-train.conllu", "xx_toy-ud-dev.conllu", "xx_toy-ud-test.conllu"]
README = "# Toy\nLicense: CC BY 4.0\nIncludes text: yes\nContributors: The toy grammar\n"


def write(folder, names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(toy.conllu(20, seed))
    return folder


@pytest.mark.parametrize(
    ("names", "train", "test"),
    [
        ([*UD, "not-to-release/sources/all.conllu"], [0], [2]),
        (["Training/test-match.dat", "Development/b.dat", "Testing/c.dat"], [0], [2]),
        (["x-ud-train-a.conllu", "x-ud-train-b.conllu", "x-ud-dev.conllu"], [0, 1], [2]),
        (["TrainSet.conll", "valid.conll", "myTest1.conll"], [0], [2]),
        (["corpus.conllu", "test.conllu"], [0], [1]),
        (["constraints.conllu", "protest.conllu"], [0, 1], [0, 1]),
    ],
)
def test_a_folder_gives_only_the_files_of_the_split(tmp_path, names, train, test):
    folder = write(tmp_path / "bank", names)
    for split, places in [("train", train), ("test", test)]:
        assert treebank_files(folder, split) == [folder / names[place] for place in places]


def test_a_folder_named_for_the_split_keeps_its_other_documents(tmp_path):
    folder = write(tmp_path / "Training", ["news.dat", "train-crash.dat"])
    assert len(treebank_files(folder, "train")) == 2


@pytest.mark.parametrize(("name", "split"), [(UD[2], "train"), (UD[0], "test")])
def test_the_wrong_split_is_read_only_when_its_file_is_named(tmp_path, name, split):
    folder = write(tmp_path / "bank", [name])
    with pytest.raises(ReadlabError, match=f"only {name}.*name the file itself"):
        read_treebank(folder, split=split)
    assert len(read_treebank(folder / name, split=split)) == 20


def test_naming_the_test_file_beside_the_training_file_gives_a_warning(tmp_path, caplog):
    treebank_files(sorted(write(tmp_path, UD).iterdir()), "train")
    assert f"{UD[2]} too, so it can no longer test" in caplog.text


def test_a_test_split_inside_the_training_split_is_refused(tmp_path):
    folder = write(tmp_path / "bank", ["a.conllu", "b.conllu"])
    require_held_out(folder / "a.conllu", folder / "b.conllu")
    with pytest.raises(ReadlabError, match=r"b\.conllu is part of the training split"):
        require_held_out(folder, folder / "b.conllu")
    (tmp_path / "copy.conllu").write_text((folder / "b.conllu").read_text().replace("s1-", "new"))
    with pytest.raises(ReadlabError, match="100% of the test split's sentences"):
        require_held_out(folder, tmp_path / "copy.conllu")


@pytest.fixture
def makers(tmp_path, monkeypatch):
    """A folder with a local repository of two releases, which stands in for the makers' own."""
    repository = write(tmp_path / "makers/UD_Toy-Bank", [*UD, "not-to-release/all.conllu"])

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=repository, check=True)

    git("init", "--quiet")
    for release, readme in [(universal.RELEASE, README), ("9.1", README.replace("yes", "no"))]:
        (repository / "README.md").write_text(readme)
        git("add", ".")
        git("commit", "--quiet", "-m", release)
        git("tag", "-a", f"r{release}", "-m", release)
    monkeypatch.setattr(universal, "REPOSITORIES", repository.parent.as_uri())
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "home")
    monkeypatch.delenv("READLAB_MIRROR", raising=False)
    return repository.parent


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_name_gives_the_recorded_release_with_its_splits_and_terms(makers, tmp_path, mirrored):
    fetch(tmp_path / "data", makers if mirrored else None, ["UD_Toy-Bank"])
    found = universal.fetch_treebank("UD_Toy-Bank", tmp_path / "data", tmp_path / "no mirror")
    assert [found.train, found.dev, found.test] == [[found.folder / name] for name in UD]
    assert not (found.folder / "not-to-release").exists()
    assert (found.release, found.licence) == (universal.RELEASE, "CC BY 4.0")
    assert found.citation.startswith("The toy grammar. UD_Toy-Bank, release 2.16.")
    tagged = ["git", "-C", makers / "UD_Toy-Bank", "rev-parse", "r2.16^{commit}"]
    assert found.commit == subprocess.check_output(tagged, text=True).strip()


def test_a_name_is_read_like_a_path(makers):
    treebank = read_treebank("UD_Toy-Bank", split="test").visible()
    assert {sentence.place.split(",")[0] for sentence in treebank} == {UD[2]}
    assert treebank.sources[0]["licence"] == "CC BY 4.0"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("UD_Toy-Bonk", "Cannot fetch release 2.16 of UD_Toy-Bonk.*the name"),
        ("UD_Toy-Bank@1.0", "Cannot fetch release 1.0"),
        ("UD_Toy-Bank@9.1", "published without its words"),
        ("zucco", "Did you mean 'zuco'"),
    ],
)
def test_a_name_that_gives_no_treebank_leaves_nothing(makers, tmp_path, name, message):
    with pytest.raises(ReadlabError, match=message):
        fetch(tmp_path / "study/data", None, [name])
    assert not list((tmp_path / "study").rglob("*"))
