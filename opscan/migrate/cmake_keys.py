"""Moves the keys of an operator's tiling directories from SoC names to arch names.

Which keys may be written depends on the macro that the operator calls:

| the macro                  | arch keys                                             |
|----------------------------|-------------------------------------------------------|
| takes NPU_ARCH             | all keys of a call at once, under that keyword        |
| does not take NPU_ARCH     | none                                                  |
| is not defined in the tree | one arch at a time, beside the SoC names that stay    |

Where the keys keep SoC names, a gained SoC is added by name.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from opscan.builds.operator_cmake import BY_ARCH, ModuleCall, OperatorCMake
from opscan.cmake import Word
from opscan.editing.edits import Remark, Rewrite, Unsafe, apply, with_rewrites
from opscan.migrate.cmake_files import CMakeFiles, FileEdit
from opscan.migrate.outcome import Move, Options
from opscan.model import Repository
from opscan.socs import is_arch_name

# For each arch that moves, the SoCs that no operator of the directory has registered so far.
_NewSocs = Mapping[str, set[str]]


class Keys:
    """The tiling keys of one operator directory, with the edits that have been accepted so far."""

    def __init__(
        self,
        repository: Repository,
        directory: str,
        registered: frozenset[str],
        options: Options,
    ) -> None:
        self._repository = repository
        self._table = repository.table
        self._directory = directory
        self._registered = registered
        self._options = options
        self._edits: set[FileEdit] = set()
        self.before = repository.cmake_of(directory)
        self.after = self.before
        self.files = CMakeFiles(repository, directory, options.shared_files)
        self.moved: list[str] = []  # the archs that become keys
        self.obstacles: dict[str, Remark] = {}  # for an arch, why its keys stay
        build = repository.builds.of(directory)
        defined = (build.macro(call.command) for call in self.before.calls if call.keys)
        self._macros = [macro for macro in defined if macro]

    @property
    def may_be_edited(self) -> bool:
        """Whether it is known how the build reads the keys."""
        return self._options.cmake_knows_archs or bool(self._macros)

    @property
    def may_name_archs(self) -> bool:
        return self._options.cmake_knows_archs and all(
            macro.takes_npu_arch for macro in self._macros
        )

    def rewrites(self) -> list[Rewrite]:
        return self._rewrites(self._edits)

    def follow(self, moves: Iterable[Move], earlier_archs: set[str]) -> None:
        """Move the keys of these archs, and of those that moved earlier, where that is safe."""
        if self.before.tiling_problems or not self.may_be_edited:
            return
        new_socs: dict[str, set[str]] = {arch: set() for arch in earlier_archs}
        for move in moves:
            if not self.guarded_tiling(move):
                new_socs.setdefault(move.arch, set()).update(set(move.gains) - self._registered)
        new_socs = {
            arch: socs for arch, socs in sorted(new_socs.items()) if self._calls_naming_socs(arch)
        }

        if self.may_name_archs and self._macros and new_socs:
            self._try_arch_keys(new_socs, self._only_arch_keys(new_socs))
        elif self.may_name_archs:
            for arch, socs in new_socs.items():
                self._try_arch_keys({arch: socs}, self._mixed_keys(arch, socs))
        for arch, socs in new_socs.items():
            if socs and arch not in self.moved:
                try:
                    self._accept({arch: socs}, self._added_names(arch, socs))
                except Unsafe as unsafe:
                    self.obstacles.setdefault(arch, unsafe.remark)

    def missing_tiling(self, move: Move) -> Remark | None:
        """Say where a gained SoC would not get exactly the tiling of its siblings."""
        for gained, sibling in product(move.gains, move.socs):
            for problem in self.after.tiling_problems:
                return Remark(*problem)
            for call in self.after.calls:
                if difference := self._difference(call, gained, sibling):
                    return Remark(call.file, call.line, difference)
        return None

    def guarded_tiling(self, move: Move) -> Remark | None:
        """Say where an if() gives a gained SoC other tiling than its siblings."""
        for gained, sibling in product(move.gains, move.socs):
            if found := self.files.tiling_guard(sibling, gained):
                file, guard = found
                return Remark(
                    file,
                    guard.line,
                    f"this if() gives {gained} other tiling than {sibling}",
                )
        return None

    # The edits. Each of these generators raises Unsafe if its edits could affect anything else.

    def _only_arch_keys(self, new_socs: _NewSocs) -> Iterator[FileEdit]:
        """Under NPU_ARCH some macros read no SoC names, and under COMPUTE_UNIT no archs."""
        calls = dict.fromkeys(call for arch in new_socs for call in self._calls_naming_socs(arch))
        for call in calls:
            soc_keys = [key for key in call.keys if not is_arch_name(key.text)]
            for arch in dict.fromkeys(self._arch_of_key(call, key) for key in soc_keys):
                yield from self._keys_of_arch(call, arch, new_socs.get(arch, set()))
            if call.keyword and call.keyword.text != BY_ARCH:
                yield self.files.replace(call.keyword, BY_ARCH)

    def _arch_of_key(self, call: ModuleCall, key: Word) -> str:
        arch = self._table.arch_of(key.text)
        if arch is None:
            reason = "the SoC table gives it no arch"
        elif not self._options.wants(arch):
            reason = f"--arch leaves out {arch}"
        elif _has_key(call, arch):
            reason = f"{arch} is a key already"
        else:
            return arch
        raise Unsafe(
            key.file,
            key.line,
            f"{BY_ARCH} takes only archs, and {key.text} must stay: {reason}",
        )

    def _mixed_keys(self, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        for call in self._calls_naming_socs(arch):
            yield from self._keys_of_arch(call, arch, new_socs)

    def _keys_of_arch(self, call: ModuleCall, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Give the entries of one SoC to the arch, and remove those of its other SoCs."""
        socs = self._table.socs_of(arch)
        first = next(key for key in call.keys if key.text in socs)
        if arch in self._options.redefined_archs:
            raise Unsafe(
                first.file,
                first.line,
                f"CMake's table gives {arch} other SoCs than opscan.toml does",
            )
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

    def _added_names(self, arch: str, new_socs: set[str]) -> Iterator[FileEdit]:
        """Name each new SoC beside its sibling, with the same directory."""
        sibling = self._sibling(arch, new_socs)
        for call in self._calls_naming_socs(arch):
            names = sorted(soc for soc in new_socs if not _has_key(call, soc))
            for key, directory in zip(call.keys, call.directories, strict=True):
                if names and key.text == sibling:
                    yield self.files.add_after(key, names, is_key=True)
                    yield self.files.add_after(
                        directory,
                        [directory.text] * len(names),
                        is_key=False,
                    )

    # Accepting them

    def _try_arch_keys(self, new_socs: _NewSocs, edits: Iterator[FileEdit]) -> None:
        try:
            self._accept(new_socs, edits)
            self.moved += new_socs
        except Unsafe as unsafe:
            self.obstacles |= dict.fromkeys(new_socs, unsafe.remark)

    def _accept(self, new_socs: _NewSocs, new_edits: Iterator[FileEdit]) -> None:
        """Read the edited files, and keep the edits if all is well. Otherwise raise Unsafe."""
        edits = self._edits.union(new_edits)
        edited_tree = with_rewrites(self._repository.tree, self._rewrites(edits))
        after = self._repository.read_cmake(self._directory, edited_tree)
        sibling_of = {
            soc: self._sibling(arch, socs) for arch, socs in new_socs.items() for soc in socs
        }
        if not self._keeps_tiling(after, sibling_of):
            call = self._calls_naming_socs(min(new_socs))[0]
            raise Unsafe(
                call.file,
                call.line,
                "an edit of these lists would change the tiling of some SoC",
            )
        self._edits = edits
        self.after = after

    def _keeps_tiling(self, edited: OperatorCMake, sibling_of: Mapping[str, str]) -> bool:
        """Whether each new SoC gets the directories of its sibling, and all others keep theirs."""
        if edited.tiling_problems or edited.dependencies != self.before.dependencies:
            return False
        if len(edited.calls) != len(self.before.calls):
            return False
        # Calls may stand in different branches,
        # so it is not enough that their union stays the same.
        for old_call, new_call in zip(self.after.calls, edited.calls, strict=True):
            for soc in {*self._table.socs, *self._registered}:
                if self._picked(new_call, soc) != self._picked(old_call, sibling_of.get(soc, soc)):
                    return False
        return True

    def _rewrites(self, edits: set[FileEdit]) -> list[Rewrite]:
        rewrites = []
        for file in sorted({file for file, _ in edits}):
            old = self.files.texts[file]
            new = apply(old, [edit for edited_file, edit in edits if edited_file == file])
            rewrites.append(Rewrite(file, old, new))
        return rewrites

    # Questions about the keys

    def _calls_naming_socs(self, arch: str) -> list[ModuleCall]:
        socs = self._table.socs_of(arch)
        return [
            call for call in self.before.calls if _has_key(call, *socs) and not _has_key(call, arch)
        ]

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


def _has_key(call: ModuleCall, *names: str) -> bool:
    return any(key.text in names for key in call.keys)


def _listed(directories: set[str]) -> str:
    return ", ".join(sorted(directories)) or "no subdirectory"
