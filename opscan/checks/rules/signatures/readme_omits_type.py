import re
from collections.abc import Iterator
from functools import cached_property

from opscan.builds.tiling_sources import tiling_files
from opscan.checks.documents import documented
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.checks.own_cmake import own_cmake
from opscan.checks.rules.signatures.evidence import signatures_in
from opscan.checks.rules.signatures.tiling_checks import allowed_types, subject_of
from opscan.cpp.text.comments import blank_comments
from opscan.definitions.dtypes import find_dtype
from opscan.definitions.readme import ProductTable
from opscan.layout.directories import OperatorDir
from opscan.model import Repository
from opscan.signature import DefinitionSignatures, Signature
from opscan.tree.paths import join, parent

RULE = Rule(
    "readme-omits-type",
    WARNING,
    "The README's table of parameters lacks a type that the operator accepts.",
    why="""Users think that the table has all that the operator can do. A type counts only if a SoC
    with √ accepts it, and that SoC's tiling names it too, and not in a check that refuses it. It is
    not reported if the parameter's row or any text below the table names it. A cell with prose is
    not checked, nor is a parameter that has another name in the README.""",
    example="<td>x</td> <td>FLOAT16、FLOAT</td>    beside    DataType({..., ge::DT_BF16})",
    remedy="Add the type to the row. If only some products take it, say so below the table.",
)

_TYPE_IN_CODE = re.compile(r"DT_\w+")
# As in `OP_CHECK_IF(x->GetDataType() == ge::DT_INT32, LOG(...), return FAILED)`.
_REFUSED_TYPE = re.compile(r"CHECK\w*\([^,;&|=]{0,200}==[\s\w:]{0,40}(DT_\w+)[\s)]*,")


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

    in_tiling = _TilingTypes(repository, directory)
    rows = read_parameter_rows(repository.tree.text(products.file))
    lacking: dict[str, dict[str, str]] = {}  # by parameter, each type with a SoC that takes it
    for soc, signature in definition.socs.items():
        if soc not in products.grants or not isinstance(signature, Signature):
            continue
        for column, parameter in enumerate(signature.parameters):
            row = rows.get(plain_name(parameter.name))
            for dtype in dict.fromkeys(parameter.dtypes):
                if not row or row.names(dtype) or not in_tiling.has(dtype, soc):
                    continue
                if any(each[column] == dtype for each in in_tiling.passing(signature)):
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


class _TilingTypes:
    """The types that an operator's own tiling sources name, or the headers of the same names."""

    def __init__(self, repository: Repository, directory: OperatorDir) -> None:
        self._repository = repository
        self._directory = directory

    def has(self, dtype: str, soc: str) -> bool:
        """A run of the build for one more SoC is slow, so it comes last."""
        naming = {file for file, named in self._named.items() if dtype in named}
        if not naming:
            return False
        cmake = own_cmake(self._repository, self._directory)
        if any(parent(file) == cmake.host for file in naming):
            return True  # every SoC gets the sources in the host directory itself
        picked = cmake.plain_directory(soc)
        if picked and any(parent(file) == join(cmake.host, picked) for file in naming):
            return True
        return any(source.path in naming for source in cmake.tiling(soc).sources)

    def passing(self, signature: Signature) -> Iterator[tuple[str, ...]]:
        """The signature's combinations of types, without those that a check refuses."""
        allowed = [self._allowed.get(subject_of(each.name)) for each in signature.parameters]
        for dtypes in signature.dtype_rows():
            if all(not only or dtype in only for dtype, only in zip(dtypes, allowed, strict=True)):
                yield dtypes

    @cached_property
    def _allowed(self) -> dict[str, set[str | None]]:
        return allowed_types(self._code.values())

    @cached_property
    def _code(self) -> dict[str, str]:
        code = {}
        for source in tiling_files(self._repository.layout, self._directory.path):
            header = source.rpartition(".")[0] + ".h"
            texts = map(self._repository.tree.text_or_empty, (source, header))
            code[source] = "\n".join(blank_comments(text) for text in texts if "DT_" in text)
        return code

    @cached_property
    def _named(self) -> dict[str, set[str | None]]:
        """By source. A type that some check refuses is in none."""
        refused = {name for code in self._code.values() for name in _REFUSED_TYPE.findall(code)}
        return {
            source: set(map(find_dtype, set(_TYPE_IN_CODE.findall(code)) - refused))
            for source, code in self._code.items()
        }
