"""Which of NumPy's warnings a function raises for no fault of its input."""

from __future__ import annotations

from collections.abc import Sequence

from derive.codegen.tensors.algebra import as_power
from derive.codegen.tensors.nodes import Array, Call, Function, Node, Operation, Operator
from derive.codegen.tensors.signs import is_positive

_PARTIAL = {
    Function.LOG,
    Function.LOG1P,
    Function.POWER,
    Function.EXP,
    Function.ARCSIN,
    Function.ARCCOS,
    Function.XLOGY,
}


def silencing(arrays: Sequence[Array]) -> list[str]:
    """`np.where` computes the branches that it drops as well, and a weight of 0 has the logarithm -inf."""
    parts = [part for array in arrays for part in array.walk()]
    branches = [
        x for part in parts if _is_call(part, Function.WHERE) for value in part.children[1:] for x in value.walk()
    ]
    if any(_is_call(part, *_PARTIAL) and not _is_harmless(part) for part in branches):
        return ['@np.errstate(divide="ignore", invalid="ignore", over="ignore")']
    totals: list[Node] = [
        part
        for part in parts
        if isinstance(part, Operation) and part.operator in (Operator.LOGSUMEXP, Operator.SOFTMAX)
    ]
    totals += [part for part in parts if _is_call(part, Function.LOGADDEXP, Function.EXPIT)]
    logarithms = [part for total in totals for part in total.walk() if _is_call(part, Function.LOG, Function.LOG1P)]
    return ['@np.errstate(divide="ignore")'] if any(not is_positive(x.children[0]) for x in logarithms) else []


def _is_harmless(call: Node) -> bool:
    base, exponent = as_power(call)
    return exponent in (2, 3, 4) or (base is not call and is_positive(base))


def _is_call(node: Node, *functions: Function) -> bool:
    return isinstance(node, Call) and node.function in functions
