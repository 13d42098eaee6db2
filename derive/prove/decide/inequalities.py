from derive.prove.normal import signs
from derive.prove.convert import MASKS


def holds(relation, gap, known, converter):
    return len(gap) == 1 and not relation.left.shape and not signs.sign(gap[0]) & ~MASKS[relation.op]
