"""The README and docs show only what opscan really does."""

import re
import shlex

import pytest

from tests.support.tree import PROJECT, Tree

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
# The other pages show examples from repositories that have faults.
PAGES_ON_THE_DEMO = [each for each in PAGES if each.stem in ("README", "commands", "ci")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES_ON_THE_DEMO, ids=lambda page: page.name)
def test_examples_show_real_output(page, demo):
    examples = [each for block in blocks(page, "console") for each in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]
    assert examples
    for example in examples:
        command, _, shown = example.partition("\n")
        done = demo.call("bash", "-c", f"{command} 2>&1")
        assert done.stdout == shown, command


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
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
