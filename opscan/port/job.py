"""What every step of a port is given."""

from typing import NamedTuple

from opscan.builds.build import Build
from opscan.definitions.operator import Operator
from opscan.editing.draft import Draft
from opscan.editing.edits import Remark
from opscan.model import Repository


class Job(NamedTuple):
    """A step edits the draft, adds notes for a person, or raises Unsafe."""

    repository: Repository  # without the edits
    operator: Operator
    soc: str
    model: str
    draft: Draft
    notes: list[Remark]

    @property
    def build(self) -> Build:
        return self.repository.builds.of(self.operator.directory)

    def note(self, file: str, line: int, message: str) -> None:
        self.notes.append(Remark(file, line, message))
