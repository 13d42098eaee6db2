"""Why a relation has its verdict: its role, the facts that reach it, the readings that were tried, and the evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import fields
from enum import Enum

from derive.context import facts
from derive.context.facts import Fact
from derive.diagnose.examine import examine
from derive.diagnose.trials import Trials
from derive.documents import Document
from derive.elaborate.assumptions import assumptions
from derive.engine.answering import answer
from derive.engine.findings import Finding
from derive.engine.planning import findings_of, plan
from derive.engine.sites import Site, Spot
from derive.forms.base import Form
from derive.forms.names import Name
from derive.forms.printing import outline
from derive.results import Result
from derive.terms import to_latex

_MOST_RESULTS = 4
_WIDEST = 160  # characters of a formula


def explain(
    document: Document, line: int, strict: bool = False, given: Sequence[str] = (), results: tuple[Result, ...] = ()
) -> list[str]:
    """The account of each relation on a line of the document's own file, as lines of text."""
    made, lines = plan(document, strict, given, results=results), list[str]()
    links = dict(
        zip((place for place in range(len(made.sites)) if place not in made.settled), made.questions, strict=True)
    )
    chains = {site.chain for site in made.sites if site.is_on(document.path, line)}
    for chain in sorted(chains):
        places = [place for place, site in enumerate(made.sites) if site.chain == chain]
        answers = [made.settled.get(place) or answer(links[place].link) for place in places]
        located = findings_of([made.sites[place] for place in places], answers)
        for place, (_, finding) in zip(places, located, strict=True):
            if made.sites[place].is_on(document.path, line):
                lines += [" ".join(finding.text.split())]
                account = _account(made.sites[place], Trials(links[place].link)) if place in links else ()
                lines += [f"  {text}" for text in (*account, *_conclusion(finding))]
    return lines


def _account(site: Site, trials: Trials) -> Iterator[str]:
    link = trials.link
    examine(trials)
    yield f"role: {link.role}"
    consulted = {fact for trial in trials.made for fact in trial.reading.facts}
    yield "facts:" if link.scope.known else "facts: none"
    for fact, spot in zip(link.scope.known, site.facts, strict=True):
        if fact in consulted or not isinstance(fact.property, facts.UsedAs | facts.Carries):
            yield f"  {described(fact)} ({provenance(fact, spot)}{', consulted' * (fact in consulted)})"
    yield "readings:" if trials.made or trials.unread else "readings: none"
    for reading, result, *_ in trials.made:
        yield f"  {result}: {to_latex(reading.claim.relation)[:_WIDEST]}"
        unfolded = [f"{outline(found.subject)} is unfolded" for found in reading.definitions if found.subject]
        yield from (f"    {text}" for text in filter(None, ["; ".join((*assumptions(reading), *unfolded))]))
    yield from dict.fromkeys(f"  none: {unread.error}" for unread in trials.unread)


def described(fact: Fact) -> str:
    if isinstance(fact.property, facts.Mentions):
        near = [found.name for found in fact.property.results if found.nearness >= facts.Nearness.NEAR]
        return f"the text calls up {', '.join(near[:_MOST_RESULTS]) or 'results earlier in the section'}"
    kind = "".join(f" {letter.lower()}" if letter.isupper() else letter for letter in type(fact.property).__name__)
    parts = [(part.name, getattr(fact.property, part.name), part.default) for part in fields(fact.property)]
    shown = [
        name.replace("_", " ") if value is True else _shown(value) for name, value, usual in parts if value != usual
    ]
    return f"{outline(fact.subject)[:_WIDEST] if fact.subject else 'all names'}:{kind} {', '.join(shown)}".rstrip()


def _shown(value: object) -> str:
    if isinstance(value, Name):
        return value.latex
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_shown, value)) + "]"
    if isinstance(value, Enum):
        return value.name.lower().replace("_", " ")
    return outline(value)[:_WIDEST] if isinstance(value, Form) else "any" if value is None else str(value)


def provenance(fact: Fact, spot: Spot | None) -> str:
    where = f", line {spot[0].position(spot[1])[0]}" if spot else ""
    return f"{_shown(fact.source)}{where}, {_shown(fact.force)}"


def _conclusion(finding: Finding) -> Iterator[str]:
    yield f"evidence: {finding.evidence or 'none'}"
    yield "; ".join(
        filter(
            None,
            (
                f"verdict: {finding.verdict}",
                finding.reason,
                finding.detail,
                finding.fix.message if finding.fix else None,
            ),
        )
    )
