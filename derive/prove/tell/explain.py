from derive.prove.scope import current
from derive.terms import Step


def proof(relation, converter):
    return (Step("; ".join(r.words for r in current().fired), relation.left, relation.right, (), relation.op),)
