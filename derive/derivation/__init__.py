"""Results computed step by step from their starting points, with the checker's verdict on each step."""

from derive.derivation.agreement import assert_agrees
from derive.derivation.closed_forms import work_out
from derive.derivation.likelihood import maximum_likelihood
from derive.derivation.model import Citation, Derivation, NoClosedForm, Result, Step
