"""Seeded samples of the whole library: quoted in other letters a result matches, and with a slip it does not."""

import random
import re

import pytest

from derive.diagnose import standard
from derive.diagnose.answers import Answer
from derive.diagnose.trials import Diagnosis, Trials
from derive.documents import read_text
from derive.engine.planning import plan
from derive.matching.patterns import Pattern
from derive.matching.sketches import glance_at
from derive.results import library, results_in
from derive.verdicts import Evidence, Verdict

SAMPLE = 60
# Letters that play no fixed part in any formula, and some that no entry uses.
RENAMED = {
    r"\\alpha": r"\\zeta",
    r"\\beta": r"\\xi",
    r"\\lambda": r"\\kappa",
    r"\\theta": r"\\vartheta",
    r"\\gamma": r"\\iota",
}
SLIPS = [(r" \+ ", " - "), (r" - ", " + "), (r"\^2", ""), (r"\^\{-1\}", "")]


def links(text, results=()):
    return [question.link for question in plan(read_text(text, "notes", "markdown"), results=results).questions]


def compared(text, results=()):
    """By the library alone: the judges would decide many of these without it."""
    return standard.compared(Trials(links(text, results)[-1]), Diagnosis(Answer(Verdict.DEFINITION))).answer


def quoted(result, value):
    statement = result.statement
    formula = f"{(*statement.written, statement.quantity)[0]} {statement.sign} {value}"
    for letter, other in RENAMED.items():
        formula = re.sub(letter + "(?![a-z])", other, formula)
    return f"## {result.called[-1]}\n\nWe recall the {result.called[0]}:\n$${formula}$$\n"


@pytest.fixture(scope="module")
def sample():
    """Results long enough to tell by their value."""
    long = [result for result in library().values() if len(result.statement.value) > 25]
    return random.Random(0).sample(long, SAMPLE)


def test_a_quoted_result_matches_and_is_never_an_alarm(sample):
    answers = {result.name: compared(quoted(result, result.statement.value)) for result in sample}
    assert [name for name, answer in answers.items() if answer.evidence] == []
    assert sum(answer.matches is not None for answer in answers.values()) >= 0.9 * SAMPLE


def test_a_planted_slip_never_matches_and_is_mostly_an_alarm(sample):
    rng, answers = random.Random(1), {}
    for result in sample:
        value = result.statement.value
        wrong = [value[: at.start()] + new + value[at.end() :] for old, new in SLIPS for at in re.finditer(old, value)]
        wrong = [found for found in wrong if found not in (variant.value for variant in result.variants)]
        if wrong:
            answers[text] = compared(text := quoted(result, rng.choice(wrong)))
    assert [text for text, answer in answers.items() if answer.matches] == []
    assert sum(answer.evidence is Evidence.STANDARD for answer in answers.values()) >= 0.75 * len(answers) > 20


def test_no_statement_is_ruled_out_by_its_own_sketch():
    patterns = [Pattern(result, statement) for result in library().values() for statement in result.statements]
    ruled_out = [own.statement.value for own in patterns if not own.sketch.may_have_value(glance_at(own.value))]
    assert ruled_out == []


def test_a_course_entry_is_matched_and_is_part_of_the_cache_key():
    def course(statement):
        entry = {"called": "drag force", "statement": statement, "standing": "convention"}
        return results_in({"results": {"drag": entry}}, "Mechanics")

    ours, changed = course(r"F = \frac{1}{2} \rho c A v^2"), course(r"F = \rho c A v^2")
    text = "The drag force is\n$$F = \\frac{S k d}{2} u^2$$\n"
    assert compared(text, ours).matches == "drag"
    assert compared(text).matches is None
    assert len({repr(links(text, results)) for results in (ours, changed, ())}) == 3
