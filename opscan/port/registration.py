"""Registers the new SoC beside its model, with the same config."""

import re
from collections import Counter

from opscan.cpp.opdef import sdk
from opscan.definitions.operator import Operator
from opscan.definitions.signatures import signatures_of_all
from opscan.editing.cpp_calls import find_sites
from opscan.editing.cpp_outline import Outline
from opscan.editing.edits import Edit, Unsafe
from opscan.facts import Definition, Registration
from opscan.model import Repository
from opscan.parallel import Runner
from opscan.port.job import Job
from opscan.signature import Signatures, attributes_meant, meaning_of
from opscan.tree import Unreadable

_ARCH_CALL = re.compile(
    r"[\w:\s]* \b AddConfigByArch \s* \( \s* (?P<core>[^,]+) , [\w:\s]+ (?P<rest>[,)].*)",
    re.VERBOSE | re.DOTALL,
)
_FILE_SCOPE_CALL = re.compile(rf"\b{sdk.AT_FILE_SCOPE}\s*(?P<opening>\()[^,]+,\s*(?P<soc>\w+)")
_SEMICOLON = re.compile(r"[ \t]*;|")


def port_registration(job: Job) -> None:
    by_file: dict[str, list[Registration]] = {}
    for definition in job.operator.definitions:
        for registration in _deciding(definition, job.model):
            if registration.file != definition.file:
                raise _through_helper(job, registration)
            by_file.setdefault(registration.file, []).append(registration)
    for file, registrations in by_file.items():
        try:
            outline = Outline(job.draft.tree.text(file))
        except Unreadable as error:
            raise Unsafe(file, 1, f"the file {error}") from None
        job.draft.edit(file, [_repeated(job, outline, each) for each in registrations])
    _verify(job, next(iter(by_file.values()))[0])


def has_same_signature(job: Job) -> bool:
    """For an operator that registers both SoCs."""
    return all(
        meaning_of(definition.socs.get(job.soc)) == meaning_of(definition.socs.get(job.model))
        for definition in _signatures(job.repository, job.operator).definitions
    )


def _deciding(definition: Definition, soc: str) -> list[Registration]:
    """Of two calls under one condition, the later one wins."""
    own = (each for each in definition.registrations if each.soc == soc)
    return list({each.condition: each for each in own}.values())


def _through_helper(job: Job, registration: Registration) -> Unsafe:
    for step in registration.via[:1]:
        message = f"{job.model} is registered through the helper or macro {step.name}"
        return Unsafe(step.file, step.line, f"{message}; add {job.soc} by hand")
    message = f'this is not a statement of the form `{sdk.BY_NAME}("{job.model}", ...)`'
    if all(registration.file != each.file for each in job.operator.definitions):
        message = "the call is in a header, which other definitions may include"
    return Unsafe(registration.file, registration.line, f"{message}; add {job.soc} by hand")


def _repeated(job: Job, outline: Outline, registration: Registration) -> Edit:
    text, line = outline.text, registration.line
    for site in reversed(find_sites(outline)):
        if (site.soc, site.line) == (job.model, line):
            before, after = site.soc_end - len(job.model) - 1, site.soc_end - 1
            start, end, _ = site.chain.statement
            if len(site.chain.links) == 1:
                return _after(outline, start, end, text[start:before] + job.soc + text[after:end])
            start, end = site.link.start, site.link.end
            return _after(outline, start, end, text[start:before] + job.soc + text[after:end])
    for start, end, _ in outline.statements:
        call = _ARCH_CALL.fullmatch(outline.code, start, end) if registration.arch else None
        if call and outline.line(start) <= line <= outline.line(end - 1):
            core = call["core"].strip()
            receiver = f"({core})" if core.startswith("*") else core
            rest = text[call.start("rest") : end]
            return _after(outline, start, end, f'{receiver}.{sdk.BY_NAME}("{job.soc}"{rest}')
    for call in _FILE_SCOPE_CALL.finditer(outline.code):
        closing = outline.closing_bracket(call.start("opening"), len(text))
        if closing and (call["soc"], outline.line(call.start())) == (job.model, line):
            semicolon = _SEMICOLON.match(text, closing + 1)
            assert semicolon, "the pattern matches any text"
            start, end = call.start(), semicolon.end()
            twin = text[start : call.start("soc")] + job.soc + text[call.end("soc") : end]
            return _after(outline, start, end, twin)
    raise _through_helper(job, registration)


def _after(outline: Outline, start: int, end: int, code: str) -> Edit:
    """The new code gets a line of its own if the old code has one. A comment stays where it is."""
    indent = outline.text[outline.line_start(start) : start]
    line_end = (outline.text + "\n").index("\n", end)
    rest = outline.text[end:line_end].strip()
    if indent.strip() or (rest and not rest.startswith("//")) or rest.endswith("\\"):
        return Edit(end, end, code if code.startswith((".", "->")) else f" {code}")
    return Edit(line_end, line_end, f"\n{indent}{code}")


def _verify(job: Job, at: Registration) -> None:
    """The new SoC must get its model's signature, and all else in the directory must stay."""
    repository = job.repository
    edited = repository.on(job.draft.tree)
    directory = repository.inventory.directory_of(job.operator.path, in_skipped=True)
    assert directory, "every operator has a directory"
    before, after = (each.inventory.operators_in(directory) for each in (repository, edited))
    if [each.path for each in before] != [each.path for each in after]:
        raise Unsafe(at.file, at.line, "scanning the new text gave other operators")
    for old, new in zip(before, after, strict=True):
        expected = _registered(old)
        if old == job.operator:
            for definition in old.definitions:
                conditions = [each.condition for each in _deciding(definition, job.model)]
                expected.update((definition.type, job.soc, each) for each in conditions)
            ported = new
        if _registered(new) != expected or len(new.problems) > len(old.problems):
            message = f"with a copy of this call, {old.name} would get other SoCs than it should"
            raise Unsafe(at.file, at.line, message)
    _verify_signatures(job, _signatures(repository, job.operator), _signatures(edited, ported), at)


def _verify_signatures(job: Job, before: Signatures, after: Signatures, at: Registration) -> None:
    for old, new in zip(before.definitions, after.definitions, strict=True):
        models = {soc: soc for soc in old.socs} | {job.soc: job.model}
        for soc, model in models.items():
            expected = meaning_of(old.socs.get(model))
            is_same = expected is None or meaning_of(new.socs.get(soc)) == expected
            if not is_same or attributes_meant(old) != attributes_meant(new):
                message = f"with a copy of this call, {soc} would get another signature"
                raise Unsafe(at.file, at.line, message)
        for file, line, message in old.on(job.model).problems[:1]:
            job.note(file, line, f"the signatures were not fully compared: {message}")


def _signatures(repository: Repository, operator: Operator) -> Signatures:
    return signatures_of_all(repository.inventory, [operator], Runner())[0]


def _registered(operator: Operator) -> Counter[tuple[str, str, str | None]]:
    return Counter(
        (definition.type, registration.soc, registration.condition)
        for definition in operator.definitions
        for registration in definition.registrations
    )
