"""Gives a gained SoC all else that its sibling has, with the steps of `port`."""

import re
from collections.abc import Iterator
from itertools import product

from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.editing.edits import Remark, Unsafe
from opscan.migrate.outcome import Move
from opscan.migrate.source_file import SourceFile
from opscan.model import Repository
from opscan.port.cmake import port_kernel_cmake
from opscan.port.files import port_binary_config, port_readme
from opscan.port.job import Job
from opscan.port.kernel_options import port_kernel_options

_STEPS = (port_binary_config, port_kernel_cmake, port_kernel_options, port_readme)
_SERVER_TYPE = "HcclServerType"
_SERVER_TYPE_CALL = re.compile(rf"(?:\.|->)\s*{_SERVER_TYPE}\s*\(")
_TYPE_AND_SOC = re.compile(r'[^,]+(?:,\s*(?:(?P<soc>"+)|nullptr)\s*)?')


def equip_gains(
    repository: Repository, operator: Operator, source: SourceFile, move: Move, draft: Draft
) -> list[Remark]:
    """Return what is left to do by hand. The tiling keys have been moved already."""
    notes = list(_server_type_notes(source, move)) if move.gains else []
    for gained, step in product(move.gains, _STEPS):
        try:
            with draft.step():
                step(Job(repository, operator, gained, move.socs[0], draft, notes))
        except Unsafe as unsafe:
            notes.append(unsafe.remark.as_reason_for(f"complete {gained} by hand"))
    return notes


def _server_type_notes(source: SourceFile, move: Move) -> Iterator[Remark]:
    """The SDK looks this setting up by the SoC's exact name, so a gained SoC gets none."""
    named: dict[str, tuple[str, int]] = {}
    for file, outline in source.outlines_with(_SERVER_TYPE_CALL):
        for call in _SERVER_TYPE_CALL.finditer(outline.code):
            line = outline.line(call.start())
            closing = outline.closing_bracket(call.end() - 1, len(outline.code))
            arguments = _TYPE_AND_SOC.fullmatch(outline.code, call.end(), closing or call.end())
            if arguments is None:
                gains = ", ".join(move.gains)
                yield Remark(
                    file,
                    line,
                    f"cannot tell which SoC this {_SERVER_TYPE} is for; {gains} may need one too",
                )
            elif arguments["soc"]:
                named[outline.text[arguments.start("soc") + 1 : arguments.end("soc") - 1]] = (
                    file,
                    line,
                )
    for sibling, gained in product(move.socs, move.gains):
        if sibling in named and gained not in named:
            message = (
                f"{_SERVER_TYPE} is set for {sibling} by name, "
                f'and not for {gained}; repeat it with "{gained}"'
            )
            yield Remark(*named[sibling], message)
