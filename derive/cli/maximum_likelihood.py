"""`derive maximum-likelihood`."""

from __future__ import annotations

import click

from derive.cli.deriving import derive_and_show, format_option, given_option

EXAMPLES = r"""{keep}
Example:
  derive maximum-likelihood "\lambda e^{-\lambda x}" --data x --parameter "\lambda" \
      --given "let \lambda, x \in \mathbb{R}_{>0}"

Exit status: 0 with a closed form, 1 with none, 2 for a wrong call.
""".replace("{keep}", "\b")


@click.command("maximum-likelihood", epilog=EXAMPLES)
@click.argument("density")
@click.option("--data", multiple=True, required=True, metavar="NAME", help="The name of a sample. Repeatable.")
@click.option(
    "--parameter", "parameters", multiple=True, required=True, metavar="NAME", help="Estimate this. Repeatable."
)
@click.option("--prior", metavar="DENSITY", help="A density of the parameters, for their MAP estimates.")
@given_option
@format_option
def command(
    density: str,
    data: tuple[str, ...],
    parameters: tuple[str, ...],
    prior: str | None,
    given: tuple[str, ...],
    form: str,
) -> int:
    """Derive the maximum-likelihood estimates of a density's parameters."""
    from derive.derivation import maximum_likelihood

    return derive_and_show(lambda: maximum_likelihood(density, data, parameters, given, prior), form)
