"""Why a relation has its verdict: its role, the facts that reach it, the readings that were tried, and the evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from derive.context import facts
from derive.diagnose.examine import examine
from derive.diagnose.trials import Trials
from derive.documents import Document
from derive.elaborate.assumptions import assumptions
from derive.engine.answering import answer
from derive.engine.describing import WIDEST, described, provenance
from derive.engine.findings import Finding
from derive.engine.planning import findings_of, plan
from derive.engine.sites import Site
from derive.forms.printing import outline
from derive.results import Result
from derive.terms import to_latex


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
        yield f"  {result}: {to_latex(reading.claim.relation)[:WIDEST]}"
        unfolded = [f"{outline(found.subject)} is unfolded" for found in reading.definitions if found.subject]
        yield from (f"    {text}" for text in filter(None, ["; ".join((*assumptions(reading), *unfolded))]))
    yield from dict.fromkeys(f"  none: {unread.error}" for unread in trials.unread)


def _conclusion(finding: Finding) -> Iterator[str]:
    yield f"evidence: {finding.evidence or 'none'}"
    fix = finding.fix.message if finding.fix else None
    yield "; ".join(filter(None, (f"verdict: {finding.verdict}", finding.reason, finding.detail, fix)))
