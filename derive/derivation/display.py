"""A derivation as plain text, as LaTeX and as Markdown."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derive.typesetting.rows import fitted
from derive.verdicts import Verdict

if TYPE_CHECKING:
    from derive.derivation.model import Derivation, Step

_LOUD = "{} ({}, not proved)"


def _shown(step: Step) -> str:
    return f"{step.sign} {step.right}" if step.continues else step.latex


def _reason(step: Step) -> str:
    reason = step.reason[:1].upper() + step.reason[1:]
    return reason if step.verdict == Verdict.PROVED else _LOUD.format(reason, step.verdict)


def as_text(derivation: Derivation) -> str:
    lines = [derivation.title, *[f"  {assumption}" for assumption in derivation.assumptions], ""]
    for number, step in enumerate(derivation.steps, 1):
        lines += [f"{number:3}. {step.reason} [{step.verdict}]", f"       {_shown(step)}"]
    lines += ["", *[f"Result: {result.latex}" for result in derivation.results]]
    lines += [line for line in (derivation.conclusion, derivation.citation and f"After {derivation.citation}.") if line]
    return "\n".join(lines).replace("$", "").rstrip()


def as_markdown(derivation: Derivation) -> str:
    blocks = [f"**{derivation.title}**", " ".join(derivation.assumptions)]
    for number, step in enumerate(derivation.steps, 1):
        blocks += [f"({number}) {_reason(step)}:", f"$${_shown(step)}$$"]
    blocks += [rf"$$\boxed{{{result.latex}}}$$" for result in derivation.results]
    blocks += [derivation.conclusion, f"After {derivation.citation}." if derivation.citation else ""]
    # A name is the user's own text, and Markdown would pass a tag in it on to the browser.
    return re.sub(r"<(?=[A-Za-z/!?])", "< ", "\n\n".join(filter(None, blocks)))


def as_latex(derivation: Derivation) -> str:
    lines = ["% derive: reset", *[f"% derive: {' '.join(directive.split())}" for directive in derivation.given]]
    lines += [" ".join(derivation.assumptions), ""]
    for step in derivation.steps:
        lines += [f"{_reason(step)}:", rf"\[ {fitted(_shown(step))} \]"]
    lines += [rf"\[ \boxed{{{fitted(result.latex)}}} \]" for result in derivation.results]
    return "\n".join([*lines, derivation.conclusion]).rstrip() + "\n"
