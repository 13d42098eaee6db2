"""`derive show`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING

import click

from derive.cli.console import say
from derive.cli.deriving import format_option, show
from derive.report.plain import visible

if TYPE_CHECKING:
    from derive.derivation import Derivation
    from derive.results import Result, Statement

EXAMPLES = """\b
Examples:
  derive show kalman-gain
  derive show poisson variance
  derive show estimation
"""


@click.command("show", epilog=EXAMPLES)
@click.argument("words", nargs=-1, metavar="[NAME]...")
@click.option("--results", "listing", is_flag=True, help="List the library's results, or those that NAME finds.")
@format_option
def command(words: tuple[str, ...], listing: bool, form: str) -> None:
    """Search the library of standard results and derive one, or derive a topic of the lectures.

    With no NAME, list the topics.
    """
    from derive.cli.entries import known_results
    from derive.lectures import TOPICS
    from derive.results import search

    query = " ".join(words)
    if not query and not listing:
        _table((topic.name, f"{topic.title} ({topic.lecture})") for topic in TOPICS.values())
        say("for the library of standard results, use --results, or give some words to search for")
    elif query in TOPICS and not listing:
        for place, derivation in enumerate(TOPICS[query].derivations):
            if place:
                click.echo("\n")
            show(derivation, form)
    else:
        known = known_results()
        found = [known[query]] if query in known else search(query, known.values()) if query else list(known.values())
        if not found:
            near = get_close_matches("-".join(query.lower().split()), [*TOPICS, *known])
            advice = f"did you mean {' or '.join(near)}?" if near else "`derive show --results` lists the results"
            raise click.UsageError(f"there is no topic or result “{query}”; {advice}")
        if len(found) == 1 and not listing:
            _show_result(found[0], form)
        else:
            _table((result.name, result.title) for result in found)


def _table(rows: Iterable[tuple[str, str]]) -> None:
    rows = list(rows)
    width = max(len(name) for name, _ in rows)
    for name, title in rows:
        click.echo(f"{name:{width}}  {visible(title)}")


def _show_result(result: Result, form: str) -> None:
    derivation, statement = _derivation(result), result.statement
    if form == "latex":
        show(derivation, form)
        if not derivation.steps:
            click.echo(f"% derive: skip\n\\[ {visible(statement.latex)} \\]")
        return
    click.echo(visible(f"{result.title} ({result.name}, {statement.standing})"))
    click.echo(f"  {visible(statement.latex)}\n")
    show(replace(derivation, title="Conditions" if derivation.assumptions else "It has no conditions."), form)
    if result.variants:
        click.echo("\nVariants")
    for variant in result.variants:
        click.echo(f"  {visible(variant.latex)} [{variant.standing}]")
        for line in filter(None, (variant.note, _own_conditions(variant, statement))):
            click.echo(f"      {visible(line)}")


def _derivation(result: Result) -> Derivation:
    from derive.derivation.entries import derivation_of
    from derive.lectures import TOPICS

    if result.section:
        topic, section = result.section
        return TOPICS[topic].by_name[section]
    return derivation_of(result.statement, result.title)


def _own_conditions(variant: Statement, main: Statement) -> str:
    from derive.derivation.reading import in_words

    inherited = len(main.given) if variant.given[: len(main.given)] == main.given else 0
    return " ".join(map(in_words, variant.given[inherited:])).replace("$", "")
