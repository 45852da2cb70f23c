"""The fixes of `unknown-soc`, which give a SoC its new name in CMake and JSON."""

import json
from collections.abc import Iterator

from opscan.builds.facts import Word
from opscan.definitions.json_places import members
from opscan.definitions.kernel_configs import BY_SOC_KEYS, parse_kernel_options
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit, Unsafe


def rename_word(draft: Draft, word: Word, new: str) -> None:
    assert word.start is not None, "only a literal word gets this fix"
    end = word.start + len(word.text)
    if draft.tree.text(word.file)[word.start : end] != word.text:
        raise Unsafe(word.file, word.line, f"{word.text} is not a literal word here")
    draft.edit(word.file, [Edit(word.start, end, new)])


def move_files(draft: Draft, old_directory: str, new_directory: str) -> None:
    listing = draft.tree.entries(old_directory)
    if listing.directories:
        raise Unsafe(old_directory, 1, "this holds other directories; rename it by hand")
    for name in sorted(listing.files):
        draft.rename(f"{old_directory}/{name}", f"{new_directory}/{name}")


def rename_in_options(draft: Draft, file: str, line: int, old: str, new: str) -> None:
    text = draft.tree.text(file)
    edits = [
        Edit(start, start + len(json.dumps(old)), json.dumps(new))
        for entry, member in zip(parse_kernel_options(text, file), members(text), strict=True)
        if entry.line == line
        for start in _places_of_name(text, member.start, old)
    ]
    draft.edit(file, edits)


def _places_of_name(text: str, entry_start: int, name: str) -> Iterator[int]:
    """A compile option may hold the name too, and stays as it is."""
    quoted = json.dumps(name)
    for part in members(text, entry_start):
        if part.key in ("compute_units", *BY_SOC_KEYS) and isinstance(part.value, list | dict):
            for member in members(text, part.start):
                if member.key == name:
                    start = text.rfind(quoted, part.start, member.start)
                else:
                    start = text.find(quoted, member.start, member.start + len(quoted))
                if start >= 0:
                    yield start
