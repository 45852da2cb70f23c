"""Draws list.svg, the README's picture, from what `opscan list` shows on a terminal.

usage: python -m docs.draw_list
"""

from rich.console import Console
from rich.text import Text

from tests.support.terminal import run_on_terminal
from tests.support.tree import DEMO, PROJECT, Tree

shown = Text.from_ansi(run_on_terminal(Tree(DEMO), "list").replace("\r\n", "\n"))
console = Console(record=True, width=66)
console.print(shown)
picture = console.export_svg(title="opscan list")
# Without the web fonts, so that the picture loads nothing.
head, tail = picture.partition("@font-face")[0], picture[picture.index(".terminal-") :]
(PROJECT / "docs" / "list.svg").write_text(head + tail)
