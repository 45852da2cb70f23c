"""Proposes edits of tiling keys. Only a run of the build can tell whether it reads them well.

Each proposal is a generator that raises Unsafe if it cannot be written.
"""

from collections.abc import Iterator, Mapping, Sequence

from opscan.builds.facts import Word
from opscan.builds.keys import BY_ARCH, BY_SOC, KeyedCall
from opscan.editing.cmake_words import FileEdit, WordEditor
from opscan.editing.edits import Unsafe
from opscan.migrate.outcome import Options
from opscan.socs import SocTable, is_arch_name

# For each arch that moves, the SoCs that no operator of the directory has registered so far.
NewSocs = Mapping[str, set[str]]


class Spellings:
    def __init__(
        self, calls: Sequence[KeyedCall], editor: WordEditor, table: SocTable, options: Options
    ) -> None:
        self._calls = calls
        self._editor = editor
        self._table = table
        self._options = options

    def calls_naming_socs(self, arch: str) -> list[KeyedCall]:
        socs = self._table.socs_of(arch)
        return [call for call in self._calls if _has_key(call, *socs) and not _has_key(call, arch)]

    def sibling(self, arch: str, new_socs: set[str]) -> str:
        return next(soc for soc in self._table.socs_of(arch) if soc not in new_socs)

    def only_archs(self, new_socs: NewSocs) -> Iterator[FileEdit]:
        """Nothing but archs, under NPU_ARCH."""
        for call in self._calls:
            if not any(call in self.calls_naming_socs(arch) for arch in new_socs):
                continue
            soc_keys = [key for key in call.keys if not is_arch_name(key.text)]
            for arch in dict.fromkeys(self._arch_of_key(call, key) for key in soc_keys):
                yield from self._keys_of_arch(call, arch, new_socs.get(arch, set()))
            for word in call.call.arguments:
                if word.text == call.keyword == BY_SOC:
                    yield self._editor.replace(word, BY_ARCH)

    def archs_in_place(self, new_socs: NewSocs) -> Iterator[FileEdit]:
        """These archs under the keyword that is there, beside the SoC names that stay."""
        for arch, socs in new_socs.items():
            for call in self.calls_naming_socs(arch):
                yield from self._keys_of_arch(call, arch, socs)

    def added_names(self, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Each new SoC beside its sibling, with the same directory."""
        sibling = self.sibling(arch, new_socs)
        for call in self.calls_naming_socs(arch):
            names = sorted(soc for soc in new_socs if not _has_key(call, soc))
            for key, directory in zip(call.keys, call.directories, strict=True):
                if names and key.text == sibling:
                    yield self._editor.add_after(key, names)
                    yield self._editor.add_after(directory, [directory.text] * len(names))

    def _arch_of_key(self, call: KeyedCall, key: Word) -> str:
        arch = self._table.arch_of(key.text)
        if arch is None:
            reason = "the SoC table gives it no arch"
        elif not self._options.wants(arch):
            reason = f"--arch leaves out {arch}"
        elif _has_key(call, arch):
            reason = f"{arch} is a key already"
        else:
            return arch
        message = f"{BY_ARCH} takes only archs, and {key.text} must stay: {reason}"
        raise Unsafe(key.file, key.line, message)

    def _keys_of_arch(self, call: KeyedCall, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Give the entries of one SoC to the arch, and remove those of its other SoCs."""
        socs = self._table.socs_of(arch)
        first = next(key for key in call.keys if key.text in socs)
        if arch in self._options.redefined_archs:
            message = f"CMake's table gives {arch} other SoCs than opscan.toml does"
            raise Unsafe(first.file, first.line, message)
        wanted = paired_with(call, first.text, self._table)
        for soc in socs:
            given = paired_with(call, soc, self._table)
            if given != wanted and (given or soc not in new_socs):
                raise Unsafe(first.file, first.line, difference(soc, given, first.text, wanted))
        surplus: list[Word] = []
        for key, directory in zip(call.keys, call.directories, strict=True):
            if key.text == first.text:
                yield self._editor.replace(key, arch)
            elif key.text in socs:
                surplus += (key, directory)
        yield from self._editor.remove(surplus)


def paired_with(call: KeyedCall, soc: str, table: SocTable) -> frozenset[str]:
    """The directories that are written for the arch of a SoC, or else for the SoC."""
    pairs = list(zip(call.keys, call.directories, strict=False))
    arch = table.arch_of(soc)
    name = arch if arch and _has_key(call, arch) else soc
    return frozenset(directory.text for key, directory in pairs if key.text == name)


def difference(soc: str, given: frozenset[str], sibling: str, wanted: frozenset[str]) -> str:
    return f"{soc} has tiling from {listed(given)}, and {sibling} from {listed(wanted)}"


def listed(directories: frozenset[str]) -> str:
    return ", ".join(sorted(directories)) or "no subdirectory"


def _has_key(call: KeyedCall, *names: str) -> bool:
    return any(key.text in names for key in call.keys)
