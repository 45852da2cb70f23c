"""Tells exactly which Ascend SoCs each CANN operator registers.

docs/reference/python-api.md describes these names.

They, and `opscan.gen_ops_soc.main`, are the whole public API. Every other module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from opscan.errors import IncompleteError, OpscanError
from opscan.facts import Problem, Registration
from opscan.version import __version__ as __version__

if TYPE_CHECKING:
    from opscan.api.changes import Change, diff
    from opscan.api.signatures import AttributeInfo, ParameterInfo, SignatureInfo, signatures
    from opscan.api.support import OperatorInfo, operators, supports

__all__ = [
    "AttributeInfo",
    "Change",
    "IncompleteError",
    "OperatorInfo",
    "OpscanError",
    "ParameterInfo",
    "Problem",
    "Registration",
    "SignatureInfo",
    "diff",
    "operators",
    "signatures",
    "supports",
]

# These load the scanner, so each is imported only when it is wanted. `opscan --help` wants none.
_MODULE_OF = {
    "OperatorInfo": "support",
    "operators": "support",
    "supports": "support",
    "AttributeInfo": "signatures",
    "ParameterInfo": "signatures",
    "SignatureInfo": "signatures",
    "signatures": "signatures",
    "Change": "changes",
    "diff": "changes",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"opscan.api.{_MODULE_OF[name]}"), name)
