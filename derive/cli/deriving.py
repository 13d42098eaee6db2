"""What the commands that print derivations share."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from derive.cli.console import say
from derive.report.plain import visible

if TYPE_CHECKING:
    from derive.derivation import Derivation

given_option = click.option("--given", multiple=True, metavar="DIRECTIVE", help="Declare or assume this. Repeatable.")
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "latex"]), default="text", help="The form of the derivation."
)


def show(derivation: Derivation, form: str) -> None:
    text = derivation.to_latex() if form == "latex" else str(derivation)
    for line in text.splitlines():
        words = line.lstrip(" ")
        click.echo(" " * (len(line) - len(words)) + visible(words))


def derive_and_show(derive: Callable[[], Derivation], form: str) -> int:
    """The exit status is 1 where there is no closed form."""
    from derive.derivation import NoClosedForm

    try:
        show(derive(), form)
    except NoClosedForm as failure:
        if failure.derivation:
            show(failure.derivation, form)
        say(str(failure))
        return 1
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    return 0
