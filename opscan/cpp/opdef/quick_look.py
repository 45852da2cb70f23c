"""Tells cheaply whether a source that is most likely something else may hold a definition."""

import re
from typing import NamedTuple

from opscan.cpp.opdef import sdk
from opscan.cpp.opdef.sdk_headers import is_for_other_work
from opscan.cpp.preprocess.headers import Headers, Lookup, holds_declarations
from opscan.cpp.text.includes import Include, mentioned_includes
from opscan.cpp.text.lexer import BrokenSource, lex
from opscan.cpp.text.literals import POSSESSIVE
from opscan.tree import Unreadable, source_text

# A NUL byte shows that the file is not plain text, which the scan will report.
_SIGNS_OF_DEFINITION = (b"\0", *(word.encode() for word in (*sdk.FILE_SCOPE_MACROS, sdk.BY_NAME)))
_SIDE_FILE_WORDS = ("tiling", "infer", "aclnn")
_MACRO_STATEMENT = rf"[\n{{;][ \t]*{POSSESSIVE}([A-Z][A-Z\d_]{{2,}})[ \t]*[(;\r\n]".encode()


class Look(NamedTuple):
    may_define: bool
    names: tuple[str, ...]  # of the headers that were looked up


class _Glance(NamedTuple):
    """What one file shows by itself."""

    has_sign: bool
    includes: tuple[Include, ...] = ()


class QuickLook:
    def __init__(self, headers: Headers) -> None:
        self._headers = headers
        self._glances: dict[str, _Glance] = {}
        self._lookups: dict[tuple[str, bool], list[tuple[Include, Lookup]]] = {}

    def look(self, path: str) -> Look:
        """Search a file and its headers for the words that a definition needs."""
        try:
            content = self._headers.tree.read(path)
        except Unreadable:
            return Look(self._headers.tree.exists(path), ())
        self._glances[path] = _glance(content)
        look, is_complete = self._follow_includes(path, is_thorough=False)
        if look.may_define or is_complete or not self._headers.search.is_host_code(path):
            return look

        # Listing the whole tree takes longer than all the rest of a scan.
        # Most host code is tiling or shapes, so such a file has to show a reason for it.
        may_hide_definition = _may_hide_definition(content, self._glances[path])
        if not may_hide_definition and self._is_side_file(path):
            return look
        look, is_complete = self._follow_includes(path, is_thorough=True)
        if may_hide_definition and not is_complete:
            return look._replace(may_define=True)
        return look

    def _follow_includes(self, path: str, is_thorough: bool) -> tuple[Look, bool]:
        """Also return whether every header was found, and no wider search could find another."""
        seen = {path}
        names: dict[str, None] = {}
        waiting = [path]
        may_define, is_complete = False, True
        while waiting and not may_define:
            file = waiting.pop()
            glance = self._glance_at(file)
            may_define = glance.has_sign
            for include, lookup in self._lookups_in(file, is_thorough):
                names[include.name] = None
                is_complete = is_complete and lookup.is_settled
                for header in lookup.trusted + lookup.doubtful:
                    if header not in seen:
                        seen.add(header)
                        waiting.append(header)
        return Look(may_define, tuple(names)), is_complete

    def _lookups_in(self, file: str, is_thorough: bool) -> list[tuple[Include, Lookup]]:
        if (file, is_thorough) not in self._lookups:
            self._lookups[file, is_thorough] = [
                (include, self._headers.look_up(include, file, is_thorough))
                for include in self._glance_at(file).includes
                if not self._headers.is_external(include.name)
            ]
        return self._lookups[file, is_thorough]

    def _glance_at(self, path: str) -> _Glance:
        if path not in self._glances:
            try:
                self._glances[path] = _glance(self._headers.tree.read(path))
            except Unreadable:
                self._glances[path] = _Glance(has_sign=True)
        return self._glances[path]

    def _is_side_file(self, path: str) -> bool:
        """Whether it is named for other work, or the definition has a file of its own."""
        host = self._headers.search.host_dir(path) or "."
        below_host = path[len(host) :]
        is_named_so = any(word in below_host for word in _SIDE_FILE_WORDS)
        return is_named_so or self._headers.has_definition_file(host)


def _glance(content: bytes) -> _Glance:
    if any(sign in content for sign in _SIGNS_OF_DEFINITION):
        return _Glance(has_sign=True)
    return _Glance(False, mentioned_includes(content))


def _may_hide_definition(content: bytes, glance: _Glance) -> bool:
    """Whether a file has no code of its own, includes code, or calls a macro at file scope."""
    includes_code = not all(holds_declarations(include.name) for include in glance.includes)
    if b"{" not in content or includes_code:
        return True
    macros = set(re.findall(_MACRO_STATEMENT, b"\n%b\n" % content))
    if all(is_for_other_work(macro.decode()) for macro in macros):
        return False
    from opscan.cpp.opdef.definition_macros import definition_macros  # Few files get this far.

    try:
        parts = lex(source_text(content)).parts
    except BrokenSource:
        return False  # No compiler accepts it, so it defines nothing.
    return bool(definition_macros("".join(part.text for part in parts if part.directive is None)))
