"""Plans the port of operators. Each step asks the edited tree what is still lacking."""

from collections.abc import Sequence
from typing import NamedTuple

from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.editing.edits import Remark, Rewrite, Unsafe
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.port.cmake import port_cmake
from opscan.port.files import port_binary_config, port_readme
from opscan.port.job import Job
from opscan.port.kernel_options import port_kernel_options
from opscan.port.mentions import note_code
from opscan.port.registration import has_same_signature, port_registration
from opscan.port.rivals import Rivals


class Outcome(NamedTuple):
    operator: str
    rewrites: tuple[Rewrite, ...] = ()
    given: tuple[str, ...] = ()  # the steps that have edited something
    notes: tuple[Remark, ...] = ()  # what is left for a person
    refusal: Remark | None = None  # why the operator is left alone

    def given_up(self, reason: Remark) -> "Outcome":
        return Outcome(self.operator, refusal=reason)


def plan(
    repository: Repository, operators: Sequence[Operator], soc: str, model: str
) -> list[Outcome]:
    lists = MarkedLists(repository)
    rivals = Rivals(repository)

    def plan_one(operator: Operator) -> Outcome:
        name = f"{operator.path} ({operator.name})" if operator.is_flat else operator.path
        job = Job(repository, operator, soc, model, Draft(repository.tree), [])
        try:
            given = _port(job, rivals)
        except Unsafe as unsafe:
            return Outcome(name, refusal=unsafe.remark)
        marked = lists.leaving_out(operator, soc)
        if marked and not lists.leaving_out(operator, model):
            job.note(marked.file, marked.line, f"no marked list for {soc} names this operator")
        return Outcome(name, job.draft.rewrites, given, tuple(dict.fromkeys(job.notes)))

    repository.builds.expect(operator.directory for operator in operators)
    return repository.runner.map(plan_one, operators, "Planning")


def _port(job: Job, rivals: Rivals) -> tuple[str, ...]:
    operator, table = job.operator, job.repository.table
    for problem in operator.problems:
        raise Unsafe(*problem)
    _require_model(job)
    # The build may look for the binary config, so that comes before the CMake.
    steps = {
        "binary config": port_binary_config,
        "CMake": port_cmake,
        "compile options": port_kernel_options,
        "README": port_readme,
    }
    own = [each for each in operator.registrations if each.soc == job.soc]
    if operator.definitions and not own:
        for type_name in sorted(operator.types):
            rivals.check_gain(operator, type_name, [job.soc])
        steps = {"registration": port_registration, **steps}
    elif own and not has_same_signature(job):
        job.note(own[-1].file, own[-1].line, f"{job.soc} keeps a config of its own")
        if table.arch_of(job.soc) != table.arch_of(job.model):
            return ()
        del steps["binary config"]
    given = []
    for name, step in steps.items():
        before = job.draft.rewrites
        step(job)
        if job.draft.rewrites != before:
            given.append(name)
    if given:
        note_code(job)
    return tuple(given)


def _require_model(job: Job) -> None:
    operator = job.operator
    place = next(((each.file, each.line) for each in operator.definitions), (operator.path, 1))
    if job.model not in operator.socs:
        has = ", ".join(sorted(operator.socs)) or "no SoC"
        raise Unsafe(*place, f"it lacks the model {job.model}; it has {has}")
    if operator.declared_socs:
        raise Unsafe(*place, "its SoCs come from declared-socs in opscan.toml; edit that")
