"""The options that several commands share."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any, TypeVar

import click

from opscan.cli.output import Exit, say
from opscan.cli.session import Session

F = TypeVar("F", bound=Callable[..., Any])


def with_session(command: Callable[..., Exit]) -> Callable[..., Exit]:
    """Adds the options of every command, and passes them on as one Session."""

    @click.option(
        "--root",
        metavar="DIR",
        help="The repository. Default: the nearest with opscan.toml or .git.",
    )
    @click.option(
        "-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Take a macro as defined."
    )
    @click.option(
        "-U", "undefines", multiple=True, metavar="NAME", help="Take a macro as not defined."
    )
    @click.option(
        "--lenient", is_flag=True, help="Warn of what cannot be decided, and do not exit 3."
    )
    @wraps(command)
    def wrapper(
        root: str | None,
        defines: tuple[str, ...],
        undefines: tuple[str, ...],
        lenient: bool,
        **own: Any,
    ) -> Exit:
        if root == "":  # most likely a variable that a script did not set
            say("warning: --root is empty, so the root is found from the current directory")
        root = root or click.get_current_context().find_root().params.get("root")
        rev = own.pop("rev", None)
        with closing(Session(root, rev, defines, undefines, lenient)) as session:
            return command(session, **own)

    return wrapper


def rev_option(command: F) -> F:
    """The Session takes its value."""
    help = "Answer for this git revision, without checking it out."
    return click.option("--rev", metavar="REF", help=help)(command)


def experimental_option(command: F) -> F:
    help = "Ask about experimental/, not the built-in tree."
    return click.option("--experimental", is_flag=True, help=help)(command)


def covers_both_trees(command: F) -> F:
    """Accepts --experimental all the same, so that a script can pass it to every command."""
    return click.option("--experimental", is_flag=True, hidden=True, expose_value=False)(command)


def change_options(command: F) -> F:
    listed = click.option(
        "-f",
        "--file",
        "list_file",
        metavar="FILE",
        help="The changed files, one a line, from the root; - for stdin.",
    )
    based = click.option("--base", metavar="REF", help="Ask git what changed since HEAD left REF.")
    return listed(based(command))


def switch_option(name: str, help: str) -> Callable[[F], F]:
    """A flag that also takes `=TRUE` and `=FALSE`.

    CANN's scripts hold the choice in a variable.
    """
    return click.option(
        name,
        type=click.BOOL,
        is_flag=False,
        flag_value="TRUE",
        default="FALSE",
        metavar="[=TRUE|FALSE]",
        help=help,
    )


def precise_option(command: F) -> F:
    help = (
        "Take the operators that `opscan affected` finds, "
        "and test each on the CI SoCs that it registers."
    )
    return click.option("--precise", is_flag=True, help=help)(command)


def format_option(*formats: str) -> Callable[[F], F]:
    return click.option(
        "--format",
        "form",
        type=click.Choice(formats),
        default=formats[0],
        help="The form of the output.",
    )


def complete_soc(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    from opscan.socs import SocTable

    return [soc for soc in SocTable.shipped().socs if soc.startswith(typed)]


def _last_soc(
    _context: click.Context, _parameter: click.Parameter, socs: tuple[str, ...]
) -> str | None:
    if len(set(socs)) > 1:
        say(f"warning: this command takes one --soc, so only {socs[-1]} counts")
    return socs[-1] if socs else None


def soc_option(
    help: str, name: str = "soc", multiple: bool = False, required: bool = False
) -> Callable[[F], F]:
    return click.option(
        "--soc",
        name,
        metavar="SOC",
        help=help,
        required=required,
        multiple=True,
        callback=None if multiple else _last_soc,
        shell_complete=complete_soc,
    )
