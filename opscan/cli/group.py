"""The list of commands, and the run of the one that the arguments name."""

import os
from importlib import import_module

import click

from opscan.cli.output import Exit
from opscan.errors import unknown_name
from opscan.version import __version__

_COMPLETION_VARIABLE = "_OPSCAN_COMPLETE"
# Each is a module of this package, loaded only when it runs.
_COMMANDS = {
    "Questions": (
        "info",
        "supports",
        "list",
        "show",
        "explain",
        "history",
        "scan",
        "socs",
        "tiling",
    ),
    "Replacements for upstream's scripts": (
        "check-op-supported",
        "cmake",
        "gen-ci-cmd",
        "gen-ops-soc",
        "local-check",
    ),
    "Reviewing a change": ("diff",),
    "Planning CI": ("affected", "matrix"),
    "Checking and fixing": ("check", "rules", "migrate", "port"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{__package__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        typed, known = args[0], self.list_commands(ctx)
        if typed not in known and not typed.startswith("-") and not ctx.resilient_parsing:
            raise click.UsageError(str(unknown_name("command", typed, known)), ctx)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in _COMMANDS.items():
            commands = [(name, self.get_command(ctx, name)) for name in names]
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name, command.get_short_help_str(80))
                        for name, command in commands
                        if command
                    ]
                )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="opscan")
@click.option("--root", multiple=True, hidden=True, help="The same as after the command.")
def main(root: tuple[str, ...]) -> None:
    """Tells exactly which Ascend SoCs each CANN operator registers, without the CANN SDK.

    \b
    Example:
      opscan supports --soc ascend950

    Exit codes: 0 done or yes, 1 no or findings, 2 unusable input, 3 the answer may be incomplete.
    """


def run_command(arguments: list[str]) -> int:
    try:
        if instruction := os.environ.get(_COMPLETION_VARIABLE):
            from click.shell_completion import shell_complete

            return shell_complete(main, {}, "opscan", _COMPLETION_VARIABLE, instruction)
        # Not main(): click would turn a closed pipe and Ctrl-C into exit 1, which means "no".
        with main.make_context("opscan", arguments) as context:
            return main.invoke(context) or Exit.DONE
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
