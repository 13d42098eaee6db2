"""A claim to a proof, or none found; also the calculus that derivations use."""

from derive.prove.results import Attempt, Worked
from derive.terms import Claim, alpha_equal


def prove(claim: Claim, effort: str = "full") -> Attempt:
    relation = claim.relation
    return Attempt(relation.op == "=" and not relation.left.children and alpha_equal(relation.left, relation.right))
