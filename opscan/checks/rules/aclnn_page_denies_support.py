from collections.abc import Iterator

from opscan.checks.documents import documented, registered_at, with_mark_as_fix
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.definitions.readme import plainly_grants, read_products
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.tree import Tree
from opscan.tree.paths import join

RULE = Rule(
    "aclnn-page-denies-support",
    WARNING,
    "ascend950 is registered and the README marks it √, but every aclnn page denies it.",
    why="""Callers rely on `docs/aclnn*.md`, and these pages are often forgotten when an operator
    comes to a new chip. Older SoCs are not checked, because there the API often does refuse what
    the kernel could do.""",
    example="""<!-- docs/aclnnAddN.md, beside a README with √ -->
- <term>Ascend 950PR/Ascend 950DT</term>：不支持""",
    remedy="""Mark the product as supported on each page whose function runs there.
    `--fix --unsafe-fixes` does that if the operator has one page. If only graphs can use the
    operator on that chip, suppress the finding.""",
)

_SOC = "ascend950"


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator, readme in documented(repository, directory):
        place = registered_at(operator, _SOC)
        if place is None or _SOC not in readme.grants:
            continue
        pages = pages_in(repository, directory)
        if not pages or not all(_denies(repository.tree, page) for page in pages):
            continue
        which = "this page denies" if len(pages) == 1 else f"all {len(pages)} aclnn pages deny"
        message = (
            f"{which} {_SOC}, but {place} registers it, "
            f"and {readme.file}:{readme.grants[_SOC]} marks it as supported"
        )
        line = read_products(repository.tree, pages[0]).denials[_SOC]
        finding = RULE.at(pages[0], line, message, _SOC, operator.path)
        # Of several functions, only a person can tell which ones run there.
        yield with_mark_as_fix(repository, finding, _SOC) if len(pages) == 1 else finding


def _denies(tree: Tree, page: str) -> bool:
    is_granted = plainly_grants(tree.text_or_empty(page), _SOC)
    return not is_granted and _SOC in read_products(tree, page).denials


def pages_in(repository: Repository, directory: OperatorDir) -> list[str]:
    docs = join(directory.path, "docs")
    names = sorted(repository.layout.entries(docs)[1])
    return [f"{docs}/{name}" for name in names if name.startswith("aclnn") and name.endswith(".md")]
