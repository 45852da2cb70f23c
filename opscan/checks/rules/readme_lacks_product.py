from collections.abc import Iterator

from opscan.checks.documents import documented, registered_at, with_mark_as_fix
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.layout.directories import OperatorDir
from opscan.lookup.built import BuiltFacts
from opscan.lookup.marked_lists import MarkedLists
from opscan.model import Repository
from opscan.socs import product_title

RULE = Rule(
    "readme-lacks-product",
    WARNING,
    "The README's product table has no row for a registered SoC.",
    why="""Users think that a product with no row is unsupported. The rule does not apply to a SoC
    that the build leaves out, or to one whose product opscan does not know. It does not check a
    table with a row that it cannot understand, since that row may be the one.""",
    example="""<!-- The definition registers ascend910b and ascend950. -->
| <term>Atlas A2 训练系列产品/Atlas A2 推理系列产品</term> | √ |""",
    remedy="Add the product's row. `--fix --unsafe-fixes` adds it with √.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator, table in documented(repository, directory):
        rows = table.grants | table.denials
        if not rows or table.problem or table.unclear:
            continue
        for soc in sorted(operator.socs - set(rows)):
            title, place = product_title(soc), registered_at(operator, soc)
            if title is None or place is None:
                continue
            if BuiltFacts(repository, MarkedLists(repository)).left_out(operator, soc):
                continue
            message = f"{place} registers {soc}, but this table has no row for {title}"
            finding = RULE.at(table.file, min(rows.values()), message, soc, operator.path)
            yield with_mark_as_fix(repository, finding, soc)
