"""`derive code`."""

from __future__ import annotations

import click

from derive.cli.console import say
from derive.cli.deriving import given_option

EXAMPLES = """\b
Examples:
  derive code notes.tex > formulas.py
  derive code notes.tex eq:ridge --given 'assume \\lambda > 0'

Exit status: 0 if every equation asked for has code, 1 if one has none, 2 for a wrong call.
"""


@click.command("code", epilog=EXAMPLES)
@click.argument("file")
@click.argument("labels", nargs=-1, metavar="[LABEL]...")
@given_option
def command(file: str, labels: tuple[str, ...], given: tuple[str, ...]) -> int:
    """Write a NumPy module with a function for each labelled equation.

    Without labels, it takes every labelled equation that gives a name its value.
    """
    from derive.codegen.modules import module_of

    try:
        module = module_of(file, labels, given)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    for refusal in module.refusals:
        say(refusal)
    click.echo(module.source.encode(), nl=False)  # Python reads its source as UTF-8, whatever the terminal's encoding
    return int(bool(module.refusals))
