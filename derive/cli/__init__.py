"""The `derive` command. Each subcommand is the `command` of one module, which loads only when it is called."""

from __future__ import annotations

import gc
import glob
import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from derive.cli.console import complain
from derive.version import __version__

COMMANDS = {
    "check": "derive.cli.check",
    "work-out": "derive.cli.work_out",
    "maximum-likelihood": "derive.cli.maximum_likelihood",
    "code": "derive.cli.code",
    "show": "derive.cli.show",
    "report": "derive.cli.report",
    "server": "derive.cli.server",
}

EXAMPLES = """\b
Examples:
  derive check notes.tex
  derive check -e "(a + b)^2 = a^2 + 2ab + b^2"
  derive check --help
"""


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(COMMANDS[cmd_name]).command if cmd_name in COMMANDS else None


@click.group(cls=LazyGroup, epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="derive %(version)s")
def group() -> None:
    """A spell-checker for the mathematics in lecture notes."""


def expanded(argument: str) -> list[str]:
    """What Windows' shells leave to the program: `*`, `?` and the home folder.

    Click would also take the brackets of a file's name for a pattern, and the `$` and `~` of a formula for its own.
    """
    if argument.startswith(("~/", "~" + os.sep)):
        argument = os.path.expanduser(argument)
    if "*" not in argument and "?" not in argument:
        return [argument]
    return sorted(glob.glob(argument.replace("[", "[[]"), recursive=True)) or [argument]


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Any `click.ClickException` that it raises becomes one line and status 2."""
    gc.set_threshold(100_000)  # imports and terms make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its old code page, which has no Greek.
            piped = not stream.isatty() and not os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding="utf-8" if piped else None, errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))  # unwinding stops the workers
    if arguments is None and sys.platform == "win32":
        arguments = [name for argument in sys.argv[1:] for name in expanded(argument)]
    try:
        status = group.main(arguments, prog_name="derive", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        status = 2
    except click.ClickException as error:
        complain(" ".join(line.strip() for line in error.format_message().split("\n")))
        status = 2
    except click.Abort:
        status = 128 + signal.SIGINT
    except OSError as error:  # such as a full disk behind standard output
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error))
        status = 2
    gc.freeze()  # spares the exit its last collections
    sys.exit(status or 0)
