"""How the macros that add an operator's sources read their keys.

Each macro is called for a made-up operator, to see which directories it searches.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from opscan.builds.keys import BY_ARCH, BY_SOC, TILING_DIR
from opscan.builds.reading import ASSUMED_FILE, Reading
from opscan.builds.runs import Runs
from opscan.config import CONFIG_FILE
from opscan.tree.paths import join

_TRIAL = "opscan_trial"
_TRIAL_DIRECTORY = re.compile(rf"\b{_TRIAL}_(\d+)")


class KeyMacro:
    """Wherever an answer is None, opscan cannot tell."""

    def __init__(self, name: str, runs: Runs, top: str, soc: str, arch: str) -> None:
        self.name = name
        self._runs = runs
        self._directory = join(top, f"{_TRIAL}/{_TRIAL}")
        self._soc = soc
        self._arch = arch
        self._plain = self._call("")
        calls = self._plain.calls()
        self._keywords = {keyword for call in calls for keyword in call.keywords}
        file, line = (calls[0].definition if calls else None) or (ASSUMED_FILE, 1)
        self.is_in_tree = file != ASSUMED_FILE
        self.file, self.line = (file, line) if self.is_in_tree else (CONFIG_FILE, 1)

    @property
    def takes_keys(self) -> bool | None:
        if TILING_DIR in self._keywords or self._reads_keys:
            return True
        does_own_work = self._keywords or self._plain.globs or self._plain.calls("target_sources")
        return False if does_own_work and not self._plain.problems else None

    @cached_property
    def takes_npu_arch(self) -> bool | None:
        if not self._reads_keys:
            return self.takes_keys and BY_ARCH in self._keywords
        picked = self._picked(BY_ARCH, [self._arch])
        if picked == {0} or not self.is_in_tree:
            return picked == {0}
        return BY_ARCH in self._keywords

    @cached_property
    def archs_under_compute_unit(self) -> bool | None:
        return self._picks_only_first(BY_SOC, [self._arch])

    @cached_property
    def socs_under_npu_arch(self) -> bool | None:
        return self.takes_npu_arch and self._picks_only_first(BY_ARCH, [self._soc])

    @cached_property
    def first_match_only(self) -> bool | None:
        return self._picks_only_first(BY_SOC, [self._soc, self._soc])

    @cached_property
    def _reads_keys(self) -> bool:
        """Every macro with keys matches a SoC's own name. Else the trials show nothing."""
        return self._picked(BY_SOC, [self._soc]) == {0}

    def _picks_only_first(self, keyword: str, keys: Sequence[str]) -> bool | None:
        picked = self._picked(keyword, keys) if self._reads_keys else None
        return None if picked is None else picked == {0}

    def _picked(self, keyword: str, keys: Sequence[str]) -> set[int] | None:
        """The positions of the keys that count. A last key, which is no SoC, must not."""
        directories = [f"{_TRIAL}_{position}" for position in range(len(keys) + 1)]
        words = [keyword, *keys, _TRIAL, TILING_DIR, *directories]
        if "DIR" in self._keywords:
            words += ["DIR", "${CMAKE_CURRENT_SOURCE_DIR}"]
        reading = self._call(" ".join(words))
        paths = [*(glob.pattern for glob in reading.globs), *(s.path for s in reading.sources)]
        picked = set(map(int, _TRIAL_DIRECTORY.findall(" ".join(paths))))
        return None if len(keys) in picked or reading.problems else picked

    def _call(self, arguments: str) -> Reading:
        text = f"{self.name}(OPTYPE {_TRIAL} ACLNNTYPE aclnn {arguments})"
        return self._runs.trial(text, self._directory, self._soc)
