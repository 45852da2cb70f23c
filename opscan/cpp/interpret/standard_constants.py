"""The constants of the standard library on 64-bit Linux, where operators are built."""

import math
import re
import sys

from opscan.cpp.interpret.numbers import Single
from opscan.cpp.preprocess.integers import Unsigned

NOT_FOUND = Unsigned(2**64 - 1)  # std::string::npos

# The width of each integer type, and the prefix of its macros in <cstdint> or <climits>.
_SIGNED = {"int": (32, "INT"), "short": (16, "SHRT"), "long": (64, "LONG")}
_SIGNED |= {f"int{bits}_t": (bits, f"INT{bits}") for bits in (8, 16, 32, 64)}
_UNSIGNED = {"unsigned": (32, "UINT"), "size_t": (64, "SIZE")}
_UNSIGNED |= {f"uint{bits}_t": (bits, f"UINT{bits}") for bits in (8, 16, 32, 64)}

_FLOAT_MAX = Single((2 - 2**-23) * 2**127)
# What `std::numeric_limits` gives, by type and function.
_LIMITS: dict[str, dict[str, float]] = {
    "float": {
        "max": _FLOAT_MAX,
        "lowest": Single(-_FLOAT_MAX),
        "min": Single(2**-126),
        "epsilon": Single(2**-23),
        "infinity": Single(math.inf),
    },
    "double": {
        "max": sys.float_info.max,
        "lowest": -sys.float_info.max,
        "min": sys.float_info.min,
        "epsilon": sys.float_info.epsilon,
        "infinity": math.inf,
    },
}
_MACRO_PREFIXES = {"FLT": "float", "DBL": "double", "LLONG": "long"}

for _type, (_bits, _prefix) in _SIGNED.items():
    _lowest = -(2 ** (_bits - 1))
    _LIMITS[_type] = {"max": -_lowest - 1, "min": _lowest, "lowest": _lowest}
    _MACRO_PREFIXES[_prefix] = _type
for _type, (_bits, _prefix) in _UNSIGNED.items():
    # In arithmetic, a type that is narrower than `int` becomes an `int`.
    _kind = Unsigned if _bits >= 32 else int
    _LIMITS[_type] = {"max": _kind(2**_bits - 1), "min": _kind(0), "lowest": _kind(0)}
    _MACRO_PREFIXES[_prefix] = _type

_LIMIT_CALL = re.compile(
    r"(?:::)?(?:std::)?numeric_limits<(?:std::)?(?P<type>\w+)>::(?P<function>\w+)"
)


def constant(path: tuple[str, ...]) -> float | None:
    """The value of a name such as `INT64_MAX` or `std::string::npos`."""
    if path[-2:] in (("string", "npos"), ("string_view", "npos")):
        return NOT_FOUND
    if path == ("INFINITY",):
        return Single(math.inf)
    prefix, _, limit = path[-1].rpartition("_")
    if len(path) == 1 and prefix in _MACRO_PREFIXES and limit in ("MAX", "MIN", "EPSILON"):
        return _LIMITS[_MACRO_PREFIXES[prefix]].get(limit.lower())
    return None


def numeric_limit(callee: str) -> float | None:
    """The result of a function such as `std::numeric_limits<float>::max`."""
    match = _LIMIT_CALL.fullmatch("".join(callee.split()))
    if match is None:
        return None
    return _LIMITS.get(match["type"], {}).get(match["function"])
