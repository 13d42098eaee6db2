"""Entries of the library as a sheet of derivations, or as a card of formulas."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from derive.derivation.entries import derivation_of
from derive.derivation.reading import in_words
from derive.lectures import TOPICS
from derive.report.sheets import page
from derive.report.sheets.lectures import EXERCISE, derivation_blocks
from derive.results import Result, Standing, Statement
from derive.typesetting.escaping import escape

_TESTED = " (tested, not proved)"


def entries_sheet(entries: Sequence[Result], exercise: bool) -> str:
    def blocks(entry: Result) -> Iterator[str]:
        if entry.section:
            topic, section = entry.section
            return derivation_blocks(TOPICS[topic].by_name[section], exercise)
        derivation = derivation_of(entry.statement, entry.title)
        return derivation_blocks(derivation, exercise, "" if derivation.results else _formula(entry.statement))

    opening = ["% derive: strict", r"\renewcommand{\thesubsection}{\arabic{subsection}}", EXERCISE * exercise]
    return _document("Exercises" if exercise else "Derivations", entries, opening, blocks)


def formula_card(entries: Sequence[Result], exercise: bool) -> str:
    """As an exercise, it has only the left side of each formula."""

    models: list[tuple[str, ...]] = [()]

    def blocks(entry: Result) -> Iterator[str]:
        statement, above = entry.statement, set(models[-1])
        formula = page.display(_formula(statement, blank=exercise), skip=True)
        shared = above if above <= set(statement.given) else set()
        words = ["As above."] * bool(shared) + [in_words(x) for x in statement.given if x not in shared]
        models.append(statement.given)
        label = page.prose(entry.title) + _TESTED * (statement.standing is Standing.TESTED)
        yield page.labelled(label, rf"{formula}{page.BLANK * exercise}\par\aside{{{page.prose(' '.join(words))}}}")

    return _document("Formulas", entries, [], blocks)


def _formula(statement: Statement, blank: bool = False) -> str:
    is_read = not statement.standing.is_judged
    left = statement.written[0] if is_read and statement.written else statement.quantity
    return f"{left} {statement.sign} {'' if blank else statement.value}"


def _document(
    title: str, entries: Sequence[Result], opening: list[str], blocks: Callable[[Result], Iterable[str]]
) -> str:
    subjects = dict.fromkeys(entry.subject for entry in entries)
    body = list(opening)
    for subject in subjects:
        body += [rf"\section*{{{escape(subject)}}}"] * (len(subjects) > 1)
        body += [block for entry in entries if entry.subject == subject for block in blocks(entry)]
    return page.document(title, escape(next(iter(subjects))) if len(subjects) == 1 else "", body)
