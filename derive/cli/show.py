"""`derive show`."""

from __future__ import annotations

import click

from derive.cli.deriving import format_option, show


@click.command("show")
@click.argument("name", required=False)
@format_option
def command(name: str | None, form: str) -> None:
    """List the lectures' topics, or derive the one of this NAME."""
    from derive.lectures import TOPICS

    if name is None:
        width = max(map(len, TOPICS))
        for topic in TOPICS.values():
            click.echo(f"{topic.name:{width}}  {topic.title} ({topic.lecture})")
        return
    if name not in TOPICS:
        raise click.UsageError(f"there is no topic “{name}”; the topics are: {', '.join(TOPICS)}")
    for place, derivation in enumerate(TOPICS[name].derivations):
        if place:
            click.echo("\n")
        show(derivation, form)
