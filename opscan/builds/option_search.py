"""How the scripts of a build find an operator's entry in ascendc_config.json."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from opscan import shell
from opscan.layout.directories import Layout
from opscan.tree.paths import join

_SEARCHERS = ("grep", "egrep", "awk", "sed", "jq")
_VARIABLE = re.compile(r"\$\{?(\w+)")
_ARCH = re.compile(r"(?<![a-z])arch|\bdav_", re.IGNORECASE)


def searches_by_arch(layout: Layout, top: str, options_file: str) -> bool:
    """Whether a script searches the file for the SoC's arch, and not for its name alone."""
    name = posixpath.basename(options_file)
    for file in layout.files(join(top, "scripts"), endings=(".sh",)):
        text = layout.tree.text_or_empty(file)
        if name in text and any(map(_ARCH.search, _search_words(shell.parse(text), name))):
            return True
    return False


def _search_words(script: shell.Script, name: str) -> Iterator[str]:
    """What the searches of a file are given, and the later searches in the same pipelines."""
    searches = [command for command in script.commands if command.words[0].text in _SEARCHERS]
    for reader in script.commands:
        if any(name in text for text in _with_values(script, reader.words, depth=1)):
            pipeline = [branch for branch in reader.branches[-1:] if branch.kind == "subshell"]
            for search in searches:
                if search is reader or (pipeline and pipeline[0] in search.branches):
                    yield from _with_values(script, search.words[1:], depth=3)


def _with_values(script: shell.Script, words: Iterable[shell.Word], depth: int) -> set[str]:
    """The words, and all that the script assigns to the variables in them."""
    texts = {word.text for word in words}
    for _ in range(depth):
        names = {name for text in texts for name in _VARIABLE.findall(text)}
        for assignment in script.assignments:
            if assignment.name in names:
                texts.update(word.text for word in assignment.words)
    return texts
