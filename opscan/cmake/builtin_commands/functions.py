"""function(), macro() and their calls, block(), return() and cmake_parse_arguments()."""

from collections.abc import Sequence
from functools import partial

from opscan.cmake.blocks import Block, Definition
from opscan.cmake.builtin_commands import unfollowed
from opscan.cmake.builtin_commands.call import Call, Handlers
from opscan.cmake.machine import Machine
from opscan.cmake.scope import Scope, Variables
from opscan.cmake.values import (
    Opaque,
    Value,
    Word,
    detached,
    joined,
    patterns_of,
    text_of,
    texts_of,
    without_empty,
)

_ALWAYS_RUN = 16  # commands; a larger definition may be stepped over
_NUMBERED_ARGUMENTS = 10  # ARGV0 and so on, where it is not known how many there are


def _define(machine: Machine, block: Block) -> None:
    head, body = block.branches[0]
    names = Call(machine, head, machine.operands(head)).texts()
    if not names:
        return  # a call of it is then that of an unknown command
    name = names[0].lower()
    frame = machine.frame
    is_macro = head.name == "macro"
    definition = Definition(
        name, frame.file, head.line, tuple(names[1:]), is_macro, body, frame.substitutions
    )
    earlier = [] if machine.is_certain else machine.definitions.get(name, [])
    machine.definitions[name] = [*(other for other in earlier if other != definition), definition]


def call_defined(call: Call) -> None:
    machine = call.machine
    if call.name in machine.frame.active and not machine.is_certain:
        unfollowed.give_up(call, f"opscan cannot tell how often {call.name}() calls itself")
        return
    paths = [
        partial(_run_or_step_over, call, definition)
        for definition in machine.definitions[call.name]
    ]
    machine.fork(paths, call.command)


def _run_or_step_over(call: Call, definition: Definition) -> None:
    """Most of a build's own functions only make targets, and they are slow to run."""
    machine = call.machine
    shortcut = machine.shortcut
    if shortcut is not None and shortcut.applies_to(definition):
        outline = shortcut.outlines.of(definition, machine.definitions)
        if outline.size > _ALWAYS_RUN and outline.commands.isdisjoint(shortcut.unless_it_calls):
            unfollowed.step_over_outlined(call, outline)
            return
    _run_definition(call, definition)


def _run_definition(call: Call, definition: Definition) -> None:
    machine = call.machine
    arguments = _bound_arguments(call, definition.parameters)
    frame = machine.frame._replace(
        file=definition.file,
        substitutions=definition.substitutions,
        active=(*machine.frame.active, definition.name),
        is_in_loop=False,
    )
    if definition.is_macro:
        # A macro has no scope, and its return() is its caller's.
        # Its arguments are put into its text.
        substitutions = {name: _as_macro_text(call, value) for name, value in arguments.items()}
        machine.run(
            definition.statements,
            frame._replace(substitutions=substitutions | {**definition.substitutions}),
        )
        return
    caller = machine.scope
    machine.scope = caller.child()
    for name, value in arguments.items():
        machine.scope.set(name, value)
    with machine.catching(call.command, "return", "break", "continue"):
        machine.run(definition.statements, frame)
    machine.scope = caller.after_child(machine.scope)


def _bound_arguments(call: Call, parameters: Sequence[str]) -> Variables:
    values = [detached(value) for value in call.values]
    placed = next(
        (index for index, operand in enumerate(call.operands) if not operand.is_one_argument),
        len(values),
    )
    bound: Variables = {f"ARGV{index}": value for index, value in enumerate(values[:placed])}
    bound |= dict(zip(parameters, values[:placed], strict=False))
    bound["ARGV"] = _defined(call, joined(values))
    bound["ARGN"] = _defined(call, joined(values[len(parameters) :]))
    bound["ARGC"] = call.value(str(len(values)))
    unplaced = joined(values[placed:])
    if isinstance(unplaced, Opaque):
        # From here on, it is not known which argument has which position.
        anywhere = unplaced._replace(assumed=None, is_list=True)
        numbered = [f"ARGV{index}" for index in range(placed, len(values) + _NUMBERED_ARGUMENTS)]
        bound |= dict.fromkeys([*parameters[placed:], *numbered], anywhere)
        bound["ARGC"] = Opaque(unplaced.file, unplaced.line, unplaced.reason)
        if placed < len(parameters):
            bound["ARGN"] = anywhere
    return bound


def _defined(call: Call, value: Value) -> Value:
    return value or call.value("")


def _as_macro_text(call: Call, value: Value) -> Value:
    if any("\\" in pattern or "${" in pattern for pattern in patterns_of(value)):
        return call.machine.unknown(
            call.line, f"CMake expands this argument of {call.name}() a second time"
        )
    return value


def _block(machine: Machine, block: Block) -> None:
    head, body = block.branches[0]
    call = Call(machine, head, machine.operands(head))
    texts = call.texts()
    if texts is None:
        unfollowed.give_up(call, "the arguments of this block() are computed")
        return
    if "SCOPE_FOR" in texts and "VARIABLES" not in texts:
        machine.run(body, machine.frame)
        return
    propagated = texts[texts.index("PROPAGATE") + 1 :] if "PROPAGATE" in texts else []
    outer = machine.scope

    def finish(inner: Scope) -> Scope:
        after = outer.after_child(inner)
        for name in propagated:
            value = inner.normal(name)
            after.set(name, machine.never_set(name, head.line) if value is None else value)
        return after

    machine.scope = outer.child()
    with machine.finishing(finish):
        machine.run(body, machine.frame)


def _return(call: Call) -> None:
    if call.operands:
        unfollowed.give_up(call, "opscan does not follow return(PROPAGATE)")
    call.machine.leave("return")


def _parse_arguments(call: Call) -> None:
    is_from_argv = call.text(0) == "PARSE_ARGV"
    start = 2 if is_from_argv else 0
    head = call.texts(start, start + 4)
    if head is None or len(head) < 4:
        cause = call.computed("a keyword's variable")
        call.machine.scope.invalidate(f"{call.text(start) or '*'}_*", cause)
        return
    prefix, *keyword_lists = head
    options, singles, multiples = (list(filter(None, text.split(";"))) for text in keyword_lists)
    arguments = _function_arguments(call) if is_from_argv else joined(call.values[4:])
    results: Variables
    if isinstance(arguments, Opaque):
        anywhere = arguments._replace(assumed=None, is_list=True)
        results = dict.fromkeys([*singles, *multiples, "UNPARSED_ARGUMENTS"], anywhere)
        results |= dict.fromkeys([*options, "KEYWORDS_MISSING_VALUES"], call.computed())
    else:
        results = _by_keyword(call, without_empty(arguments), options, singles, multiples)
    for keyword, value in results.items():
        call.machine.scope.set(f"{prefix}_{keyword}", value)


def _function_arguments(call: Call) -> Value:
    """The arguments that PARSE_ARGV reads, if none of them is empty or a list."""
    everything = call.read("ARGV")
    skipped = call.text(1) or ""
    if isinstance(everything, Opaque):
        return everything
    is_plain = text_of(call.read("ARGC")) == str(len(everything)) and all(texts_of(everything))
    if is_plain and skipped.isdecimal() and len(skipped) < 10:
        return everything[int(skipped) :]
    return call.computed()


def _by_keyword(
    call: Call,
    words: Sequence[Word],
    options: Sequence[str],
    singles: Sequence[str],
    multiples: Sequence[str],
) -> Variables:
    lists: dict[str, list[Word]] = {
        keyword: [] for keyword in (*singles, *multiples, "UNPARSED_ARGUMENTS")
    }
    flags = dict.fromkeys(options, "FALSE")
    current = "UNPARSED_ARGUMENTS"
    for word in words:
        if word.text in flags:
            flags[word.text] = "TRUE"
            current = "UNPARSED_ARGUMENTS"
        elif word.text in singles or word.text in multiples:
            current = word.text
        elif current in singles:
            lists[current] = [word]
            current = "UNPARSED_ARGUMENTS"
        else:
            lists[current].append(word)
    results: Variables = {keyword: tuple(found) for keyword, found in lists.items()}
    keywords = [word for word in words if word.text in singles or word.text in multiples]
    missing = tuple(word for word in keywords if not lists[word.text])
    # Versions of CMake differ in the order, and in how they count a keyword that is repeated.
    is_plain = len(missing) < 2 and len(set(texts_of(keywords))) == len(keywords)
    results["KEYWORDS_MISSING_VALUES"] = missing if is_plain else call.computed()
    return results | {keyword: call.value(flag) for keyword, flag in flags.items()}


BLOCKS = {"function": _define, "macro": _define, "block": _block}
COMMANDS: Handlers = {"return": _return, "cmake_parse_arguments": _parse_arguments}
