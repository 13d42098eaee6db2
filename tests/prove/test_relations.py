"""The course's relations, and a slice of the soundness run."""

from itertools import islice

import pytest

from benchmarks import soundness
from benchmarks.corpus import cases
from derive.prove import prove


def name(case):
    return f"line {case.line}"


@pytest.mark.parametrize("case", [case for case in cases() if case.provable], ids=name)
def test_true_relation_is_proved(case):
    assert prove(case.claim).proved, case.latex


@pytest.mark.parametrize("case", [case for case in cases() if not case.truth], ids=name)
def test_false_relation_is_not_proved(case):
    assert not prove(case.claim).proved, case.latex


def test_no_mutant_or_random_term_is_wrongly_proved():
    records = list(islice(soundness.records(first_seed=1_000_000), 160))
    assert [record for record in records if record.dispute] == []
    assert {record.kind for record in records if record.confirmed} == set(soundness.KINDS)
