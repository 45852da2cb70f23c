"""Edits an operator's CMake until a run of the build treats the new SoC like its model."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache

from opscan.builds.soc_lists import list_without
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit, Unsafe
from opscan.port.job import Job
from opscan.port.mentions import is_named_in_cmake
from opscan.port.proposals import Proposal, proposals
from opscan.port.treatment import Fact, Part, Treatment, with_any_options, with_default_options
from opscan.tree import Tree

_Run = Callable[[Job, str, Tree], Treatment]

_ESSENTIAL = (Part.PROBLEMS, Part.TILING, Part.SOURCES, Part.KERNEL)


def port_cmake(job: Job) -> None:
    """Raise Unsafe if the SoC would still lack a source or a setting of the kernel."""
    _port(job, tuple(Part))


def port_kernel_cmake(job: Job) -> None:
    """Like `port_cmake`, for a SoC that has its tiling. It is quick if there is nothing to edit."""
    if is_named_in_cmake(job.repository.layout, job.draft.tree, job.operator.directory, job.model):
        _port(job, (Part.SOURCES, Part.KERNEL, Part.COMMANDS))


def _port(job: Job, parts: Collection[Part]) -> None:
    wanted = with_default_options(job, job.model, job.draft.tree)
    for fact, place in wanted.places.items():
        if fact.part is Part.PROBLEMS:
            raise Unsafe(*place, f"an edit cannot be verified: {fact.text}")
    offered = _offered(job, wanted, parts)
    lacking = _settle(job, with_default_options, wanted, offered, parts)
    for part in _ESSENTIAL:
        for fact, place in lacking.items():
            if fact.part is part:
                raise _unlisted(job, fact) or Unsafe(*place, _lack(job, fact))

    if not _are_all_reached(wanted, offered):
        wanted = with_any_options(job, job.model, job.draft.tree)
        lacking |= _settle(job, with_any_options, wanted, _offered(job, wanted, parts), parts)
    for fact, place in lacking.items():
        job.note(*place, _lack(job, fact))


def _unlisted(job: Job, fact: Fact) -> Unsafe | None:
    """A build may stop at a SoC that it does not list, and then the operator is not at fault."""
    place = list_without(job.build.socs, job.build.runs, job.soc, job.model)
    if place is None or fact.part is Part.KERNEL:
        return None
    message = f"the build does not list {job.soc}, so no edit can be verified; add it here first"
    return Unsafe(*place, message)


def _lack(job: Job, fact: Fact) -> str:
    if fact.part is Part.PROBLEMS:
        return f"for {job.soc}: {fact.text}"
    return (
        f"the build takes {fact.text} for {job.model} and not for {job.soc}, "
        "and opscan finds no edit of the operator's own CMake that changes this"
    )


def _offered(job: Job, model: Treatment, parts: Collection[Part]) -> list[Proposal]:
    found = proposals(job, model.reading)
    return [each for each in found if Part.TILING in parts or not each.is_key]


def _are_all_reached(model: Treatment, offered: Sequence[Proposal]) -> bool:
    """Whether this run tests each condition, and gives each word to some command."""
    calls = [call for call in model.reading.own_calls if call.name != "set"]
    tested = {(call.file, call.line) for call in calls if call.name == "compare"}
    given = {(word.file, word.start) for call in calls for word in call.arguments}
    return all(
        (each.file, each.line) in tested if each.start is None else (each.file, each.start) in given
        for each in offered
    )


def _settle(
    job: Job, run: _Run, wanted: Treatment, offered: Sequence[Proposal], parts: Collection[Part]
) -> dict[Fact, tuple[str, int]]:
    """Take all proposals, and drop each that does not help. Return what the SoC still lacks."""

    @cache
    def given(chosen: tuple[Proposal, ...]) -> dict[Fact, tuple[str, int]]:
        return run(job, job.soc, _edited(job, chosen).tree).places

    if given(()).keys() == wanted.places.keys():
        return {}
    chosen = tuple(offered)
    compared = {*parts, Part.PROBLEMS}
    # What the SoC keeps in spite of all proposals was meant for it, such as a kernel of its own.
    for fact, place in given(()).items():
        is_own = fact not in wanted.places and fact in given(chosen)
        if is_own and fact.part in compared - {Part.PROBLEMS}:
            compared.remove(fact.part)
            if fact.part is not Part.COMMANDS:
                job.note(*place, f"{job.soc} keeps {fact.part.value} of its own: {fact.text}")
    if Part.KERNEL not in compared:
        compared.discard(Part.COMMANDS)

    def differences(chosen: tuple[Proposal, ...]) -> set[Fact]:
        differing = given(chosen).keys() ^ wanted.places.keys()
        return {fact for fact in differing if fact.part in compared}

    for proposal in reversed(offered):
        fewer = tuple(other for other in chosen if other != proposal)
        if len(differences(fewer)) <= len(differences(chosen)):
            chosen = fewer
    if chosen:
        edited = _edited(job, chosen)
        _check_other_socs(job, run, wanted, edited.tree, chosen[0])
        job.draft.take(edited.rewrites)
        if job.operator.is_flat:
            message = f"this edit also counts for the directory's other operators on {job.soc}"
            job.note(chosen[0].file, chosen[0].line, message)
    remaining = differences(chosen)
    lacking = {fact: place for fact, place in wanted.places.items() if fact in remaining}
    for fact, place in given(chosen).items():
        if fact.part is Part.PROBLEMS:
            lacking[fact] = place
    return lacking


def _edited(job: Job, chosen: Iterable[Proposal]) -> Draft:
    by_file: dict[str, list[Edit]] = {}
    for proposal in chosen:
        for file, edit in proposal.edits:
            by_file.setdefault(file, []).append(edit)
    draft = Draft(job.draft.tree)
    for file, edits in by_file.items():
        draft.edit(file, edits)
    return draft


def _check_other_socs(job: Job, run: _Run, model: Treatment, edited: Tree, at: Proposal) -> None:
    for soc in sorted(job.operator.socs - {job.soc}):
        before = model if soc == job.model else run(job, soc, job.draft.tree)
        if run(job, soc, edited).places.keys() != before.places.keys():
            raise Unsafe(at.file, at.line, f"an edit here would change the build for {soc} too")
