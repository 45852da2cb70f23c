"""Finds local names and headers that would capture what a migration writes.

The new call starts with `opbase::`, and its arch with `Ops::`. C++ looks for each in the innermost
scope first, so a namespace or a type of that name hides the SDK's. Writing `::Ops::Base` would
compile, but a build that searches the text for the usual spelling would then skip the operator.
"""

import re
from collections.abc import Iterator

from opscan.cpp.opdef import sdk
from opscan.cpp.text.comments import mask
from opscan.editing.cpp_outline import Outline
from opscan.editing.edits import Unsafe
from opscan.migrate.source_file import SourceFile

ARCH_CALL = f"opbase::{sdk.ARCH_HELPER}::{sdk.BY_ARCH}"
ARCH_NAMESPACE = "Ops::Base"

_SDK_SCOPE = re.compile(rf"\b(?:Ops|opbase|{sdk.ARCH_HELPER})\b")
_SCOPE_IN_CONTEXT = re.compile(
    rf"""
      \b using \s+ namespace \b [^;]*                                   # declares nothing
    | \b namespace \s+ (?P<path> \w+ (?: \s* :: \s* \w+ )* ) \s* \{{
    | (?P<declared> {_SDK_SCOPE.pattern} ) (?! \s* :: )  # a type, an alias or a `using`
    """,
    re.VERBOSE,
)
_OUTER_NAMESPACE, _INNER_NAMESPACE = ARCH_NAMESPACE.split("::")
_INNER_NAMESPACE_AS_TYPE = re.compile(
    rf"\b(?:class|struct|union|enum|using)\s+{_INNER_NAMESPACE}\b"
)
_INCLUDE_OR_DEFINE = re.compile(r"#\s*(?:include|define)")


def check_names(source: SourceFile, arch: str, line: int) -> None:
    """Raise Unsafe if the new call, or its #include, could mean anything but the SDK's."""
    written = {*ARCH_CALL.split("::"), *ARCH_NAMESPACE.split("::"), arch.upper()}
    if macros := sorted(written & source.macros):
        raise Unsafe(source.file, line, f"the macro {macros[0]} would change the new call")
    _check_header(source, line)
    for file, outline in source.outlines_with(_SDK_SCOPE):
        if file.endswith(sdk.ARCH_HELPER_HEADER):
            continue
        for name, position in _clashes(outline, _has_hidden_nesting(source)):
            message = f"this {name} could hide the SDK's {name} from the new call"
            raise Unsafe(file, outline.line(position), message)


def _check_header(source: SourceFile, line: int) -> None:
    repository = source.repository
    for local in repository.scanner.header_search.nearby(source.file, sdk.ARCH_HELPER_HEADER):
        if sdk.BY_ARCH not in repository.tree.text(local.path):
            raise Unsafe(
                source.file,
                line,
                f"the new #include may find {local.path}, and not the SDK's header",
            )


def _clashes(outline: Outline, may_be_nested: bool) -> Iterator[tuple[str, int]]:
    """Yield each SDK name that is declared as anything but a global namespace, and its offset."""
    opens_sdk_namespace = False
    for match in _SCOPE_IN_CONTEXT.finditer(outline.code):
        names = re.findall(r"\w+", match["declared"] or match["path"] or "")
        if match["path"] and not may_be_nested and outline.is_at_file_scope(match.start()):
            opens_sdk_namespace |= names == [_OUTER_NAMESPACE]
            del names[0]
        for name in filter(_SDK_SCOPE.fullmatch, names):
            yield name, match.start()
    if opens_sdk_namespace and (declaration := _INNER_NAMESPACE_AS_TYPE.search(outline.code)):
        yield _INNER_NAMESPACE, declaration.start()
    for position, body in _macro_definitions(outline):
        for match in _SCOPE_IN_CONTEXT.finditer(body):
            for name in _SDK_SCOPE.findall(match["declared"] or match["path"] or ""):
                yield name, position


def _has_hidden_nesting(source: SourceFile) -> bool:
    """Whether an #include within braces, or a macro, may put into a namespace what looks global."""
    for _, outline in source.outlines_with(_INCLUDE_OR_DEFINE):
        for directive in outline.directives:
            if directive.name == "include" and not outline.is_at_file_scope(directive.start):
                return True
        for _, body in _macro_definitions(outline):
            if "namespace" in body and body.count("{") > body.count("}"):
                return True
    return False


def _macro_definitions(outline: Outline) -> Iterator[tuple[int, str]]:
    for directive in outline.directives:
        if directive.name == "define":
            yield directive.start, mask(outline.text[directive.start : directive.end])
