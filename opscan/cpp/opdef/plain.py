"""The quick reader. It reads the plain shape that nearly all definitions have, without a parser.

A plain file has one class that derives from OpDef, followed by its OP_ADD. The constructor, and any
method without parameters that it calls, runs straight through and names each SoC and arch
literally. No other code in the unit has the means to register. The reader accounts for every
statement of the file. At anything else it declines, and the evaluator takes over.
"""

import re
from typing import NamedTuple

from opscan import limits
from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.found import Found
from opscan.cpp.opdef.recorder import HelperCall, Recorder, Rows
from opscan.cpp.preprocess.unit import Unit
from opscan.cpp.text.brackets import marks
from opscan.cpp.text.literals import LITERAL, MACRO_STYLE, POSSESSIVE


def _grammar(*alternatives: str) -> re.Pattern[str]:
    """Compile alternatives. A blank stands for optional white space, and `~` for required."""
    pattern = "|".join(alternatives).replace(" ", rf"\s*{POSSESSIVE}").replace("~", r"\s+")
    return re.compile(rf"\s*{POSSESSIVE}(?:{pattern})", re.ASCII)


_CORE = rf"(?:this -> )?{sdk.CORE_ACCESSOR} \( \)"
_CONFIG_ARGUMENT = r"(?:, \w+ )?"

# What may stand outside the class.
_DECLARATION = _grammar(
    r"(?P<opens>namespace(?:~[\w:]+)? \{)",
    r"(?P<closes>\})",
    r";",
    r"using~namespace~[\w:]+ ;",
    rf"class~(?P<type>\w+) : public~(?:ops::)?{sdk.DEFINITION_BASE} \{{",
)
# What may stand in the class.
_MEMBER = _grammar(
    r"(?:public|protected|private) :",
    r";",
    # explicit Abs(const char* name) : OpDef(name) {
    r"(?:explicit~)?(?P<constructor>\w+) \( const~char \* (?:const~)?(?P<name>\w+) \) "
    rf": {sdk.DEFINITION_BASE} \( (?P=name) \) \{{",
    # void AddConfigs() {
    r"void~(?P<method>\w+) \( \) \{",
    # }; OP_ADD(Abs);
    rf"\}} ; (?P<op_add>{sdk.OP_ADD} \( (?P<added>\w+) (?:, [\w:]+ )?\))(?= (?:[;}}]|\Z))",
)
# What may stand in the constructor, or in a method that it calls.
_STATEMENT = _grammar(
    r"(?P<end>\})",
    r";",
    rf"{sdk.CONFIG_CLASS}~\w+ ;",
    rf"(?P<core>{_CORE})",
    # What `prune` leaves of a loop that only describes inputs: for (auto name : names) { }
    r"for \( (?:const~)?(?:auto|char)[\s*&]+[a-z]\w* : (?!this\b)[a-z]\w* \) \{ \}",
    r"(?P<statement>(?:this -> )?(?P<call>\w+) \( \)) ;",
    # opbase::ArchConfigHelper::AddConfigByArch(this->AICore(), Ops::Base::DAV_3510, config);
    rf"(?:opbase::)?{sdk.ARCH_HELPER}::(?P<by_arch>{sdk.BY_ARCH}) \( {_CORE} , "
    rf"(?:Ops::Base::|{sdk.ARCH_TYPE}::)?(?P<arch>{sdk.ARCH_CONSTANT.pattern}) "
    rf"{_CONFIG_ARGUMENT}\) ;",
)
# What may follow `this->AICore()`.
_CHAINED_CALL = _grammar(
    r"(?P<end>;)",
    rf'\. (?P<by_name>{sdk.BY_NAME}) \( "(?P<soc>\w+)" {_CONFIG_ARGUMENT}\)',
    r"\. Set\w+ \( (?:[\w:]+ )?\)",
)

# All other code is stepped over. It must hold none of these.
_TELLING_WORDS = (*sdk.REGISTERING_WORDS, sdk.DEFINITION_BASE, sdk.CORE_CLASS, "DAV_")
# The definition itself, or its AICore() for anything but a getter.
_USE_OF_DEFINITION = re.compile(
    rf"this\b(?!\s*->)|{sdk.CORE_ACCESSOR}\b(?!\(\)\.Get\w+\(\))", re.ASCII
)
# A macro that the unit does not define is either called, or stands where a statement begins.
_MACRO = rf"(?:{MACRO_STYLE.pattern})\b"
_CALLED_MACRO = re.compile(rf"\b{_MACRO}\s*\(", re.ASCII)
_MAY_CALL_MACRO = re.compile(r"\((?<=[^a-z]\()|__")  # This search is much quicker.
_MACRO_STATEMENT = re.compile(
    rf"(?:;|\)|\{{|\}}|else\s)\s*{POSSESSIVE}{_MACRO}\s*(?:[;{{\w]|\Z)", re.ASCII
)
_CONTROL_FLOW = re.compile(
    r"\b(?:if|else|for|while|do|switch|try|return|break|continue|goto|throw|abort|_?exit|terminate)\b"
)
_STARTS_WITH_WORD = _grammar(r"[A-Za-z_]")
_TYPE_AND_NAME = _grammar(r"\w[\w:]*[\s<*&][\w\s:<>,*&]*\w (?:\[\w*\] )?[;=({]")
_PROTOTYPE = re.compile(r"[^={(]*\([^{]*;")  # a method that is defined elsewhere can do anything

_LONGEST_CODE = 64 * 1024
_DEEPEST_NESTING = limits.NESTING // 8  # well short of where the evaluator would report it


class _Call(NamedTuple):
    kind: str  # "soc" or "arch" for a registration, "core" for any use of AICore(), or "method"
    name: str
    rows: Rows


_USE_OF_CORE = _Call("core", "", Rows(0, 0))


class _NotPlain(Exception):
    pass


def read_plain(unit: Unit, pruned: str) -> Found | None:
    """Return what a plain unit registers, or None if the unit is not plain."""
    if unit.is_conditional or unit.missing_headers or len(pruned) > _LONGEST_CODE:
        return None
    try:
        return _Reader(unit, pruned).read()
    except _NotPlain:
        return None


def _expect(holds: object) -> None:
    if not holds:
        raise _NotPlain


def _expect_inert(code: str) -> None:
    _expect(not any(word in code for word in _TELLING_WORDS))
    if _USE_OF_DEFINITION.search(code):
        # Literals are left out, since a message may say "this".
        _expect(not _USE_OF_DEFINITION.search(re.sub(LITERAL, '""', code)))
    _expect(not _MACRO_STATEMENT.search(f";{code}"))
    _expect(not (_MAY_CALL_MACRO.search(code) and _CALLED_MACRO.search(code)))


class _Reader:
    def __init__(self, unit: Unit, code: str) -> None:
        self._unit = unit
        self._code = code.rstrip()
        self._position = 0
        self._recorder = Recorder(unit)
        self._types: dict[tuple[str, bool], tuple[str, int]] = {}
        self._uses_ai_core = False

    def read(self) -> Found:
        _expect(self._code.count(sdk.OP_ADD) == 1 and sdk.AT_FILE_SCOPE not in self._code)
        open_namespaces = 0
        while self._position < len(self._code):
            declaration = self._take(_DECLARATION)
            if declaration is None:
                self._step_over(until=";}")
            elif declaration["type"]:
                self._read_class(declaration["type"])
            elif declaration["opens"]:
                open_namespaces += 1
            elif declaration["closes"]:
                open_namespaces -= 1
            _expect(0 <= open_namespaces < _DEEPEST_NESTING)
        _expect(self._types and not open_namespaces)
        ai_core_users = frozenset([self._recorder.type] if self._uses_ai_core else [])
        return Found(
            self._types, self._recorder.calls, {}, self._unit.headers, ai_core_users=ai_core_users
        )

    def _read_class(self, name: str) -> None:
        constructors: list[tuple[str, list[_Call]]] = []
        methods: dict[str, list[_Call]] = {}
        while (member := self._take(_MEMBER)) is None or not member["op_add"]:
            if member is None:
                self._step_over_member()
            elif member["constructor"]:
                constructors.append((member["constructor"], self._read_body()))
            elif member["method"]:
                try:
                    methods[member["method"]] = self._read_body()
                except _NotPlain:
                    self._position = member.start()
                    self._step_over_member()
        _expect(len(constructors) == 1 and constructors[0][0] == member["added"] == name)
        self._types[name, True] = self._unit.place(self._row_of(member.start("op_add")))
        self._recorder.type = name
        self._run(constructors[0][1], methods)

    def _step_over_member(self) -> None:
        code = self._step_over(until=";}")
        _expect(_TYPE_AND_NAME.match(code) and not _PROTOTYPE.match(code))

    def _read_body(self) -> list[_Call]:
        calls: list[_Call] = []
        while (statement := self._take(_STATEMENT)) is None or not statement["end"]:
            if statement is None:
                _expect(not _CONTROL_FLOW.search(self._step_over(until=";")))
            elif statement["core"]:
                self._read_chain(calls)
            elif statement["by_arch"]:
                calls.append(
                    self._call("arch", statement["arch"].lower(), statement.start("by_arch"))
                )
            elif statement["call"]:
                _expect_inert(statement[0])
                _expect(not _CONTROL_FLOW.search(statement[0]))
                calls.append(self._call("method", statement["call"], statement.start("statement")))
        return calls

    def _read_chain(self, calls: list[_Call]) -> None:
        calls.append(_USE_OF_CORE)
        while link := self._take(_CHAINED_CALL):
            if link["end"]:
                return
            if link["by_name"]:
                calls.append(self._call("soc", link["soc"], link.start("by_name")))
            else:
                _expect_inert(link[0])
        raise _NotPlain

    def _run(self, constructor: list[_Call], methods: dict[str, list[_Call]]) -> None:
        """Record the registrations in the order in which they run."""
        for name, calls in methods.items():
            if calls:
                # Its name must stand only in its definition
                # and in the constructor's own calls of it.
                call_count = sum(
                    call.kind == "method" and call.name == name for call in constructor
                )
                _expect(call_count and self._code.count(name) == call_count + 1)
        for call in constructor:
            if call.kind == "method":
                for inner_call in methods.get(call.name, ()):
                    self._record(inner_call, [HelperCall(call.name, call.rows)])
            else:
                self._record(call, [])

    def _record(self, call: _Call, helpers: list[HelperCall]) -> None:
        self._uses_ai_core |= call.kind != "method"
        if call.kind in ("soc", "arch"):
            self._recorder.decided(call.rows, (), call.kind, call.name, helpers)

    def _take(self, grammar: re.Pattern[str]) -> re.Match[str] | None:
        if match := grammar.match(self._code, self._position):
            self._position = match.end()
        return match

    def _step_over(self, until: str) -> str:
        """Pass one declaration or statement, and return it.

        It ends at one of these marks outside brackets.
        """
        _expect(_STARTS_WITH_WORD.match(self._code, self._position))
        for mark in marks(self._code, self._position):
            if mark.is_stray or mark.depth >= _DEEPEST_NESTING:
                break
            # After the body of a lambda, its call may follow.
            if (
                mark.depth == 0
                and mark.symbol in until
                and not self._code.startswith("}(", mark.position)
            ):
                code = self._code[self._position : mark.end]
                _expect_inert(code)
                self._position = mark.end
                return code
        raise _NotPlain

    def _call(self, kind: str, name: str, start: int) -> _Call:
        """Return the call that begins at `start` and has just been read."""
        end = self._code.rindex(")", start, self._position)
        first_row = self._row_of(start)
        return _Call(kind, name, Rows(first_row, first_row + self._code.count("\n", start, end)))

    def _row_of(self, position: int) -> int:
        return self._code.count("\n", 0, position)
