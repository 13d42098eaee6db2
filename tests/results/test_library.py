"""Every statement of the library is judged from its own model."""

import pytest

from derive.elaborate import read_claim
from derive.judgement import judge_claim
from derive.results import Standing, library


@pytest.mark.parametrize("name", library())
def test_each_statement_has_the_standing_that_it_claims(name):
    for statement in library()[name].statements:
        claim = read_claim(statement.latex, statement.given)
        if statement.standing is not Standing.CONVENTION:
            assert judge_claim(claim).verdict == statement.standing, statement.latex
