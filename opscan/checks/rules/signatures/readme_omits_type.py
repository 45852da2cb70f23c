import re
from collections.abc import Iterator
from functools import cache

from opscan.checks.documents import documented
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.checks.rules.signatures.evidence import signatures_in
from opscan.checks.sources import Sources
from opscan.cpp.text.comments import mask
from opscan.definitions.dtypes import find_dtype
from opscan.definitions.readme import ProductTable
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import DefinitionSignatures, Signature
from opscan.tree.paths import is_within

RULE = Rule(
    "readme-omits-type",
    WARNING,
    "The README's table of parameters lacks a type that the operator accepts.",
    why="""Users take the table for all that the operator can do. A type counts only if a SoC with √
    accepts it, and that SoC's tiling names it too. It is not reported if the parameter's row or any
    text below the table names it. A cell with prose is not judged, nor is a parameter that has
    another name in the README.""",
    example="<td>x</td> <td>FLOAT16、FLOAT</td>    beside    DataType({..., ge::DT_BF16})",
    remedy="Add the type to the row. If only some products take it, say so below the table.",
)

_TYPE_IN_CODE = re.compile(r"\bDT_\w+")


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    for operator, products in documented(repository, directory):
        if products.problem or not operator.socs & set(products.grants):
            continue
        definitions = dict(signatures_in(repository, directory))[operator].definitions
        # Of alternative definitions, only the build knows which one counts.
        if len(definitions) == 1 and (
            found := _judge(repository, directory, definitions[0], products)
        ):
            yield found._replace(operator=operator.path)


def _judge(
    repository: Repository,
    directory: OperatorDir,
    definition: DefinitionSignatures,
    products: ProductTable,
) -> Finding | None:
    """One finding stands for all rows, since inputs and outputs mostly lack the same types."""
    from opscan.definitions.readme_types import plain_name, read_parameter_rows

    rows = read_parameter_rows(repository.tree.text(products.file))
    in_tiling = cache(lambda soc: _types_in_tiling(repository, directory, soc))
    lacking: dict[str, dict[str, str]] = {}  # by parameter, each type with a SoC that takes it
    for soc, signature in definition.socs.items():
        if soc not in products.grants or not isinstance(signature, Signature):
            continue
        for parameter in signature.parameters:
            row = rows.get(plain_name(parameter.name))
            for dtype in dict.fromkeys(parameter.dtypes):
                if row and dtype not in row.dtypes and dtype in in_tiling(soc):
                    lacking.setdefault(parameter.name, {}).setdefault(dtype, soc)
    if not lacking:
        return None
    (name, socs), *others = lacking.items()
    message = (
        f"the row of {name} lacks {', '.join(socs)}, "
        f"which {definition.file} accepts on {' and '.join(dict.fromkeys(socs.values()))}"
    )
    for other, dtypes in others:
        message += f"; {other} lacks {'the same' if dtypes == socs else ', '.join(dtypes)}"
    faults = [f"{each} lacks {dtype}" for each, dtypes in lacking.items() for dtype in dtypes]
    return RULE.at(products.file, rows[plain_name(name)].line, message, "").summing_up(faults)


def _types_in_tiling(repository: Repository, directory: OperatorDir, soc: str) -> set[str | None]:
    """The types that the operator's own tiling sources for a SoC name, or their headers."""
    sources = Sources(repository.tree)
    named: set[str] = set()
    for source in own_cmake(repository, directory).tiling(soc).sources:
        if is_within(source.path, directory.path):
            for file in (source.path, source.path.rpartition(".")[0] + ".h"):
                named.update(_TYPE_IN_CODE.findall(mask(sources.text(file))))
    return set(map(find_dtype, named))
