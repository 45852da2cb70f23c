"""What `missing-binary` and `unreachable-binary` share."""

from collections.abc import Iterable, Sequence

from opscan.checks.rules.signatures.evidence import Pairing
from opscan.signature import Signature

_MOST_NAMED = 6


def comparable_signature(pairing: Pairing) -> Signature | None:
    """The signature, if the config's types can be compared with it. Other rules report why not."""
    signature = pairing.signature
    if signature is None or any(fault.kind == "misaligned" for fault in signature.faults):
        return None
    if not all(entry.fits(signature) for entry in pairing.entries):
        return None
    return signature


def describe_row(signature: Signature, row: Sequence[str], stressed: int) -> str:
    """Such as `x=y=float16, rstd=float32`.

    Of many parameters, it names the stressed one and those that vary. It ignores empty types.
    """
    pairs = list(zip(signature.parameters, row, strict=True))
    if len(pairs) > _MOST_NAMED:
        pairs = [
            pair
            for position, pair in enumerate(pairs)
            if position == stressed or len(set(pair[0].dtypes)) > 1
        ]
    names_by_dtype: dict[str, list[str]] = {}
    for parameter, dtype in pairs:
        if dtype:
            names_by_dtype.setdefault(dtype, []).append(parameter.name)
    return ", ".join(
        f"{'='.join(dict.fromkeys(names))}={dtype}" for dtype, names in names_by_dtype.items()
    )


def as_fault(signature: Signature, row: Iterable[object]) -> str:
    """A combination, spelled so that a renamed or a new optional parameter leaves it the same."""
    pairs = zip(signature.parameters, row, strict=True)
    dtypes = [str(dtype) for parameter, dtype in pairs if parameter.presence != "optional"]
    return f"({', '.join(dtypes)})"


def alternatives(dtypes: Iterable[str]) -> str:
    *others, last = dict.fromkeys(dtypes)
    if not others:
        return last
    return f"{', '.join(others)} or {last}"
