"""NumPy and SciPy for solves, determinants and powers. A definite matrix is factored once, by Cholesky's method."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.codegen.emit import code as c
from derive.codegen.emit.arrays import Axes, Value, on_diagonals, reduced
from derive.codegen.emit.code import Code
from derive.codegen.tensors.algebra import as_product, negate
from derive.codegen.tensors.nodes import Array, Index, Node, Operation, Operator, Sum
from derive.codegen.tensors.ordering import typical
from derive.codegen.tensors.signs import is_integer

if TYPE_CHECKING:
    from derive.codegen.emit.emitter import Emitter

_BY_COMPONENT = """\
{name} = np.empty({0})
for {k} in range(len({name})):
    {gaps} = {2} - {3}[{k}]
    {whitened} = linalg.solve_triangular({1}[{k}], {gaps}.T, lower=True)
    {name}[{k}] = np.einsum("ij,ij->j", {whitened}, {whitened})"""


def operation(emitter: Emitter, node: Operation) -> Value:
    array = node.array
    value = emitter.array(array)
    batch = tuple(index for index in value.axes if index not in array.axes)
    # Either triangle of a symmetric matrix will do.
    order = [index for index in value.axes if index in array.axes] if array.definite else array.axes
    matrix = value.arranged((*batch, *order)).code
    axes = (*batch, *node.indices)
    match node.operator:
        case Operator.SOLVE | Operator.WHITEN:
            return _solution(emitter, node, matrix, batch)
        case Operator.CHOLESKY:
            return Value(_cholesky(matrix, batch), axes, by_columns=True)
        case Operator.INVERSE if array.definite and not batch:
            return Value(
                _cho_solve(matrix, c.call("np.eye", emitter.size(array.axes[0]), role="identity")).called("inverse"),
                axes,
                is_symmetric=True,
            )
        case Operator.INVERSE:
            return Value(c.call("np.linalg.inv", matrix, role="inverse"), axes)
        case Operator.DET:
            return Value(c.call("np.linalg.det", matrix, role="determinant"), axes)
        case Operator.LOG_ABS_DET if array.definite:
            diagonal = on_diagonals(Value(_cholesky(matrix, batch), (*batch, array.axes[0], array.axes[0])))
            half = reduced("np.sum", Value(c.call("np.log", diagonal.code), diagonal.axes), array.axes[:1])
            return Value(c.binary(Code("2"), "*", half.code).named("log_det"), axes)
        case Operator.LOG_ABS_DET | Operator.DET_SIGN:
            part = ".sign" if node.operator is Operator.DET_SIGN else ".logabsdet"
            return Value(c.suffixed(c.call("np.linalg.slogdet", matrix, role="determinant"), part, is_view=True), axes)
    return Value(_power(emitter, matrix, node.operands[1]), axes)


def _cholesky(matrix: Code, batch: Axes) -> Code:
    role = f"chol_{matrix.template}" if matrix.is_name else "chol"
    if batch:
        return c.call("np.linalg.cholesky", matrix).named(role)
    return c.call("linalg.cholesky", matrix, lower=True).named(role)


def _cho_solve(matrix: Code, right_side: Code) -> Code:
    return c.listed("linalg.cho_solve(({}, True), {})", _cholesky(matrix, ()), right_side, role="solved")


def _solution(emitter: Emitter, node: Operation, matrix: Code, batch: Axes) -> Value:
    side = node.operands[1]
    assert isinstance(side, Array)
    value = emitter.array(side)
    columns = tuple(index for index in value.axes if index not in (*side.axes, *batch))
    leading = batch if set(batch) & set(value.axes) else ()
    right = emitter.spread(value, (*leading, *side.axes, *columns)).code
    # LAPACK takes a matrix of right sides, and a batch takes no vector.
    is_reshaped = len(columns) > 1 or (bool(batch) and not columns)
    if is_reshaped:
        right = _reshaped(emitter, right, (*leading, *side.axes), Code("-1"))
    if node.operator is Operator.WHITEN and batch and not columns:  # SciPy would loop over the samples in Python
        solved = c.call("np.linalg.solve", _cholesky(matrix, batch), right, role="whitened")
    elif node.operator is Operator.WHITEN:
        solved = c.call("linalg.solve_triangular", _cholesky(matrix, batch), right, role="whitened", lower=True)
    elif node.array.definite and not batch:
        solved = _cho_solve(matrix, right)
    else:
        solved = _general_solve(emitter, matrix, right, is_batch=bool(batch))
    axes = (*batch, *node.indices, *columns)
    if is_reshaped:
        solved = _reshaped(emitter, solved, axes) if columns else c.suffixed(solved, "[..., 0]", is_view=True)
    return Value(solved, axes, by_columns=node.array.definite)


def distances_by_component(emitter: Emitter, node: Node, summed: Axes) -> Value | None:
    """|Lₖ⁻¹ (xₙ - μₖ)|², for one k at a time: all the differences at once would take K times the data's memory."""
    match node:
        case Operation(Operator.WHITEN, (matrix, Array((axis,), Sum((first, second)))), indices) if indices == summed:
            pass
        case _:
            return None
    points, means = sorted((first, second), key=lambda term: bool(set(term.free) & set(matrix.free)))
    samples = tuple(index for index in points.free if index is not axis)
    if not (len(matrix.free) == len(samples) == 1 and axis in points.free and set(means.free) == {*matrix.free, axis}):
        return None
    (component,) = matrix.free
    if samples[0] is component or typical(component.size) > typical(samples[0].size):
        return None
    if as_product(points).coefficient < 0:
        points, means = negate(points), negate(means)
    parts = [
        c.sequence("()", [emitter.size(component), emitter.size(samples[0])]),
        _cholesky(emitter.array(node.array).arranged((component, *node.array.axes)).code, (component,)),
        emitter.value(points).arranged((*samples, axis)).code,
        emitter.value(negate(means)).arranged((component, axis)).code,
    ]
    return Value(c.loop(_BY_COMPONENT, parts, "distances", ("k", "gaps", "whitened")), (component, *samples))


def _general_solve(emitter: Emitter, matrix: Code, right: Code, is_batch: bool) -> Code:
    """A matrix that is solved with more than once, transposed or not, is factored once."""
    is_transposed = matrix.template == "{}.T"
    original = matrix.parts[0] if is_transposed else matrix
    emitter.solves[original].add((is_transposed, right))
    if is_batch or original not in emitter.factored:
        return c.call("np.linalg.solve", matrix, right, role="solved")
    factors = c.call("linalg.lu_factor", original, role="lu")
    return c.call("linalg.lu_solve", factors, right, role="solved", **({"trans": 1} if is_transposed else {}))


def _reshaped(emitter: Emitter, code: Code, axes: tuple[Index, ...], *more: Code) -> Code:
    return c.suffixed(code, ".reshape({})", c.sequence("()", [*map(emitter.size, axes), *more]))


def _power(emitter: Emitter, matrix: Code, exponent: Node) -> Code:
    if is_integer(exponent):
        return c.call("np.linalg.matrix_power", matrix, emitter.integer(exponent).code, role="power")
    spectrum = c.call("np.linalg.eigh", matrix, role="spectrum")
    values, vectors = (c.suffixed(spectrum, part, is_view=True) for part in (".eigenvalues", ".eigenvectors"))
    scales = c.raised(c.suffixed(values, "[..., None, :]", is_view=True), emitter.value(exponent).code)
    return c.binary(c.binary(vectors, "*", scales), "@", c.suffixed(vectors, ".mT", is_view=True)).called("power")
