"""Results computed step by step from their starting points, with the checker's verdict on each step."""

from derive.derivation.model import Citation, Derivation, NoClosedForm, Result, Step
