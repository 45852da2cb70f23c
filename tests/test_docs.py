"""The README and docs show only what opscan really does."""

import re
import shlex
import shutil

import click
import pytest

from opscan.cli.group import main
from tests.support.tree import PROJECT, Tree

READMES = [PROJECT / "README.md", PROJECT / "README.zh-CN.md"]
REFERENCE = PROJECT / "docs" / "reference"
PAGES = [*READMES, *sorted((PROJECT / "docs").rglob("*.md"))]
# A quoted argument may hold a character that would otherwise end the command.
CALL = re.compile(r"""\bopscan ([\w-]+)((?:'[^'\n]*'|"[^"\n]*"|[^'"|&;)\n])*)""")


def blocks(page, language):
    return re.findall(rf"^```(?:{language})\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(PROJECT)))


def samples_in(directory):
    """The copy of the samples that docs/README.md tells readers to make."""
    demo = Tree(shutil.copytree(PROJECT / "fixtures", directory / "samples") / "ops-demo")
    demo.commit()
    return demo


# The Chinese README has the same examples as the English one.
@for_each([page for page in PAGES if blocks(page, "console") and page != READMES[1]])
def test_examples_show_real_output(page, tmp_path):
    demo = samples_in(tmp_path)
    before, *examples = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.MULTILINE)
    assert not before
    for example in examples:
        command, _, shown = example.partition("\n")
        assert demo.call("bash", "-c", f"exec 2>&1; {command}").stdout == shown, command


@for_each(PAGES)
def test_commands_and_flags_exist(page):
    script = re.sub(r"(^| )#.*", "", "".join(blocks(page, "sh|bash")), flags=re.MULTILINE)
    for name, arguments in CALL.findall(script):
        command = main.get_command(click.Context(main), name)
        assert command, name
        known = {flag for option in command.params for flag in option.opts}
        flags = {word.partition("=")[0] for word in shlex.split(arguments) if re.match(r"-[\w-]", word)}
        assert flags <= known, name


def test_both_readmes_give_the_same_commands_and_links():
    english, chinese = (
        (blocks(page, "sh|console"), re.findall(r"\]\(((?!README).*?)\)", page.read_text())) for page in READMES
    )
    assert english == chinese


def test_the_readmes_first_command_runs():
    last = blocks(PROJECT / "README.md", "sh")[0].strip().rpartition("&& ")[2]
    program, *arguments = shlex.split(last)
    assert program == ".venv/bin/opscan"
    assert "outer" in Tree(PROJECT).lines(*arguments)


def test_python_example(capsys, monkeypatch):
    monkeypatch.chdir(PROJECT)
    exec(blocks(REFERENCE / "python-api.md", "python")[0])
    assert capsys.readouterr().out.startswith("['cumsum', 'hard_swish']\nexperimental/math/acos")


def test_config_example(demo):
    demo.write("opscan.toml", blocks(REFERENCE / "configuration.md", "toml")[0])
    assert demo.lines("supports", "--soc", "ascend350") == []


@for_each(PAGES)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_index_leads_to_every_page():
    index = PROJECT / "docs" / "README.md"
    linked = {(index.parent / path).resolve() for path in re.findall(r"\]\(([^)#]*)", index.read_text())}
    assert {page.resolve() for page in PAGES if page not in (*READMES, index)} <= linked


def test_the_map_names_every_package():
    text = (PROJECT / "docs" / "architecture.md").read_text()
    table = text[text.index("## The map") : text.index("###")]
    named = set(re.findall(r"`(\w+)/`", "".join(re.findall(r"^\|[^|]*", table, re.MULTILINE))))
    assert named == {marker.parent.name for marker in (PROJECT / "opscan").glob("*/__init__.py")}
