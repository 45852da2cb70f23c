"""Tiling that each operator picks with keys, as in ops-math."""

from opscan.builds.operator_cmake import TILING_DIR
from opscan.builds.tiling.picker import TILING_SOURCE, Picker
from opscan.cmake import Opaque
from opscan.facts import Problem

_SPELLING = "write SoCs under COMPUTE_UNIT, or archs under NPU_ARCH if it takes that keyword"


class ByKeys(Picker):
    @property
    def problems(self) -> tuple[Problem, ...]:
        return self._cmake.tiling_problems

    def directories(self, soc: str) -> list[str]:
        return self._cmake.tiling_dirs(soc, self._repository.table)

    def may_compile_more(self) -> bool:
        return bool(self._cmake.by_hand)

    def may_add_tiling(self) -> bool:
        arguments = [argument for call in self._cmake.by_hand for argument in call.arguments]
        return any(
            isinstance(argument, Opaque) or "tiling" in argument.text.lower()
            for argument in arguments
        )

    def why_none(self, soc: str, choices: str) -> Problem | None:
        if not self._cmake.calls:
            return None
        call = self._cmake.calls[0]
        names = {soc, self._repository.table.arch_of(soc)}
        unread = [key.text for key in call.keys if key.text in names]
        if picked := self.directories(soc):
            cause = (
                f"its {TILING_DIR} {', '.join(picked)} holds no {TILING_SOURCE}; "
                f"pair it with {choices}"
            )
        elif soc not in self._repository.table:
            cause = "no key names it; correct the SoC's name in the definition"
        elif call.macro and call.macro.takes_keys is False:
            takers = " or ".join(macro.name for macro in self._build.macros) or "a macro that does"
            cause = f"{call.command} takes no keys; call {takers}, and pair the SoC with {choices}"
        elif unread:
            cause = (
                f"{call.command} does not read {unread[0]} under {call.keyword_name}; {_SPELLING}"
            )
        else:
            cause = (
                f"no key names it; add it to {call.keyword_name}, "
                f"and its directory ({choices}) to {TILING_DIR}"
            )
        place = call.keys[0] if call.keys else call
        return Problem(place.file, place.line, cause)
