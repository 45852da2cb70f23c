"""Reads which files a command, a shell script or a Python script may run or read."""

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from opscan import shell
from opscan.tree.patterns import ANYTHING
from opscan.tree.suffixes import SCRIPTS

_VARIABLE = re.compile(r"\$\{[^{}]*\}|\$\([^()]*\)|`[^`]*`|\$[\w@*]+")
_ONLY_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_PLACEHOLDER = re.compile(r"\{\w*\}|%\w")
_PATH = re.compile(r"[\w.*/+-]+")
_IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^()]*\)|.*)", re.MULTILINE)
_SCRIPT_END = re.compile(r"\.(?:py|sh|bash)\b")
_LONGEST_PATH = 200
_PYTHON = re.compile(r"python[\d.]*")
_SHELLS = ("bash", "sh", "source", ".")
_PRINTING = ("echo", "printf", "print")
_STARTING = re.compile(r"run|call|check_call|check_output|Popen|system|popen|run_path|exec\w*")
_WHEEL_FILES = ("setup.py", "pyproject.toml")
_UNPARSED = "cannot be parsed"
_LINES_TO_RECOVER = 20
_IMPORTING = ("import_module", "__import__", "run_module")


class Mention(NamedTuple):
    path: str  # as written, with `**` for the text that is not known
    line: int
    doubt: str = ""  # why it expands to more than one name


def in_command(words: Sequence[str], line: int) -> Iterator[Mention]:
    """The words have `**` for unknown text. Any of them may be a file."""
    parts = [part for word in words for part in _PATH.findall(word)]
    suffix = None  # of the script that an interpreter is about to be given
    for index, part in enumerate(parts):
        name = posixpath.basename(part)
        if part.startswith("-"):
            suffix = None if part in ("-c", "-", "--version", "-V") else suffix
            continue
        if suffix and parts[index - 1] == "-m":
            yield from _modules(part, line)
            if part == "build":  # It makes a wheel of the project in the working directory.
                yield from (Mention(f"{ANYTHING}/{file}", line) for file in _WHEEL_FILES)
        elif "*" not in name:
            yield Mention(part, line)
        elif (suffix or index == 0) and name.endswith(SCRIPTS):
            yield Mention(part, line, "computes the name of a script")
        elif suffix and name.endswith("*"):
            yield Mention(part + suffix, line, "computes the name of a script")
        is_shell = name in _SHELLS and (name not in ("source", ".") or index == 0)
        is_python = _PYTHON.fullmatch(name)
        suffix = ".py" if is_python else ".sh" if is_shell else None
        # A variable in the first place often holds the path of Python.
        if index == 0 and part == ANYTHING and parts[1:2] and parts[1].endswith(SCRIPTS):
            suffix = ".py"


def in_script(file: str, text: str) -> list[Mention]:
    is_python = file.endswith(".py") or "python" in text.partition("\n")[0]
    return list(dict.fromkeys(_in_python(text) if is_python else _in_shell(text)))


def at_a_glance(text: str) -> Iterator[Mention]:
    """The scripts and modules that a script may name. This takes no parser, and takes comments."""
    for package, names in _IMPORT.findall(text):
        for name in re.findall(r"[\w.]+", names) or [""]:
            yield from _modules(f"{package}.{name}", 1, "./" if package.startswith(".") else "")
    for end in _SCRIPT_END.finditer(text):
        before = text[max(end.start() - _LONGEST_PATH, 0) : end.end()]
        word = _PATH.findall(_with_unknowns(before))[-1]
        if "*" not in posixpath.basename(word):
            yield Mention(word, 1)


def _in_shell(text: str) -> Iterator[Mention]:
    script = shell.parse(text)
    values: dict[str, list[str]] = {}
    for assignment in script.assignments:
        words = [word.text for word in assignment.words]
        values.setdefault(assignment.name, []).extend(words)
        yield from _in_value([_with_unknowns(word) for word in words], assignment.line)
    for command in script.commands:
        if command.words[0].text not in _PRINTING:
            words = [_with_unknowns(_value_of(word.text, values)) for word in command.words]
            yield from in_command(words, command.line)
    # The body of a loop may start any word of its list, so each counts as a command.
    for word in script.inputs:
        yield from in_command([_with_unknowns(word.text)], word.line)
    if script.errors:
        # The grammar refuses some valid lines. If it reads on after them, it has seen the rest.
        for number, line in enumerate(text.split("\n"), 1):
            if not line.lstrip().startswith(("#", *_PRINTING)):
                for mention in in_command([_with_unknowns(line)], number):
                    yield Mention(mention.path, script.errors[0], _UNPARSED)
        if not any(
            statement.line > script.errors[-1] + _LINES_TO_RECOVER
            for statement in script.statements
        ):
            yield from _any_beside(script.errors[0])


def _in_value(words: Sequence[str], line: int) -> Iterator[Mention]:
    """Text that is not run here may be run later."""
    return in_command([ANYTHING, "--", *words], line)


def _value_of(word: str, values: dict[str, list[str]]) -> str:
    """A variable that is only ever given scripts stands for the first. All are mentions anyway."""
    variable = _ONLY_VARIABLE.fullmatch(word)
    given = values.get(variable[1], []) if variable else []
    if given and all(value.endswith(SCRIPTS) for value in given):
        return max(given, key=lambda value: "$" in posixpath.basename(value))
    return word


def _with_unknowns(word: str) -> str:
    for _ in range(3):  # They may be nested.
        word = _VARIABLE.sub(ANYTHING, word)
    return word.replace('"', "")


def _in_python(text: str) -> Iterator[Mention]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(text.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        yield from _in_unparsed(text, getattr(error, "lineno", None) or 1)
        return
    waiting: list[ast.AST] = [tree]
    for node in waiting:
        match node:
            case ast.Expr(ast.Constant()) | ast.Call(ast.Name("print")):
                continue
            case ast.Import(names):
                for alias in names:
                    yield from _modules(alias.name, node.lineno)
            case ast.ImportFrom(module, names, level):
                start = "./" + "../" * (level - 1) if level else ""
                for alias in names:
                    yield from _modules(f"{module or ''}.{alias.name}", node.lineno, start)
            case ast.Constant(str(value)):
                yield from _in_value([_PLACEHOLDER.sub(ANYTHING, value)], node.lineno)
            case ast.Call(ast.Name(name) | ast.Attribute(_, name), [first, *_]):
                yield from _in_call(name, first, node.lineno)
        waiting += ast.iter_child_nodes(node)


def _in_call(function: str, argument: ast.expr, line: int) -> Iterator[Mention]:
    if function in _IMPORTING:
        name = _text_of(argument)
        if ANYTHING in name:
            yield Mention(name.replace(".", "/") + ".py", line, "computes the name of a module")
        else:
            yield from _modules(name, line)
    elif _STARTING.fullmatch(function):
        words = argument.elts if isinstance(argument, ast.List | ast.Tuple) else [argument]
        yield from in_command([_text_of(word) for word in words], line)


def _text_of(node: ast.expr, depth: int = 0) -> str:
    parts: Sequence[ast.expr]
    match node:
        case _ if depth > 20:
            return ANYTHING
        case ast.Constant(str(value)):
            return _PLACEHOLDER.sub(ANYTHING, value)
        case ast.Attribute(_, "executable"):
            return "python"
        case ast.Call(ast.Attribute(ast.Attribute(_, "path"), "join"), parts):
            return "/".join(_text_of(part, depth + 1) for part in parts)
        case ast.Call(ast.Attribute(text, "format")) | ast.BinOp(text, ast.Mod()):
            parts = [text]
        case ast.BinOp(left, ast.Add(), right):
            parts = [left, right]
        case ast.JoinedStr(values):
            parts = values
        case _:
            return ANYTHING
    return "".join(_text_of(part, depth + 1) for part in parts)


def _modules(dotted: str, line: int, start: str = "") -> Iterator[Mention]:
    """An import runs each package on the way."""
    names = [name for name in dotted.split(".") if name]
    if not start and names[:1] and names[0] in sys.stdlib_module_names:
        start = "./"  # Only a file beside the script can hide a standard module.
    for length in range(1, len(names) + 1):
        path = start + "/".join(names[:length])
        yield Mention(f"{path}.py", line)
        yield Mention(f"{path}/__init__.py", line)


def _in_unparsed(text: str, line: int) -> Iterator[Mention]:
    """Any word may be a file or a module, and any script beside it may be meant."""
    for word in dict.fromkeys(_PATH.findall(text)):
        if "*" not in word:
            yield Mention(word, line, _UNPARSED)
            yield from (module._replace(doubt=_UNPARSED) for module in _modules(word, line))
    yield from _any_beside(line)


def _any_beside(line: int) -> list[Mention]:
    return [Mention(f"./*{suffix}", line, _UNPARSED) for suffix in SCRIPTS]
