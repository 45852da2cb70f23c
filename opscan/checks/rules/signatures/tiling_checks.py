"""The types that a tiling lets through, in checks that name a parameter."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from opscan.definitions.dtypes import find_dtype

# The condition of `OP_CHECK_IF(condition, ...)`, or of an `if` that logs an error.
_REFUSAL = re.compile(r"CHECK\w*\(([^,;]{1,600}),|if(?<!\wif)\s*\(([^;{]{1,600})\{\s*\w*LOGE")
_IS_NOT_TYPE = re.compile(r"(?P<subject>[\w.>-]+)!=[\w:]*?(?P<type>DT_\w+)")
_IS_NOT_IN_SET = re.compile(r"(?P<set>\w+)\.(?:count|find)(?P<subject>[\w.>-]+)==(?:0|\1\.end)")
_SET = re.compile(r"\b(\w+)[\s=]*\{([^{};]*)\}")
_TYPE = re.compile(r"DT_\w+")
_WITHOUT_MEANING = re.compile(r"[\s()]")
_AROUND_NAME = re.compile(r"^(?:input|output)|(?:desc|d?type|datatype|out)+$")


def subject_of(name: str) -> str:
    """The same for a parameter `y_out`, and for `info.yDtype` or `yDesc->GetDataType`."""
    last = re.split(r"\.|->", name.removesuffix("->GetDataType"))[-1]
    return _AROUND_NAME.sub("", last.lower().replace("_", ""))


def allowed_types(sources: Iterable[str]) -> dict[str, set[str | None]]:
    """By subject, the types that some check allows while it refuses all others."""
    allowed: dict[str, set[str | None]] = {}
    for code in sources:
        for subject, names in _checks(code):
            allowed.setdefault(subject, set()).update(map(find_dtype, names))
    allowed.pop("", None)
    return allowed


def _checks(code: str) -> Iterator[tuple[str, list[str]]]:
    for refusal in _REFUSAL.finditer(code):
        condition = refusal[1] or refusal[2]
        if not any(sign in condition for sign in ("DT_", "count", "find")):
            continue  # Most checks are about shapes.
        for alternative in _WITHOUT_MEANING.sub("", condition).split("||"):
            terms = [_term(term, code) for term in alternative.split("&&")]
            # With any other term, the check holds only in some cases.
            if len({subject for subject, _ in terms}) == 1:
                yield terms[0][0], [name for _, names in terms for name in names]


def _term(term: str, code: str) -> tuple[str, list[str]]:
    """What a term tests, and the types for which it is false. Both are empty for other terms."""
    if found := _IS_NOT_TYPE.fullmatch(term):
        return subject_of(found["subject"]), [found["type"]]
    if (found := _IS_NOT_IN_SET.fullmatch(term)) and (types := _types_in(found["set"], code)):
        return subject_of(found["subject"]), types
    return "", []


def _types_in(name: str, code: str) -> list[str]:
    """Those of the last set of that name."""
    return _TYPE.findall(_sets(code).get(name, ""))


@lru_cache(maxsize=1)
def _sets(code: str) -> dict[str, str]:
    return dict(_SET.findall(code))
