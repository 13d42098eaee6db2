"""`derive code`."""

from __future__ import annotations

import os

import click

from derive.cli.console import say
from derive.cli.deriving import given_option
from derive.cli.entries import entries_named, nearest_entries
from derive.results import Result

EXAMPLES = """\b
Examples:
  derive code notes.tex > formulas.py
  derive code notes.tex eq:ridge --given "assume \\lambda > 0"
  derive code kalman-gain softmax

Exit status: 0 if every equation asked for has code, 1 if one has none, 2 for a wrong call.
"""


@click.command("code", epilog=EXAMPLES)
@click.argument("file", metavar="FILE|RESULT")
@click.argument("labels", nargs=-1, metavar="[LABEL|RESULT]...")
@given_option
def command(file: str, labels: tuple[str, ...], given: tuple[str, ...]) -> int:
    """Write a NumPy module with a function for each labelled equation.

    Without labels, it takes every labelled equation that gives a name its value. In the place of a file and its
    labels, name results of the library.
    """
    from derive.codegen.modules import module_of, module_of_entries

    try:
        if os.path.exists(file) or not entries_named(file):
            module = module_of(file, labels, given)
        else:
            module = module_of_entries([entry for name in (file, *labels) for entry in _entries(name)], given)
    except ValueError as error:
        raise click.ClickException(str(error)) from None
    for refusal in module.refusals:
        say(refusal)
    click.echo(module.source.encode(), nl=False)  # Python reads its source as UTF-8, whatever the terminal's encoding
    return int(bool(module.refusals))


def _entries(name: str) -> list[Result]:
    if not (found := entries_named(name)):
        raise ValueError(f"{name}: no such result{nearest_entries(name)}")
    return found
