"""What the views of `opscan list` for people share, and Markdown."""

from opscan.lookup.states import Row, State, StateTable
from opscan.report import plain

MEANINGS = {
    State.LEFT_OUT: "registered, but left out by the build",
    State.DOCUMENTED: "√ in the README, but no kernel here",
    State.UNDECIDED: "undecided",
}
_MARKS = {
    State.BUILT: "✓",
    State.REGISTERED: "✓",
    State.LEFT_OUT: "left out",
    State.DOCUMENTED: "README",
    State.UNDECIDED: "?",
    State.NO: "",
}


def worth_showing(table: StateTable, are_named: bool, has_chosen_socs: bool) -> StateTable:
    """Without the operators that have nothing to tell, unless the user has named them."""

    def tells(row: Row) -> bool:
        if row.operator.has_definition and not has_chosen_socs:
            return True
        return any(cell.state is not State.NO for cell in row.cells.values())

    return table if are_named else table._replace(rows=list(filter(tells, table.rows)))


def as_markdown(table: StateTable) -> str:
    rows = [
        [
            row.operator.name,
            row.root.path(row.operator.path),
            *(_MARKS[row.on(soc).state] for soc in table.socs),
        ]
        for row in table.rows
    ]
    used = {cell.state for row in table.rows for cell in row.cells.values()}
    legend = [f"- {_MARKS[state]}: {text}\n" for state, text in MEANINGS.items() if state in used]
    text = plain.as_markdown(["operator", "path", *table.socs], rows)
    return "".join([text, "\n", *legend]) if legend else text
