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

_LASTING = ("set_property", "target_sources", "add_custom_command", "add_custom_target", "install")
_ONLY_READING = ("READ", "STRINGS")


class KernelCall(NamedTuple):
    call: Call
    source: Word | None  # from the kernel directory
    options: tuple[Word, ...]


def kernel_calls(reading: Reading, soc: str, table: SocTable) -> list[KernelCall]:
    """Those that count for a SoC. The reading is that of a configure for it."""
    # The tree's own macro shows that a call counts, by leaving something for the rest of the build.
    inner = [call for call in reading.calls("set", "file", "compare", *_LASTING) if call.caller]
    with_result = {_place(call.origin) for call in inner if _is_lasting(call)}
    testing_soc = {_place(call.origin) for call in inner if call.name == "compare"}
    found = []
    for call in calls_for_kernel(reading):
        named = [word.text for keyword in FOR_SOCS for word in call.after(keyword)]
        counts = not named or table.arch_of(soc) in named or soc in map(table.find_soc, named)
        if (
            call.definition
            and SOURCE in call.keywords
            and (with_result or _place(call) in testing_soc)
        ):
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


def _is_lasting(call: Call) -> bool:
    """A helper's answer to the macro is no result, and neither is the reading of a file."""
    words = [word.text for word in call.arguments]
    if call.name == "file":
        return not any(word in _ONLY_READING for word in words[:1])
    if call.is_exported and call.caller:
        return words[-1] == "CACHE" or SOURCE in call.caller.keywords
    return call.name in _LASTING


def _place(call: Call) -> tuple[str, int]:
    return call.file, call.line
