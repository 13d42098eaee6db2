"""`derive work-out`."""

from __future__ import annotations

import click

from derive.cli.deriving import derive_and_show, format_option, given_option

EXAMPLES = r"""{keep}
Example:
  derive work-out "\int_0^\infty x^2 e^{-ax} dx" --given "assume a > 0"

Exit status: 0 with a closed form, 1 with none, 2 for a wrong call.
""".replace("{keep}", "\b")


# A formula may open with a minus sign.
@click.command(
    "work-out", epilog=EXAMPLES, context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]}
)
@click.argument("expression")
@given_option
@format_option
def command(expression: str, given: tuple[str, ...], form: str) -> int:
    """Bring an integral, expectation, derivative or determinant to closed form."""
    from derive.derivation import work_out

    return derive_and_show(lambda: work_out(expression, given), form)
