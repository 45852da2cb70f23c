"""Finds the headers through which others call a source file.

Such a file is linked, not included.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from opscan.affected.include_graph import IncludeGraph
from opscan.cpp.text.comments import blank_comments
from opscan.definitions.ownership import Ownership
from opscan.layout.directories import DEFINITION_SUFFIX, KERNEL_DIR, OperatorDir
from opscan.model import Repository
from opscan.tree import suffixes
from opscan.tree.paths import parent, stem
from opscan.tree.roles import SHARED_DIR, is_test_or_example

# The head of a function, and the `;` or `{` after it. Only a type stands before its name.
_FUNCTION = re.compile(
    r"""^[ \t]* (?! static\b | return\b | else\b | typedef\b | using\b | throw\b )
    (?: [\w:"][\w:<>,*&" \t]{0,200}? [\w>*&] [\s*&]{1,20} )??
    (?<![\w:]) (?:(\w+)::)* ~?(\w+) \s* \( [^;{}]{0,2000} \) [\s\w]{0,40} ([;{])""",
    re.VERBOSE | re.MULTILINE,
)
_CLASS = re.compile(r"\b(?:class|struct)\s+(?:\w+\s+)?(\w+)\s*(?::[^;{}]{0,200})?\{")


class Declarations:
    """Takes `x.h` for the header of `x.cpp`.

    An operator's source that has no such header may implement any of its own that it includes.
    Any source implements a shared header if it defines a function that the header declares.
    """

    def __init__(
        self, repository: Repository, ownership: Ownership, includes: IncludeGraph
    ) -> None:
        self._layout = repository.layout
        self._repository = repository
        self._includes = includes
        self._declared: dict[str, set[str]] = {}
        self._codes: dict[str, str] = {}
        self._few_of_many: dict[tuple[str, str], set[str]] = {}  # by the source and the header
        self._found: dict[str, list[str]] = {}
        self._ownership = ownership
        # By the directory that was searched, and then by stem.
        self._headers: dict[str, dict[str, list[str]]] = {}

    def headers_of(self, file: str) -> list[str]:
        if not file.endswith(suffixes.HOST_SOURCES):
            return []
        holder = self._ownership.holder(file)
        if holder and (KERNEL_DIR in file.split("/") or is_test_or_example(file)):
            return []  # a kernel or a test is a program of its own
        if file not in self._found:
            own = self._nearby_headers(file, holder)
            shared = [] if is_test_or_example(file) else self._shared_headers(file, own)
            self._found[file] = list(dict.fromkeys([*own, *shared]))
        return self._found[file]

    def ways_to_callers(self, file: str) -> Iterator[tuple[str, str]]:
        """The headers of a source, each with words that say so.

        Some libraries declare all their functions in one header. The files that name one of the
        source's functions then take its place.
        """
        for header in self.headers_of(file):
            if names := self._few_of_many.get((file, header)):
                calls = re.compile(rf"\b(?:{'|'.join(sorted(names))})\b").search
                for caller in self._all_includers(header):
                    if caller != file and calls(self._code(caller)):
                        yield caller, f"implements a part of {header}, called by {caller}"
            else:
                yield header, f"implements {header}"

    def _all_includers(self, header: str) -> list[str]:
        found = [header]
        seen = {header}
        for file in found:
            new = [each for each in self._includes.includers(file) if each not in seen]
            seen.update(new)
            found += new
        return found[1:]

    def _shared_headers(self, file: str, own: list[str]) -> Iterator[str]:
        holder = self._ownership.holder(file)
        if holder and holder.is_experimental and holder.name in self._built_in_names:
            return  # Its callers link the built-in operator.
        stems = {stem(file)}
        if not self._repository.tree.is_file(file):
            yield from self._shared_by_stem.get(stem(file), ())
            return
        for includer in (file, *own):
            stems.update(map(stem, self._includes.names_in(includer)))
        headers = [
            header for name in sorted(stems) for header in self._shared_by_stem.get(name, ())
        ]
        text = self._code(file) if headers else ""
        defined = None
        for header in headers:
            # Most sources only call what they include, and a search for the names shows that.
            declared = self._declared_in(header)
            if any(name in text for name in declared):
                defined = defined or _functions(text, "{")
                if names := declared & defined:
                    # A name that stands twice may be called by the header itself.
                    words = re.findall(r"\w+", self._code(header))
                    if len(names) * 2 < len(declared) and sum(
                        word in names for word in words
                    ) == len(names):
                        self._few_of_many[file, header] = names
                    yield header

    def _declared_in(self, header: str) -> set[str]:
        if header not in self._declared:
            code = self._code(header)
            classes = set(_CLASS.findall(code))
            self._declared[header] = _functions(code, ";") | classes
        return self._declared[header]

    def _code(self, file: str) -> str:
        if file not in self._codes:
            self._codes[file] = blank_comments(self._repository.tree.text_or_empty(file))
        return self._codes[file]

    @cached_property
    def _shared_by_stem(self) -> dict[str, list[str]]:
        by_stem: dict[str, list[str]] = {}
        for file in self._repository.scanner.header_search.files:
            is_header = file.endswith(suffixes.HEADERS) and f"/{KERNEL_DIR}/" not in file
            if is_header and not is_test_or_example(file) and not self._ownership.holder(file):
                by_stem.setdefault(stem(file), []).append(file)
        return by_stem

    @cached_property
    def _built_in_names(self) -> set[str]:
        return {found.name for found in self._layout.walk() if not found.is_experimental}

    def _nearby_headers(self, file: str, holder: OperatorDir | None) -> list[str]:
        if holder is None:
            headers = self._headers_below(_top_of_shared_code(file)).get(stem(file), [])
            return [header for header in headers if self._ownership.holder(header) is None]
        of_same_name = self._own_headers(holder, [stem(file)])
        if of_same_name or file.endswith(DEFINITION_SUFFIX):
            return of_same_name
        headers = self._own_headers(holder, self._headers_below(holder.path))
        return [header for header in headers if file in self._includes.includers(header)]

    def _own_headers(self, holder: OperatorDir, stems: Iterable[str]) -> list[str]:
        by_stem = self._headers_below(holder.path)
        headers = [header for name in stems for header in by_stem.get(name, ())]
        headers = [header for header in headers if self._ownership.holder(header) == holder]
        # An operator often gives its kernel's header the name of its API's.
        return [header for header in headers if KERNEL_DIR not in header.split("/")]

    def _headers_below(self, directory: str) -> dict[str, list[str]]:
        if directory not in self._headers:
            by_stem = self._headers[directory] = {}
            for file in self._layout.files(directory):
                if file.endswith(suffixes.HEADERS):
                    by_stem.setdefault(stem(file), []).append(file)
        return self._headers[directory]


def _functions(code: str, ending: str) -> set[str]:
    """The names of the functions whose heads end so. A method stands for its class too."""
    names = set()
    for match in _FUNCTION.finditer(code):
        scope, name, end = match.groups()
        has_type = bool(code[match.start() : match.start(2)].strip())
        if end == ending and has_type and not name.isupper():
            names.add(scope if scope and scope[0].isupper() else name)
    return names


def _top_of_shared_code(file: str) -> str:
    """The directory above both the source and its header, as with `common/src` and `common/inc`."""
    parts = file.split("/")[:-1]
    if SHARED_DIR in parts:
        return "/".join(parts[: parts.index(SHARED_DIR) + 1])
    if "src" in parts[1:]:
        return "/".join(parts[: parts.index("src", 1)])
    return parent(file)
