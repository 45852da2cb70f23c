"""Answers `opscan supports`, with or without click."""

from collections.abc import Sequence

from opscan.cli.output import Exit, emit, say, warn
from opscan.cli.session import Session
from opscan.lookup.soc_names import under_other_names
from opscan.lookup.supporting import answers
from opscan.report import answers as report
from opscan.report.plain import as_columns


def answer(
    session: Session,
    socs: set[str],
    names: Sequence[str] = (),
    *,
    dtypes: Sequence[str] = (),
    only_built: bool = False,
    experimental: bool = False,
    form: str = "text",
) -> Exit:
    asked = session.ask(names, experimental)
    found, undecided = answers(asked, socs, dtypes, only_built)
    supported = report.supported_names(asked, found)
    if form == "json":
        problems = [*undecided, *(problem for each in asked for problem in each.problems)]
        emit(report.as_json(socs, asked, found, problems))
    else:
        emit(as_columns(supported))
    for answer in found:
        if answer.reason:
            say(answer.root.said(answer.reason))
    for root, operators, *_ in () if names else asked:
        warn(root.located(under_other_names(operators, socs, root.repository.table)))
    refused = {name for each in asked for name in each.by_name} - {row[0] for row in supported}
    return session.conclude_asked(asked, Exit.NO if refused else Exit.DONE, undecided)
