"""Documents that are checked again at every keystroke, by a worker that stays and with the answers so far at hand."""

from __future__ import annotations

import gc
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import NamedTuple, TypeVar

from derive.diagnose.answers import Answer
from derive.documents import Document, DocumentError
from derive.engine.findings import Finding
from derive.engine.planning import Plan, Question, findings_of, plan
from derive.engine.run import SECONDS_A_FILE, SECONDS_A_RELATION, Input, answer_as_text, answer_from
from derive.engine.worker import Spawned, Stopped

T = TypeVar("T")

MOST_ANSWERS = 5_000  # beyond those of the document in hand; the least recently used are dropped
SECONDS_OF_GRACE = 1.0  # for stale work to end by itself, since a new worker takes about as long to start
SECONDS_BETWEEN_LOOKS = 0.02


class Stale(Exception):
    """The text has changed, so nobody wants the rest of this check."""


class Cursor(NamedTuple):
    path: str
    line: int


class Located(NamedTuple):
    path: str
    finding: Finding
    question: Question | None = None  # None if it needed no judge


@dataclass(frozen=True)
class Snapshot:
    """A document, with the findings of the chains that are answered so far."""

    document: Document
    plan: Plan
    questions: dict[int, Question]  # by site
    findings: tuple[Located, ...]

    def question_of(self, finding: Finding) -> Question | None:
        return next((found.question for found in self.findings if found.finding is finding), None)


class Workspace:
    """For one thread at a time. `is_stale` is asked all the while, and ends a check by raising `Stale`."""

    def __init__(self, is_stale: Callable[[], bool] = lambda: False) -> None:
        self._is_stale = is_stale
        self._worker: Spawned | None = None
        self._is_loaded = False
        self._answers: OrderedDict[str, Answer] = OrderedDict()

    def check(self, given: Input, cursor: Cursor | None = None) -> Iterator[Snapshot]:
        """Yield what is known once the chain at the cursor is answered, at each further alarm, and at the end.

        Raises `DocumentError` if the document cannot be read.
        """
        planned = self.run(partial(_plan, given), SECONDS_A_FILE)
        if isinstance(planned, Stopped):
            raise DocumentError(f"{given.name}: not checked: {planned.cause}")
        if isinstance(planned, str):
            raise DocumentError(planned)
        document, made = planned
        asked = (place for place in range(len(made.sites)) if place not in made.settled)
        questions = dict(zip(asked, made.questions, strict=True))
        self._forget_others(made.questions)

        chains: dict[int, list[int]] = {}
        for place, site in enumerate(made.sites):
            chains.setdefault(site.chain, []).append(place)
        edited = {site.chain for site in made.sites if cursor and site.is_on(*cursor)}
        unknown = {made.sites[place].chain for place, asked in questions.items() if asked.key not in self._answers}
        later = unknown - edited

        found, has_news = [Located(*entry) for entry in made.unreadable], True
        for chain in sorted(chains, key=later.__contains__):
            if chain in later and has_news:
                yield Snapshot(document, made, questions, tuple(found))
                has_news = False
            answers = [made.settled.get(place) or self._answer(questions[place]) for place in chains[chain]]
            located = findings_of([made.sites[place] for place in chains[chain]], answers)
            has_news |= any(finding.alarm for _, finding in located)
            found += [
                Located(*entry, questions.get(place)) for entry, place in zip(located, chains[chain], strict=True)
            ]
        yield Snapshot(document, made, questions, tuple(found))

    def explain(self, question: Question) -> Answer:
        """Its answer with a teacher's steps, which take too long to find for every relation at every keystroke."""
        self._forget_others([])
        return self._answer(Question(replace(question.link, explained=True), f"{question.key}, explained"))

    def close(self) -> None:
        if self._worker:
            self._worker.kill()
        self._worker, self._is_loaded = None, False

    def _forget_others(self, questions: list[Question]) -> None:
        for question in questions:
            if question.key in self._answers:
                self._answers.move_to_end(question.key)
        while len(self._answers) > MOST_ANSWERS + len(questions):
            self._answers.popitem(last=False)

    def _answer(self, question: Question) -> Answer:
        if question.key not in self._answers:
            result = self.run(partial(answer_as_text, question.link), SECONDS_A_RELATION)
            # One that was stopped is kept too, or every keystroke would wait for it again.
            self._answers[question.key] = answer_from(result)
        return self._answers[question.key]

    def run(self, task: Callable[[], T], seconds: float) -> T | Stopped:
        """In the worker, so the task must pickle. If the worker dies it has a second try: it may not be to blame."""
        try:
            return self._attempt(task, seconds)
        except ChildProcessError:
            try:
                return self._attempt(task, seconds)
            except ChildProcessError as death:
                return Stopped(str(death))

    def _attempt(self, task: Callable[[], T], seconds: float) -> T | Stopped:
        if self._is_stale():
            raise Stale
        if not self._worker:
            self._worker = Spawned()
            self._worker.assign([0], [_load], SECONDS_A_FILE)
        if not self._is_loaded:  # an edit leaves it to load, or steady typing would never let a worker start
            while not self._worker.has_news(SECONDS_BETWEEN_LOOKS):
                if self._is_stale():
                    raise Stale
            if isinstance(failure := self._receive(self._worker), Stopped):
                raise ChildProcessError(failure.cause)
            self._is_loaded = True
            return self._attempt(task, seconds)
        worker = self._worker
        worker.assign([0], [task], seconds)
        while not worker.has_news(SECONDS_BETWEEN_LOOKS):
            taken = time.monotonic() - worker.since
            if taken > seconds:
                self.close()
                return Stopped(f"it took more than {seconds:g} seconds")
            if taken > SECONDS_OF_GRACE and self._is_stale():
                self.close()
                raise Stale
        return self._receive(worker)  # type: ignore[return-value]

    def _receive(self, worker: Spawned) -> object:
        result = worker.receive()
        worker.batch.clear()
        if isinstance(result, Stopped) and worker.has_died:
            self.close()
            raise ChildProcessError(result.cause)
        if worker.spent:
            self.close()
        return result


def _load() -> None:
    import_module("derive.engine.answering")
    gc.freeze()
    # Each text's sentences refer to each other. With a batch's rare collections, they would pile up for hours.
    gc.set_threshold(10_000, 2, 2)


def _plan(given: Input) -> tuple[Document, Plan] | str:
    try:
        document = given.read()
    except DocumentError as error:
        return str(error)
    return document, plan(document, given=given.directives, results=given.results)
