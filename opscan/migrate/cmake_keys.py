"""Moves the keys of an operator's tiling directories from SoC names to arch names."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import product

from opscan.cmake import Word
from opscan.migrate.cmake_files import CMakeFiles, FileEdit
from opscan.migrate.edits import Rewrite, apply, with_rewrites
from opscan.migrate.outcome import Move, Options, Remark, Unsafe
from opscan.repo import Repository
from opscan.repo.operator_cmake import ModuleCall, OperatorCMake

# Gives the edits of one call for an arch, and for the SoCs that the directory gains with it.
_Editor = Callable[[ModuleCall, str, set[str]], Iterable[FileEdit]]


class Keys:
    """The tiling keys of one operator directory, with the edits that have been accepted so far."""

    def __init__(self, repository: Repository, directory: str, registered: frozenset[str], options: Options) -> None:
        self._repository = repository
        self._table = repository.table
        self._directory = directory
        self._registered = registered
        self._edits: set[FileEdit] = set()
        self.before = repository.cmake_of(directory)
        self.after = self.before
        self.files = CMakeFiles(repository, directory, options.shared_files)
        self.moved: list[str] = []  # the archs that become keys
        self.obstacles: dict[str, Remark] = {}  # for an arch, why its keys stay

    def rewrites(self) -> list[Rewrite]:
        return self._rewrites(self._edits)

    def follow(self, moves: Iterable[Move], earlier_archs: set[str]) -> None:
        """Move the keys of these moves' archs, and of archs that moved earlier, where that is safe."""
        if self.before.tiling_problems:
            return
        gains: dict[str, set[str]] = {arch: set() for arch in earlier_archs}
        for move in moves:
            if not self.guarded_tiling(move):
                gains.setdefault(move.arch, set()).update(set(move.gains) - self._registered)
        for arch, new_socs in sorted(gains.items()):
            try:
                if self._edit(arch, new_socs, self._arch_keys):
                    self.moved.append(arch)
            except Unsafe as unsafe:
                self.obstacles[arch] = unsafe.remark
                if new_socs:
                    with suppress(Unsafe):
                        self._edit(arch, new_socs, self._added_keys)

    def missing_tiling(self, move: Move) -> Remark | None:
        """Say where a gained SoC would not get exactly the tiling of its siblings."""
        for gained, sibling in product(move.gains, move.socs):
            for call in self.after.calls:
                if difference := self._difference(call, gained, sibling):
                    return Remark(call.file, call.line, difference)
        return None

    def guarded_tiling(self, move: Move) -> Remark | None:
        """Say where an if() gives a gained SoC other tiling than its siblings."""
        for gained, sibling in product(move.gains, move.socs):
            if found := self.files.tiling_guard(sibling, gained):
                file, guard = found
                return Remark(file, guard.line, f"this if() gives {gained} other tiling than {sibling}")
        return None

    def _edit(self, arch: str, new_socs: set[str], editor: _Editor) -> bool:
        """Return whether there were keys to edit. Raises Unsafe, and changes nothing, if that is not safe."""
        socs = self._table.socs_of(arch)
        calls = [call for call in self.before.calls if _has_key(call, *socs) and not _has_key(call, arch)]
        if not calls:
            return False
        edits = set(self._edits)
        for call in calls:
            edits.update(editor(call, arch, new_socs))
        edited_tree = with_rewrites(self._repository.tree, self._rewrites(edits))
        after = self._repository.read_cmake(self._directory, edited_tree)
        if not self._keeps_tiling(after, dict.fromkeys(new_socs, self._sibling(arch, new_socs))):
            reason = "the lists share entries, so an edit would change other tiling"
            raise Unsafe(calls[0].file, calls[0].line, reason)
        self._edits = edits
        self.after = after
        return True

    def _keeps_tiling(self, edited: OperatorCMake, sibling_of: dict[str, str]) -> bool:
        """Whether each new SoC gets the directories of its sibling, and all others keep theirs."""
        if edited.tiling_problems or edited.dependencies != self.before.dependencies:
            return False
        if len(edited.calls) != len(self.before.calls):
            return False
        # Calls may stand in different branches, so it is not enough that their union stays the same.
        for old_call, new_call in zip(self.after.calls, edited.calls, strict=True):
            for soc in {*self._table.socs, *self._registered}:
                if self._picked(new_call, soc) != self._picked(old_call, sibling_of.get(soc, soc)):
                    return False
        return True

    def _added_keys(self, call: ModuleCall, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Name each new SoC beside its sibling, with the same directory."""
        sibling = self._sibling(arch, new_socs)
        names = sorted(soc for soc in new_socs if not _has_key(call, soc))
        for key, directory in zip(call.keys, call.directories, strict=True):
            if names and key.text == sibling:
                yield self.files.add_after(key, names, is_key=True)
                yield self.files.add_after(directory, [directory.text] * len(names), is_key=False)

    def _arch_keys(self, call: ModuleCall, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Give the entries of one SoC to the arch, and remove those of its other SoCs."""
        socs = self._table.socs_of(arch)
        first = next(key for key in call.keys if key.text in socs)
        for soc in socs:
            may_differ = soc in new_socs and not self._picked(call, soc)
            if not may_differ and (difference := self._difference(call, soc, first.text)):
                raise Unsafe(first.file, first.line, difference)
        surplus: set[Word] = set()
        for key, directory in zip(call.keys, call.directories, strict=True):
            if key.text == first.text:
                yield self.files.replace(key, arch)
            elif key.text in socs:
                surplus.update((key, directory))
        yield from self.files.remove(surplus)

    def _sibling(self, arch: str, new_socs: set[str]) -> str:
        return next(soc for soc in self._table.socs_of(arch) if soc not in new_socs)

    def _picked(self, call: ModuleCall, soc: str) -> set[str]:
        return set(call.directories_for(soc, self._table))

    def _difference(self, call: ModuleCall, soc: str, sibling: str) -> str | None:
        given = self._picked(call, soc)
        wanted = self._picked(call, sibling)
        if given == wanted:
            return None
        return f"{soc} has tiling from {_listed(given)}, and {sibling} from {_listed(wanted)}"

    def _rewrites(self, edits: set[FileEdit]) -> list[Rewrite]:
        rewrites = []
        for file in sorted({file for file, _ in edits}):
            old = self.files.texts[file]
            new = apply(old, [edit for edited_file, edit in edits if edited_file == file])
            rewrites.append(Rewrite(file, old, new))
        return rewrites


def _has_key(call: ModuleCall, *names: str) -> bool:
    return any(key.text in names for key in call.keys)


def _listed(directories: set[str]) -> str:
    return ", ".join(sorted(directories)) or "no subdirectory"
