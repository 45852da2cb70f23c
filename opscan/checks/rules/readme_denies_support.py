import re
from collections.abc import Iterator

from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.inspection import Inspection
from opscan.facts import Problem
from opscan.socs import readme_products
from opscan.tree import Unreadable

RULE = Rule(
    "readme-denies-support",
    WARNING,
    "The README marks a registered SoC as unsupported.",
    why="""Users choose operators by the README's product table, while the build and CI go by the registration. The
    reverse, a √ with no registration, is normal: another implementation may serve that product. A README whose table
    is not UTF-8 cannot be judged, and gives this warning too.""",
    example='| <term>Ascend 950PR/Ascend 950DT</term> | × |    beside    AddConfig("ascend950")',
    remedy="Mark the product √, or remove the registration.",
)

_ROW = re.compile(r"^[^\S\n]*\|?([^|\n]+)\|([^|\n]+)", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_DECORATION = re.compile(r"<[^<>]*>|&nbsp;|[\s*`\ufe0f]")
_UNDECODED = re.compile("[\udc80-\udcff]")  # how a tree's text passes on a byte that is not UTF-8
_NO, _YES = frozenset("×xX✗✘✕❌"), frozenset("√✓✔✅")


def check(unit: Inspection) -> Iterator[Finding]:
    if not (unit.nested and unit.nested.socs):
        return
    if problem := why_unreadable(unit):
        yield RULE.at(*problem, "", unit.path)
    for soc, line in denials(unit).items():
        if soc in unit.nested.socs:
            call = next(each for each in unit.nested.registrations if each.soc == soc)
            message = (
                f"this row denies {soc}, but {call.file}:{call.line} registers it, so it is built and shipped; "
                "mark it √, or remove the registration"
            )
            yield RULE.at(unit.readme, line, message, soc, unit.path)


def why_unreadable(unit: Inspection) -> Problem | None:
    """What keeps the product table from being read. Its marks and some of its products are not ASCII."""
    text = unit.text(unit.readme)
    if not text and unit.tree.exists(unit.readme):
        try:
            unit.tree.text(unit.readme)
        except Unreadable as error:
            return Problem(unit.readme, 1, f"the product table is not checked, as the file {error}")
    for number, line in enumerate(text.split("\n"), 1):
        if "|" in line and _UNDECODED.search(line):
            message = "this row is not UTF-8, so the product table cannot be checked; save the file as UTF-8"
            return Problem(unit.readme, number, message)
    return None


def denials(unit: Inspection) -> dict[str, int]:
    """The SoCs that the README denies, each with its first such line."""
    marks = list(_marks(unit.text(unit.readme)))
    granted = {soc for soc, mark, _ in marks if mark in _YES}  # one SoC may be in several products
    return {soc: line for soc, mark, line in reversed(marks) if mark in _NO and soc not in granted}


def _marks(text: str) -> Iterator[tuple[str, str, int]]:
    """The SoC, mark and line of each row of a product table."""
    products = {_DECORATION.sub("", name): soc for name, soc in readme_products().items()}
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for number, line in enumerate(text.split("\n"), 1):
        if "|" in line and (row := _ROW.match(line)) and len(mark := _DECORATION.sub("", row[2])) == 1:
            product = _DECORATION.sub("", row[1])
            yield from ((soc, mark, number) for name, soc in products.items() if product.startswith(name))
