"""Every statement of the library is judged from its own model."""

import pytest

from derive.derivation.entries import verdict_on
from derive.results import Standing, library


@pytest.mark.parametrize("name", library())
def test_each_statement_has_the_standing_that_it_claims(name):
    for statement in library()[name].statements:
        expected = "definition" if statement.standing is Standing.CONVENTION else statement.standing
        assert verdict_on(statement).verdict == expected, statement.latex
