"""The README and docs show only what opscan really does."""

import re
import shlex

import pytest

from tests.support.tree import PROJECT, Tree

READMES = [PROJECT / "README.md", PROJECT / "README.zh-CN.md"]
PAGES = [*READMES, *sorted((PROJECT / "docs").glob("*.md"))]
# The other pages show examples from repositories that have faults.
PAGES_ON_THE_DEMO = [*READMES, *(page for page in PAGES if page.stem in ("commands", "ci", "diff", "signatures"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def examples(page):
    """Each command, and the output that the page shows for it."""
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            yield command, shown


@pytest.mark.parametrize("page", PAGES_ON_THE_DEMO, ids=lambda page: page.name)
def test_examples_show_real_output(page, demo):
    demo.commit()
    assert list(examples(page))
    for command, shown in examples(page):
        done = demo.call("bash", "-c", f"exec 2>&1; {command}")
        assert done.stdout == shown, command


def test_both_readmes_give_the_same_commands():
    english, chinese = ((blocks(page, "sh"), list(examples(page))) for page in READMES)
    assert english == chinese


def test_the_readmes_first_command_runs():
    last = blocks(PROJECT / "README.md", "sh")[0].strip().rpartition("&& ")[2]
    program, *arguments = shlex.split(last)
    assert program == ".venv/bin/opscan"
    assert "outer" in Tree(PROJECT).lines(*arguments)


def test_python_example(capsys, monkeypatch):
    monkeypatch.chdir(PROJECT)
    exec(blocks(PROJECT / "docs/python-api.md", "python")[0])
    assert capsys.readouterr().out.startswith("['cumsum', 'hard_swish']\nexperimental/math/acos")


def test_config_example(demo):
    demo.write("opscan.toml", blocks(PROJECT / "docs/configuration.md", "toml")[0])
    assert demo.lines("supports", "--soc", "ascend350") == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
