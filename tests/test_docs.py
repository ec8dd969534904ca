"""The docs' examples run, a page at a time in an empty folder, and their links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest

from gems_des.replay.tables import TABLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(yaml|python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(text_of(p))], ids=lambda p: p.name
)
def test_examples_run(page, gems):
    namespace = {"__name__": "docs"}
    for language, code in BLOCK.findall(text_of(page)):
        if language == "python":
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "console":
            for command in re.findall(r"^\$ gems (.*)", code.replace("\\\n", " "), re.MULTILINE):
                ran = gems(*shlex.split(command, comments=True))
                assert ran.status == 0, f"gems {command}\n{ran.out}{ran.err}"
        elif named := re.match(r"# (\S+\.yaml)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [line for line in text_of(PAGES[0]).splitlines() if "uv run pytest" in line]
    assert command in text_of(ROOT / ".ci" / "run").splitlines()


def test_every_table_is_documented_with_its_columns():
    page = text_of(ROOT / "docs" / "replays.md")
    for name, table in TABLES.items():
        assert f"| `{name}` | {table.about} | `{' '.join(table.schema)}` |" in page
