"""The options that several commands share."""

from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Any, TypeVar

import click

from opscan.cli.output import Exit, say
from opscan.cli.session import Session
from opscan.tree.local import real_path

F = TypeVar("F", bound=Callable[..., Any])


def with_session(command: Callable[..., Exit], *, many_roots: bool = False) -> Callable[..., Exit]:
    """Adds the options of every command, and passes them on as one Session."""

    @click.option(
        "--root",
        "roots",
        multiple=True,
        metavar="DIR",
        help="The repository. Default: the nearest with opscan.toml or .git."
        + (" Repeat it to ask several." if many_roots else ""),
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
        roots: tuple[str, ...],
        defines: tuple[str, ...],
        undefines: tuple[str, ...],
        lenient: bool,
        **own: Any,
    ) -> Exit:
        context = click.get_current_context()
        distinct = _distinct([*context.find_root().params.get("root", ()), *roots])
        if len(distinct) > 1 and not many_roots:
            raise click.UsageError(
                f"{context.info_name} takes one --root; "
                "only supports, list, show and explain take several"
            )
        rev = own.pop("rev", None)
        with closing(Session(distinct, rev, defines, undefines, lenient)) as session:
            return command(session, **own)

    return wrapper


def with_session_of_roots(command: Callable[..., Exit]) -> Callable[..., Exit]:
    """Like `with_session`, for a command that answers for each --root."""
    return with_session(command, many_roots=True)


def _distinct(roots: list[str]) -> list[str]:
    """Each directory once, as it was first spelled."""
    if "" in roots:  # most likely a variable that a script did not set
        if any(roots):
            say("warning: one --root is empty, and is ignored")
        else:
            say("warning: --root is empty, so the root is found from the current directory")
    by_real_path: dict[str, str] = {}
    for root in filter(None, roots):
        by_real_path.setdefault(real_path(root), root)
    return list(by_real_path.values())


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


def kind_option(command: F) -> F:
    return click.option(
        "--kind",
        "kinds",
        type=click.Choice(["kernel", "build", "host", "test"]),
        multiple=True,
        help="Keep only this kind of work; repeat it for more. Default: all.",
    )(command)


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
