"""Whether an undeclared name is a scalar, a vector or a matrix: by its font, its case and its use."""

from __future__ import annotations

from collections.abc import Sequence

from derive.meaning.building.builder import Again, Builder
from derive.meaning.forms import INDEX_LETTERS, MINUS_ONE, is_bold, is_capital, key_of, operands, plain_letter, unbolded
from derive.syntax import Node
from derive.terms import ONE, ZERO, Filled, Shape, Term, matrix_shape

_USUAL_SCALARS = frozenset({"n", "N", r"\sigma", r"\tau", r"\pi", r"\infty"})
_COVARIANCES = (r"\Sigma", r"\Lambda", r"\Omega")


def shape_key(node: Node) -> str:
    """Uses with one key have one shape: x_i and x_j, but not x_i and x."""
    return key_of(node.children[0] if node.kind == "slope" else node)


def is_covariance(build: Builder, node: Node) -> bool:
    """By convention Σ is positive definite, and so are Λ and Ω among matrices. A block such as Σ₁₂ is not."""
    letter = plain_letter(node.text)
    diagonal_block = len({script.text for script in node.children if script.kind == "sub"}) < 2
    if node.kind != "symbol" or letter not in _COVARIANCES or not diagonal_block:
        return False
    return letter == r"\Sigma" or bool(build.guesses.get("matrices"))


def kind_of(build: Builder, node: Node) -> str:
    """ "scalar", "vector" or "matrix". A size may later shrink to 1, where the use demands it."""
    if learnt := build.guesses.get("kind", shape_key(node)):
        return str(learnt)
    if node.kind == "call":
        letter = node.children[0].text
        return "scalar" if not is_bold(letter) else "matrix" if is_capital(letter) else "vector"
    letter, subscripts = node.text, [script.text for script in node.children if script.kind == "sub"]
    if len(subscripts) > 1 and set(subscripts) <= INDEX_LETTERS:
        return "scalar"
    if is_bold(letter):
        return "matrix" if is_capital(letter) and r"\vec" not in letter else "vector"
    if plain_letter(letter) == r"\Sigma" or key_of(node) in build.scope.matrices:
        return "matrix" if is_capital(letter) else "vector"
    if not build.guesses.get("matrices") or letter in _USUAL_SCALARS:
        return "scalar"
    return "matrix" if is_capital(letter) else "scalar"


def guessed_shape(build: Builder, node: Node, name: str) -> Shape:
    kind, key = kind_of(build, node), shape_key(node)
    if kind == "scalar":
        return ()
    build.guesses.learn("matrices")
    name = name.replace("#", "i")
    if kind == "vector":
        shape: Shape = (build.guesses.size((key, 0), rf"\dim({name})"), ONE)
    else:
        rows = build.guesses.size((key, 0), rf"\operatorname{{rows}}({name})")
        square = is_covariance(build, node)
        shape = (rows, rows if square else build.guesses.size((key, 1), rf"\operatorname{{cols}}({name})"))
    if node.kind == "symbol" and (is_bold(node.text) and not node.children or build.guesses.get("transposed", key)):
        build.guesses.proper.add(shape)
    return matrix_shape(*shape)


def promote(build: Builder, node: Node, kind: str = "vector") -> bool:
    """Take a form that came out a scalar for a vector, if a name in it is free to be one."""
    match node:
        case Node("symbol" | "call"):
            return _promote_name(build, node, kind)
        case Node("neg" | "div" | "expect", _, (inner, *_)) | Node("sum" | "integral", _, (*_, inner)):
            return promote(build, inner, kind)
        case Node("pow", _, (base, exponent)):
            return exponent == MINUS_ONE and is_capital(base.text) and promote(build, base, "matrix")
        case Node("add", _, terms):
            return any([promote(build, term, kind) for term in terms])  # noqa: C419 (all of them are promoted)
        case Node("mul", _, factors) if all(part.kind != "transpose" for part in operands(node)):
            return any(promote(build, factor, kind) for factor in reversed(factors))
    return False


def _promote_name(build: Builder, node: Node, kind: str) -> bool:
    letter = node.children[0].text if node.kind == "call" else node.text
    if build.strict or letter in _USUAL_SCALARS or letter in build.scope.firm_letters or letter in build.indices:
        return False
    if found := build.definition_of(node):
        build.unfolding.append(found[0])
        promoted = promote(build, found[0].value, kind)
        build.unfolding.pop()
        return promoted
    key = shape_key(node)
    if build.guesses.facts.get(("kind", key)) or build.guesses.facts.get(("integer", key)):
        return False
    if build.scope.bold_vectors and not is_capital(letter) and build.guesses.facts.get(("whole", unbolded(letter))):
        return False  # an entry of the bold vector
    build.guesses.facts["kind", key] = "matrix" if is_capital(letter) else kind
    return True


def fit(build: Builder, nodes: Sequence[Node]) -> list[Term]:
    """Terms that must have one shape: the sides of a relation, or of a plus sign."""
    terms = [build(node) for node in nodes]
    shape = next((term.shape for term in terms if term.shape), ())
    if shape:
        scalars = [node for node, term in zip(nodes, terms, strict=True) if not term.shape and term != ZERO]
        if any([promote(build, node) for node in scalars]):  # noqa: C419
            raise Again
    return [Filled(ZERO, shape) if shape and term == ZERO else term for term in terms]
