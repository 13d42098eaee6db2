"""`derive server`."""

from __future__ import annotations

import click


@click.command("server")
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def command() -> None:
    """Underline mistakes in an editor, as they are typed.

    This is a language server. The editor starts it, and speaks to it on standard input and output.
    """
    from derive.server.protocol import serve

    serve()
