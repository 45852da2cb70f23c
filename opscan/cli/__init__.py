"""The command line. Only this package prints or exits."""

import gc
import io
import os
import signal
import sys
from importlib import import_module

import click

from opscan.cli.output import Exit, say
from opscan.errors import OpscanError
from opscan.version import __version__

_COMPLETION_VARIABLE = "_OPSCAN_COMPLETE"
# Each is a module of this package, loaded only when it runs.
_COMMANDS = {
    "Questions": ("info", "supports", "list", "show", "scan", "socs", "tiling"),
    "Replacements for upstream's scripts": (
        "check-op-supported",
        "cmake",
        "gen-ci-cmd",
        "gen-ops-soc",
        "local-check",
    ),
    "Reviewing a change": ("diff",),
    "Planning CI": ("affected", "matrix"),
    "Checking and fixing": ("check", "rules", "migrate"),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in _COMMANDS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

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
@click.option("--root", hidden=True, help="The same as after the command.")
def main(root: str | None) -> None:
    """Tells exactly which Ascend SoCs each CANN operator registers, without the CANN SDK.

    \b
    Example:
      opscan supports --soc ascend950

    Exit codes: 0 done or yes, 1 no or findings, 2 unusable input, 3 the answer may be incomplete.
    """


class _Terminated(BaseException):
    """Raised for SIGTERM and SIGHUP, so that workers and programs are ended on the way out."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def _raise_terminated(signal_number: int, _frame: object) -> None:
    raise _Terminated(signal_number)


def _prepare_process() -> None:
    if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
        # Paths in lists, configs and includes are UTF-8,
        # and must equal those on disk in any locale.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(200_000)  # a run is short, and makes many objects that all stay
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as nohup sets it
            signal.signal(number, _raise_terminated)


def run() -> None:
    """The one place where errors become a line and an exit code."""
    _prepare_process()
    try:
        status = _outcome()
        sys.stdout.flush()
    except _Terminated as terminated:
        # Whoever sent the signal must see that it ended the process.
        signal.signal(terminated.signal_number, signal.SIG_DFL)
        signal.raise_signal(terminated.signal_number)
        status = 128 + terminated.signal_number
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = Exit.CLOSED_PIPE
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        say(f"error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
        status = Exit.BAD_INPUT
    os._exit(status)  # all is written, and taking the model apart would add a twentieth to the run


def _outcome() -> int:
    try:
        if instruction := os.environ.get(_COMPLETION_VARIABLE):
            from click.shell_completion import shell_complete

            return shell_complete(main, {}, "opscan", _COMPLETION_VARIABLE, instruction)
        # Not main(): click would turn a closed pipe and Ctrl-C into exit 1, which means "no".
        with main.make_context("opscan", sys.argv[1:]) as context:
            return main.invoke(context) or Exit.DONE
    except click.exceptions.Exit as finished:
        return finished.exit_code
    except click.ClickException as error:
        error.show()
        return Exit.BAD_INPUT
    except OpscanError as error:
        say(f"error: {error}")
        return Exit.BAD_INPUT
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except OSError:
        raise
    except Exception:
        sys.excepthook(*sys.exc_info())
        say("error: this is a fault in opscan; please report it")
        return Exit.CRASH
