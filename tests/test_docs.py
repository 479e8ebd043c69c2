import re
from pathlib import Path

import pytest
from typer.main import get_command

import readlab
from readlab.cli import app

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_its_heading(page):
    assert [link for link in links(page) if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert [page.name for page in MANUAL if page not in linked] == []


def test_the_commands_page_has_every_command_and_public_name():
    page = prose(ROOT / "docs/commands.md")
    commands = {name for name, each in get_command(app).commands.items() if not each.hidden}
    assert commands - set(re.findall(r"^\| `(\w+)` \|", page, flags=re.MULTILINE)) == set()
    assert set(dir(readlab)) - set(re.findall(r"`(\w+)`", page)) == set()
