"""The calls with which an operator's CMake gives its kernel an entry file or compile options."""

from collections.abc import Iterator
from typing import NamedTuple

from opscan.builds.facts import Call, Word
from opscan.builds.keys import BY_ARCH, BY_SOC, KERNEL_SOCS
from opscan.builds.reading import Reading
from opscan.socs import SocTable

SOURCE = "KERNEL_SRC"
OPTIONS = "OPTIONS"
AUTO_SYNC = "AUTO_SYNC"
FOR_SOCS = (KERNEL_SOCS, BY_SOC, BY_ARCH)

_RESULTS = ("set", "set_property", "file")


class KernelCall(NamedTuple):
    call: Call
    source: Word | None  # from the kernel directory
    options: tuple[Word, ...]


def kernel_calls(reading: Reading, soc: str, table: SocTable) -> list[KernelCall]:
    """Those that count for a SoC. The reading is that of a configure for it."""
    # The tree's own macro shows that a call counts, by leaving something for the rest of the build.
    with_result = {_place(call.origin) for call in reading.calls(*_RESULTS) if call.caller}
    found = []
    for call in calls_for_kernel(reading):
        named = [word.text for keyword in FOR_SOCS for word in call.after(keyword)]
        counts = not named or table.arch_of(soc) in named or soc in map(table.find_soc, named)
        if call.definition and SOURCE in call.keywords and with_result:
            counts = _place(call) in with_result
        if counts:
            source = next(iter(call.after(SOURCE)), None)
            found.append(KernelCall(call, source, tuple(call.after(OPTIONS))))
    return found


def calls_for_kernel(reading: Reading) -> Iterator[Call]:
    """Those of the directory's own files, for whichever SoCs."""
    for call in reading.calls_with(SOURCE, OPTIONS, AUTO_SYNC, *FOR_SOCS):
        # A call may give only other settings, such as AUTO_SYNC.
        is_for_kernel = SOURCE in call.keywords or call.after(SOURCE) or call.after(OPTIONS)
        if is_for_kernel and not call.caller:
            yield call


def _place(call: Call) -> tuple[str, int]:
    return call.file, call.line
