"""Answers the calls that builds make on each run. Loading click would take a tenth of each."""

from collections.abc import Sequence
from contextlib import closing

from opscan.cli import configure
from opscan.cli.output import Exit
from opscan.cli.session import Session

_BUILT_IN_ONLY = "--built-in-only"
_LAST_OPTIONS = ("--root=", "--build=", "--module-ext=")


def answer(arguments: Sequence[str]) -> Exit | None:
    """None for any other call, which click then reads."""
    match arguments:
        case ["cmake", "--answers", *flags, root, build, module_ext]:
            return _configure(flags, (root, build, module_ext))
        case ["supports", "--soc", soc]:
            return _supports(soc, [])
        case ["supports", "--soc", soc, "--root", root] if root:
            return _supports(soc, [root])
        case ["supports", "--root", root, "--soc", soc] if root:
            return _supports(soc, [root])
    return None


def _configure(flags: list[str], last: Sequence[str]) -> Exit | None:
    """The call that Opscan.cmake makes without OPSCAN_ARGUMENTS."""
    if flags not in ([], [_BUILT_IN_ONLY]) or not all(map(str.startswith, last, _LAST_OPTIONS)):
        return None
    root, build, module_ext = map(str.removeprefix, last, _LAST_OPTIONS)
    with closing(Session([root] if root else [])) as session:
        return configure.answer(session, build, module_ext, built_in_only=bool(flags))


def _supports(soc: str, roots: list[str]) -> Exit:
    from opscan.cli import supporting

    with closing(Session(roots)) as session:
        return supporting.answer(session, {session.soc(soc)})
