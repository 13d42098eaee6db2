"""One run of the checker: read and plan every input, answer each distinct question once, and gather the reports."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import NamedTuple

from derive.context.links import Link
from derive.diagnose.answers import Answer
from derive.documents.model import Document, DocumentError
from derive.engine.cache import Cache
from derive.engine.findings import FileReport
from derive.engine.manuscript import Manuscript
from derive.engine.planning import Plan, Question, plan
from derive.engine.pool import Pool
from derive.engine.withholding import Harm, has_certain_fix, withhold_unsafe
from derive.engine.worker import Stopped, describe_bug
from derive.results import Result
from derive.results.built_in import results_of, subject_files

# Backstops. Budgets that count steps end the work long before these.
SECONDS_A_RELATION = 30
SECONDS_A_FILE = 120
Sources = dict[tuple[str, int | None], str]  # the text that was checked, by path and cell
Progress = Callable[[str, int, int], None]  # the stage, how much of it is done, and its total


class Input(NamedTuple):
    name: str
    read: Callable[[], Document]  # called in a worker, so it must pickle
    directives: tuple[str, ...] = ()
    explained: bool = False  # each proof is wanted in a teacher's steps
    results: tuple[Result, ...] = ()  # the course's own, beside the library


@dataclass
class Outcome:
    reports: list[FileReport] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # one for each input that could not be read
    sources: Sources = field(default_factory=dict)
    harms: list[Harm] = field(default_factory=list)  # why some fixes are not certain after all


class _Planned(NamedTuple):
    given: Input
    plan: Plan
    path: str
    included: list[str]
    sources: Sources


def run(
    inputs: Sequence[Input],
    pool: Pool,
    cache: Cache | None = None,
    strict: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Outcome:
    outcome = Outcome()
    documents = []
    for given, result in zip(inputs, _plan_all(inputs, pool, strict, progress), strict=True):
        if isinstance(result, _Planned):
            documents.append(result)
        elif isinstance(result, Stopped):
            outcome.errors.append(f"{given.name}: not checked: {result.cause}")
        else:
            outcome.errors.append(result)
    documents = _outermost(documents)
    questions = {question.key: question for document in documents for question in document.plan.questions}
    answers = _answer_all(questions, pool, cache, progress)
    listed: dict[str, FileReport] = {}  # a file that is reached twice has its first report
    for document in documents:
        outcome.sources |= document.sources
        try:
            reports = document.plan.reports([answers[question.key] for question in document.plan.questions])
        except Exception as error:  # a bug that one file meets must not lose the others
            outcome.errors.append(f"{document.path}: not checked: {describe_bug(error)}")
            continue
        reports = [found for found in reports if listed.setdefault(os.path.realpath(found.path), found) is found]
        if any(has_certain_fix(finding) for report in reports for finding in report.relations):
            ((_, vetted),) = pool.run([partial(_vetted, document.given, reports)], SECONDS_A_FILE)
            if isinstance(vetted, Stopped):
                outcome.errors.append(f"{document.path}: not checked: {vetted.cause}")
                continue
            reports, harms = vetted
            outcome.harms += harms
        outcome.reports += reports
    return outcome


def _vetted(given: Input, reports: list[FileReport]) -> tuple[list[FileReport], list[Harm]]:
    """Few documents have a certain fix, so those are read again, and no plan need carry its formulas."""
    return withhold_unsafe(reports, Manuscript([given.read]))


def _plan_all(inputs: Sequence[Input], pool: Pool, strict: bool, progress: Progress) -> list[_Planned | Stopped | str]:
    results = {}
    tasks = [partial(_plan, given, strict) for given in inputs]
    with closing(pool.run(tasks, SECONDS_A_FILE, _preparations() if pool.forks else ())) as finished:
        for index, result in finished:
            results[index] = result
            progress("reading", len(results), len(inputs))
    return [results[index] for index in range(len(inputs))]


def _preparations() -> Iterator[object]:
    """What answering needs, in short steps. It is loaded while the files are read, and later workers inherit it."""
    for module in ("flint", "derive.elaborate", "derive.evaluate", "derive.prove", "derive.engine.answering"):
        yield import_module(module)
    yield from map(results_of, subject_files())


def _plan(given: Input, strict: bool) -> _Planned | str:
    try:
        document = given.read()
    except DocumentError as error:
        return str(error)
    sources = {(item.source.path, item.source.cell): item.source.text for item in document.items}
    return _Planned(
        given,
        plan(document, strict=strict, given=given.directives, explained=given.explained, results=given.results),
        document.path,
        document.included,
        sources,
    )


def _outermost(documents: list[_Planned]) -> list[_Planned]:
    """Drop each document that another includes: only there does it have its macros and definitions."""
    reached, kept = set[str](), []
    for index, document in sorted(enumerate(documents), key=lambda pair: -len(pair[1].included)):
        if os.path.realpath(document.path) not in reached:
            reached.update(os.path.realpath(path) for path in (document.path, *document.included))
            kept.append(index)
    return [documents[index] for index in sorted(kept)]


def _answer_all(
    questions: dict[str, Question], pool: Pool, cache: Cache | None, progress: Progress
) -> dict[str, Answer]:
    answers = {key: Answer.from_json(text) for key, text in (cache.load(questions) if cache else {}).items()}
    keys = [key for key in questions if key not in answers]
    tasks = [partial(answer_as_text, questions[key].link) for key in keys]
    if keys and pool.forks:
        import_module("derive.engine.answering")  # once here, rather than once in every worker
    try:
        with closing(pool.run(tasks, SECONDS_A_RELATION)) as finished:
            for index, result in finished:
                answers[keys[index]] = answer = answer_from(result)
                if cache and isinstance(result, str) and not answer.cut_short:
                    cache.store(keys[index], result)
                progress("checking", len(answers), len(questions))
    finally:
        if cache:
            cache.save()
    return answers


def answer_as_text(link: Link) -> str:
    """The answer as the cache holds it, so that a fresh one and a remembered one cannot differ."""
    from derive.engine.answering import answer

    return answer(link).to_json()


def answer_from(result: str | Stopped) -> Answer:
    return Answer.stopped(*result) if isinstance(result, Stopped) else Answer.from_json(result)
