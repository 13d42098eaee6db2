"""Every statement of the library is judged from its own model."""

from collections import Counter
from dataclasses import replace
from importlib.resources import files

import pytest

from derive.derivation.entries import derivation_of, verdict_on
from derive.evaluate import Effort
from derive.forms.errors import ReadingError
from derive.lectures import TOPICS
from derive.results import Standing, library
from derive.results.built_in import result_in
from derive.results.index import INDEX, index_text, listings
from tests.checking.notes import findings

THEOREMS = [name for name, result in library().items() if result.statement.standing is Standing.PROVED]


@pytest.mark.parametrize("name", library())
def test_each_statement_has_the_standing_that_it_claims(name):
    for statement in library()[name].statements:
        expected = statement.standing if statement.standing.is_judged else "definition"
        sampling = Effort.QUICK if statement.standing is Standing.PROVED else Effort.FULL
        assert verdict_on(statement, sampling).verdict == expected, statement.latex


def test_every_written_name_can_be_read():
    for result in library().values():
        for written in {name for statement in result.statements for name in statement.written}:
            loose = replace(result.statement, given=(), quantity=written, value="0", strict=False)
            try:
                verdict_on(replace(loose, standing=Standing.CONVENTION))
            except ReadingError as error:
                pytest.fail(f"{result.name}: {written}: {error}")


@pytest.mark.parametrize("name", THEOREMS[::40])
def test_a_wrong_value_is_not_confirmed(name):
    statement = library()[name].statement
    wrong = replace(statement, sign="=", value=rf"3 \left({statement.value}\right)")
    assert not verdict_on(wrong, Effort.QUICK).holds


@pytest.mark.parametrize(
    "name",
    ["kalman-gain", "least-squares", "beta-binomial-mean", "sherman-morrison", "quotient-rule", "cauchy-schwarz"],
)
def test_a_derivation_is_proved_step_by_step(name):
    derivation = derivation_of(library()[name].statement, "")
    assert derivation.steps
    assert derivation.proved


def test_a_statement_quoted_under_its_name_raises_no_alarm():
    quoted = [(result, found) for result in library().values() for found in result.statements if found.written][::5]
    assert len(quoted) > 100
    for result, statement in quoted:
        lead = f"## {result.title}\n\nRecall the {result.called[0]} {''.join(statement.only[:1])}. We have"
        (finding,) = findings(f"{lead}\n$${statement.written[0]} {statement.sign} {statement.value}$$\n")[-1:]
        assert not finding.alarm, finding.text


def test_no_name_is_used_twice():
    subjects = files("derive.results").joinpath("subjects").iterdir()
    lines = (line for subject in subjects for line in subject.read_text(encoding="utf-8").splitlines())
    names = Counter(line.removeprefix("[results.").removesuffix("]") for line in lines if line.startswith("[results."))
    assert names == Counter(list(library()))
    assert len(names) >= 250
    assert names.keys().isdisjoint(TOPICS)


def test_the_index_is_current():
    assert INDEX.read_text(encoding="utf-8") == index_text(), "run: python -m derive.results"


def test_an_entry_read_alone_is_the_one_in_its_subject():
    assert [result_in(found.file, found.name) for found in listings()] == list(library().values())


def test_an_entry_takes_its_model_and_quantity_from_a_topic():
    result = library()["biased-variance"]
    assert result.section == ("bias", "biased_variance")
    assert result.statement.quantity == "E[v]"
    assert r"let X_m \sim \mathcal{N}(\mu, \sigma^2) for m = 1..M" in result.statement.given
