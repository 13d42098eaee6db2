"""A claim to a proof, or none found; also the calculus that derivations use."""

from derive.prove.prover import prove
from derive.prove.results import Attempt, Effort, Worked
from derive.prove.sympy_bridge import to_sympy
from derive.prove.work import closed_form, simplify, solve
