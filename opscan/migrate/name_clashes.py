"""Finds local names and headers that would capture what a migration writes.

The new call starts with `opbase::`, and its arch with `Ops::`. C++ looks for each in the innermost
scope first, so a namespace or a type of that name hides the SDK's. Writing `::Ops::Base` would
compile, but a build that searches the text for the usual spelling would then skip the operator.
"""

import re

from opscan.cpp.opdef import sdk
from opscan.migrate.outcome import Unsafe
from opscan.migrate.outline import Outline
from opscan.migrate.source_file import SourceFile

ARCH_CALL = f"opbase::{sdk.ARCH_HELPER}::{sdk.BY_ARCH}"
ARCH_NAMESPACE = "Ops::Base"

_SDK_SCOPE = re.compile(rf"\b(?:Ops|opbase|{sdk.ARCH_HELPER})\b")
_SCOPE_IN_CONTEXT = re.compile(
    rf"""
      \b using \s+ namespace \b [^;]*                                   # declares nothing
    | \b namespace \s+ (?P<path> \w+ (?: \s* :: \s* \w+ )* ) \s* \{{
    | (?P<declared> {_SDK_SCOPE.pattern} ) (?! \s* :: )                 # a type, an alias or a `using`
    """,
    re.VERBOSE,
)
_INCLUDE = re.compile(r"#\s*include")


def check_names(source: SourceFile, arch: str, line: int) -> None:
    """Raise Unsafe if the call for the arch, or its #include, could mean something other than the SDK's."""
    written = {*ARCH_CALL.split("::"), *ARCH_NAMESPACE.split("::"), arch.upper()}
    if macros := sorted(written & source.macros):
        raise Unsafe(source.file, line, f"the macro {macros[0]} would change the new call")
    _check_header(source, line)
    for file, outline in source.outlines_with(_SDK_SCOPE):
        if file.endswith(sdk.ARCH_HELPER_HEADER):
            continue
        is_global = file == source.file or not _includes_within_braces(source)
        if clash := _first_clash(outline, is_global):
            name, position = clash
            raise Unsafe(
                file,
                outline.line(position),
                f"this {name} could hide the SDK's {name} from the new call",
            )


def _check_header(source: SourceFile, line: int) -> None:
    repository = source.repository
    for local in repository.scanner.header_search.nearby(source.file, sdk.ARCH_HELPER_HEADER):
        if sdk.BY_ARCH not in repository.tree.text(local.path):
            raise Unsafe(
                source.file,
                line,
                f"the new #include may find {local.path}, and not the SDK's header",
            )


def _first_clash(outline: Outline, is_global: bool) -> tuple[str, int] | None:
    """Return the first name that is declared as anything but a global namespace, and its offset."""
    for match in _SCOPE_IN_CONTEXT.finditer(outline.code):
        if match["declared"]:
            return match["declared"], match.start()
        names = re.findall(r"\w+", match["path"] or "")
        if names and is_global and outline.is_at_file_scope(match.start()):
            del names[0]
        for name in filter(_SDK_SCOPE.fullmatch, names):
            return name, match.start()
    return None


def _includes_within_braces(source: SourceFile) -> bool:
    """Whether the global names of some header may really be in a namespace."""
    for _, outline in source.outlines_with(_INCLUDE):
        for directive in outline.directives:
            if directive.name == "include" and not outline.is_at_file_scope(directive.start):
                return True
    return False
