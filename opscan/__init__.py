"""Tells exactly which Ascend SoCs each CANN operator registers. docs/python-api.md describes these names.

They, and `opscan.gen_ops_soc.main`, are the whole public API. Every other module may change.
"""

from typing import TYPE_CHECKING

from opscan.errors import IncompleteError, OpscanError
from opscan.facts import Problem, Registration
from opscan.version import __version__ as __version__

if TYPE_CHECKING:
    from opscan.api import OperatorInfo, operators, supports

__all__ = ["IncompleteError", "OperatorInfo", "OpscanError", "Problem", "Registration", "operators", "supports"]


def __getattr__(name: str) -> object:
    """Loads the scanner only when it is wanted, which `opscan --help` for one does not."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from opscan import api

    return getattr(api, name)
