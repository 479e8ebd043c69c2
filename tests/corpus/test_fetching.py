import subprocess
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from readlab.corpus import fetching
from readlab.corpus.fetching import Source, fetch
from readlab.errors import ReadlabError
from readlab.io.files import folder_digest

WANTED = {"LICENSE": b"terms\n", "data/a.txt": b"one\r\ntwo\n", "data/deep/b.bin": b"\0\xff"}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def source(tmp_path):
    """A local repository whose pinned commit is not its last, and a mirror of the same files."""
    upstream = tmp_path / "upstream"

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=upstream, text=True)

    write(upstream, WANTED | {"other/LICENSE": b"no", "paper.pdf": b"no"})
    git("init", "--quiet")
    git("config", "uploadpack.allowFilter", "true")
    git("add", ".")
    write(upstream, {".gitattributes": b"* text eol=crlf\n"})
    git("add", ".gitattributes")
    git("commit", "--quiet", "-m", "pinned")
    commit = git("rev-parse", "HEAD").strip()
    write(upstream, {"data/a.txt": b"changed later"})
    git("commit", "--quiet", "-am", "later")

    write(tmp_path / "wanted", WANTED)
    (tmp_path / "mirror").mkdir()
    with tarfile.open(tmp_path / "mirror/toy.tar.xz", "w:xz") as tar:
        for name in WANTED:
            tar.add(tmp_path / "wanted" / name, name)
    digest = folder_digest(tmp_path / "wanted")
    return Source("toy", "nested/toy", upstream.as_uri(), commit, ["data/", "LICENSE"], digest)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "project/data"


@pytest.mark.parametrize("mirror", [None, "mirror"])
def test_upstream_and_mirror_give_the_pinned_bytes(source, data, tmp_path, mirror, monkeypatch):
    (tmp_path / "gitconfig").write_text("[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    fetch(data, mirror and tmp_path / mirror, [source])
    assert contents(data.parent) == {f"data/nested/toy/{name}": b for name, b in WANTED.items()}


def test_a_second_fetch_needs_no_source(source, data, tmp_path):
    fetch(data, tmp_path / "mirror", [source])
    fetch(data, tmp_path / "nowhere", [source])
    assert contents(data / source.folder) == WANTED


def test_a_changed_folder_is_reported_and_kept(source, data, tmp_path):
    write(data / source.folder, {"mine.txt": b"mine"})
    with pytest.raises(ReadlabError, match=r"differs from the pinned toy.*Move it away"):
        fetch(data, tmp_path / "mirror", [source])
    assert contents(data / source.folder) == {"mine.txt": b"mine"}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (Path.unlink, "The mirror has no .*toy.tar.xz. Put it there"),
        (lambda path: path.write_bytes(path.read_bytes()[:150]), "toy.tar.xz is damaged.*Copy it"),
        (lambda path: path.write_text("<html>"), "toy.tar.xz is damaged.*Copy it"),
    ],
    ids=["missing", "cut short", "no archive"],
)
def test_a_bad_archive_is_named_and_leaves_nothing(source, data, tmp_path, damage, message):
    damage(tmp_path / "mirror/toy.tar.xz")
    with pytest.raises(ReadlabError, match=message):
        fetch(data, tmp_path / "mirror", [source])
    assert not list(data.parent.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"commit": "1" * 40}, "Cannot fetch toy from .*--mirror"),
        ({"repository": "file:///nowhere"}, "Cannot fetch toy from .*--mirror"),
        ({"sha256": "0" * 64}, "toy from .* does not have the pinned contents"),
    ],
    ids=["commit gone", "repository gone", "other contents"],
)
def test_a_bad_upstream_is_named_and_leaves_nothing(source, data, change, message):
    with pytest.raises(ReadlabError, match=message):
        fetch(data, None, [replace(source, **change)])
    assert not list(data.parent.iterdir())


def test_an_interruption_is_named_and_leaves_nothing(source, data, tmp_path, monkeypatch):
    def interrupt(folder):
        raise KeyboardInterrupt

    monkeypatch.setattr(fetching, "folder_digest", interrupt)
    with pytest.raises(ReadlabError, match=r"toy was interrupted.*again"):
        fetch(data, tmp_path / "mirror", [source])
    assert not list(data.parent.iterdir())


def test_the_fetched_corpora_are_what_data_dvc_records(corpora):
    from dvc_data.hashfile.hash import file_md5
    from dvc_data.hashfile.hash_info import HashInfo
    from dvc_data.hashfile.tree import Tree
    from dvc_objects.fs import localfs

    tree = Tree()
    for source in fetching.SOURCES:
        for path in (corpora / source.folder).rglob("*"):
            if path.is_file() and path.name != ".DS_Store":
                md5 = HashInfo("md5", file_md5(str(path), localfs))
                tree.add(path.relative_to(corpora).parts, None, md5)
    tree.digest()
    recorded = yaml.safe_load((Path(__file__).parents[2] / "data.dvc").read_bytes())
    assert tree.hash_info.value == recorded["outs"][0]["md5"]
