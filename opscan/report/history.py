"""The output of `opscan history`."""

from collections.abc import Sequence

from opscan.lookup.history import Revision
from opscan.report import plain


def as_text(revisions: Sequence[Revision]) -> str:
    width = max(len(revision.rev) for revision in revisions)
    lines = []
    last_reason = None
    for revision in revisions:
        answer = _answer(revision)
        if revision.is_supported is False and revision.remark:
            if revision.remark == last_reason:
                answer = "no   for the same reason"
            last_reason = revision.remark
        lines.append(f"{revision.rev:{width}}  {answer}".rstrip())
    return "".join(plain.printable(line) + "\n" for line in lines)


def _answer(revision: Revision) -> str:
    if revision.is_present is False:
        return "absent"
    if revision.is_supported is not None:
        return f"{'yes' if revision.is_supported else 'no':3}  {revision.remark}"
    if revision.problems:
        known = f"  it has at least {', '.join(revision.socs)}" if revision.socs else ""
        return f"undecided{known}"
    return ", ".join(revision.socs) or "present, without any SoC"


def as_json(revisions: Sequence[Revision]) -> str:
    return plain.as_json(
        revisions=[
            {
                "rev": revision.rev,
                "present": revision.is_present,
                "socs": revision.socs,
                "supported": revision.is_supported,
                "paths": revision.paths,
                "remark": revision.remark or None,
            }
            for revision in revisions
        ],
        problems=[problem._asdict() for each in revisions for problem in each.problems],
    )
