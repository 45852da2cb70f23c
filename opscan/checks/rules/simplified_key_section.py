from collections.abc import Iterator

from opscan.checks.binary_configs import build_may_read_them, by_config_name
from opscan.checks.finding import WARNING, Finding, Rule
from opscan.definitions.kernel_configs import config_dir
from opscan.definitions.operator import problems_of
from opscan.definitions.simplified_keys import Section, key_file, read_sections
from opscan.editing.draft import Draft
from opscan.editing.edits import Edit
from opscan.layout.directories import OperatorDir
from opscan.model import Repository

RULE = Rule(
    "simplified-key-section",
    WARNING,
    "The section of a `*_simplified_key.ini` is not the type in `OP_ADD`.",
    why="""The build reads the mode of the simplified key from the section that has the operator's
    type as its name. If there is none, it takes mode 0 and ignores the file. The rule does not
    apply in a build that reads no binary configs.""",
    example="""; cummin_simplified_key.ini, beside OP_ADD(Cummin)
[Cumsum]
default=0""",
    remedy="Name the section after the type, in the same letter case. `--fix` does that.",
)


def check(repository: Repository, directory: OperatorDir) -> Iterator[Finding]:
    operators = repository.inventory.operators_in(directory)
    if problems_of(operators):
        return
    socs = repository.layout.entries(config_dir(directory.path))[0]
    for name, named in by_config_name(operators).items():
        types = sorted({type_name for operator in named for type_name in operator.types})
        for soc in socs:
            file = key_file(directory.path, name, soc)
            sections = read_sections(repository.tree, file)
            if not sections or any(section.name in types for section in sections):
                continue
            if not build_may_read_them(repository, directory):
                return
            message = (
                f"the section is [{sections[0].name}], but the definition is OP_ADD({types[0]}), "
                f"so the build ignores this file; write [{types[0]}]"
            )
            finding = RULE.at(file, sections[0].line, message, soc, named[0].path)
            if len(sections) == len(types) == 1:
                finding = finding.with_safe_fix(_rename, file, sections[0], types[0])
            yield finding


def _rename(draft: Draft, file: str, section: Section, name: str) -> None:
    draft.edit(file, [Edit(section.start, section.start + len(section.name), name)])
