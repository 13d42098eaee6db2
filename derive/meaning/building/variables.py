"""The variable that a symbol names: as declared, or as guessed from its use and from convention."""

from __future__ import annotations

from dataclasses import replace

from derive.meaning.building.builder import Builder
from derive.meaning.building.shapes import guessed_shape, is_covariance, shape_key
from derive.meaning.errors import ReadingError
from derive.meaning.forms import is_capital, is_plain, key_of, operands, plain_letter, spell
from derive.meaning.scope import Declaration
from derive.syntax import Node
from derive.terms import (
    COUNTS,
    INTEGERS,
    NATURALS,
    ONE,
    POSITIVE,
    REALS,
    ZERO,
    Domain,
    Law,
    Range,
    Shape,
    Term,
    Var,
    index,
    matrix_shape,
    same_size,
)
from derive.terms.shapes import require_same

_RANDOM_LETTERS = frozenset("XYZUVW")


def whole_number(build: Builder, node: Node, domain: Domain = NATURALS) -> Term:
    """A form that is used as a size, a limit or an index, which shows its names to be integers."""
    for part in operands(node):
        if part.kind == "symbol" and build.local(part) is None:
            build.guesses.learn("integer", key_of(part), value=domain)
    return build(node)


def declaration_of(build: Builder, node: Node) -> tuple[Declaration, tuple[int, ...]] | None:
    found = build.scope.declared(node)
    return found if found and (found[0].firm or not build.option("no prose")) else None


def variable(build: Builder, node: Node, slots: tuple[int, ...] = ()) -> Var:
    name = spell(node.text, node.children, slots)
    declaration = found[0] if (found := declaration_of(build, node)) else Declaration(node)
    if not declaration.firm:
        if build.measure is not None or not build.in_call:
            build.guesses.learn("outside" if build.measure is None else "inside", key_of(node))
        if build.measure and _is_random(build, node) and build.guesses.get("measure") != build.measure:
            name = rf"{{{name}}}^{{[{build.measure}]}}"  # under another measure it is another random variable
    if name not in build.variables:
        if name in build.declaring:
            raise ReadingError(f"the declaration of {name} rests on itself")
        build.declaring.add(name)
        with build.at_top():
            made = (
                _declared(build, declaration, name)
                if declaration.firm
                else _guessed(build, node, declaration, name, slots)
            )
        build.variables[name] = made
    return build.variables[name]


def _declared(build: Builder, declaration: Declaration, name: str) -> Var:
    written = [script.text for script in declaration.head.children]
    ranges = sorted(declaration.ranges, key=lambda found: written.index(found[0].text))
    indices = {letter: index(letter.text) for letter, _, _ in ranges}
    with build.binding(indices):
        over = tuple(Range(indices[letter], build(low), build(high)) for letter, low, high in ranges)
        dims = matrix_shape(*map(build, declaration.dims)) if declaration.dims else ()
        law = law_of(build, declaration.law) if declaration.law else None
        domain = _domain(build, declaration)
    if law and law.name == "Normal":
        dims = _normal_shape(law)
    return Var(name, dims, domain, declaration.traits if dims else (), law, over)


def law_of(build: Builder, node: Node) -> Law:
    if node.text != "Normal":
        return Law(node.text, tuple(map(build, node.children)))
    from derive.meaning.building.probability import normal_parameters

    return Law(node.text, normal_parameters(build, *node.children))


def _normal_shape(law: Law) -> Shape:
    mean, spread = law.parameters
    rows = mean.shape[0] if mean.shape else ONE
    require_same(spread.shape, matrix_shape(rows, rows), "match the covariances")
    return mean.shape


def _domain(build: Builder, declaration: Declaration) -> Domain:
    bound = (lambda node: whole_number(build, node)) if declaration.integer and not declaration.firm else build
    low, high = (bound(limit) if limit else None for limit in (declaration.low, declaration.high))
    return Domain(declaration.integer, low, high, declaration.low_open, declaration.high_open)


def _guessed(build: Builder, node: Node, said: Declaration, name: str, slots: tuple[int, ...]) -> Var:
    build.guessed.add(name)
    over = tuple(Range(index(f"i_{place + 1}")) for place in range(len(slots)))
    if integers := build.guesses.get("integer", key_of(node)):
        stated = _domain(build, said) if said.integer else integers
        return Var(name, domain=build.guesses.get("range", name) or stated, over=over)
    random = _is_random(build, node)
    if random and said.law.children and build.option("laws"):
        letters = {node.children[slot].text: axis.index for slot, axis in zip(slots, over, strict=True)}
        own = [script.children[0] for slot in slots if (script := said.head.children[slot]).children]
        with build.binding(
            {letter: index_ for letter, index_ in zip(own, letters.values(), strict=False) if is_plain(letter)}
        ):
            law = law_of(build, said.law)
        return Var(name, _normal_shape(law) if law.name == "Normal" else (), law=law, over=over)
    dims = _stated_shape(build, node, said, name)
    traits = _traits(build, node, said, dims)
    if random and not traits:
        independent = "independence" in build.scope.topics and build.option("independence")
        return Var(name, dims, law=Law("independent" if independent else "any"), over=over)
    return Var(name, dims, REALS if dims else _scalar_domain(build, node, said), traits, over=over)


def _is_random(build: Builder, node: Node) -> bool:
    """Random names are those that stand only inside expectations."""
    key = key_of(node)
    if not build.guesses.get("inside", key) or plain_letter(node.text) == r"\sigma" == node.text:
        return False
    said = build.scope.declared(node)
    usual = node.text in _RANDOM_LETTERS and not build.guesses.get("matrices")
    fixed = is_capital(node.text) and plain_letter(node.text) not in _RANDOM_LETTERS and build.guesses.get("matrices")
    random = usual or not (build.guesses.get("outside", key) or fixed)
    if said and said[0].law:
        build.guesses.learn("a law is stated")
    elif random and build.guesses.get("a law is stated") and build.option("laws"):
        random = usual
    return random


def _stated_shape(build: Builder, node: Node, said: Declaration, name: str) -> Shape:
    if said.dims is None:
        return guessed_shape(build, node, name)
    if not said.dims:
        return guessed_shape(build, node, name) if build.guesses.get("kind", shape_key(node)) else ()
    build.guesses.learn("matrices")
    unnamed = (rf"\operatorname{{{axis}}}({name.replace('#', 'i')})" for axis in ("rows", "cols"))
    sizes = zip(said.dims, unnamed, strict=True)
    shape = tuple(
        whole_number(build, size) if size else build.guesses.size((shape_key(node), axis), label)
        for axis, (size, label) in enumerate(sizes)
    )
    if not all(said.dims):
        build.guesses.proper.add(shape)
    return matrix_shape(*shape)


def _traits(build: Builder, node: Node, said: Declaration, dims: Shape) -> tuple[str, ...]:
    if not dims or ONE in dims:
        return tuple(trait for trait in said.traits if trait == "unit" and dims)
    traits = tuple(trait for trait in said.traits if trait != "unit")
    if is_covariance(build, node) or build.guesses.get("covariance", key_of(node)):
        traits = tuple(dict.fromkeys((*traits, "positive definite")))
    if traits:
        require_same(dims, (dims[0], dims[0]), "make square")
    elif (
        same_size(*dims)
        and (plain_letter(node.text) not in "ABX" or "symmetry" in build.scope.topics)
        and build.option("symmetric")
    ):
        return ("positive definite",)
    return traits


def _scalar_domain(build: Builder, node: Node, said: Declaration) -> Domain:
    key, domain = key_of(node), _domain(build, said)
    if domain.integer:
        return domain if domain != INTEGERS or not build.guesses.get("count", key) else COUNTS
    if build.guesses.get("count", key):
        return COUNTS
    scale = plain_letter(node.text) == r"\sigma" and len({script.text for script in node.children}) < 2
    shown = scale or is_covariance(build, node) or build.guesses.get("positive", key) or said.traits
    if domain.low is None and domain.high is None and (shown or build.option("positive")):
        domain = POSITIVE
    if domain.high is None and domain.low in (None, ZERO) and build.guesses.get("below one", key):
        domain = replace(domain, high=ONE, high_open=True)
    return domain


def learn_positive(build: Builder, node: Node) -> None:
    """A name that stands alone under a logarithm or a root is positive; in `1 - p` there, p is below 1."""
    match node:
        case Node("symbol") if not is_capital(node.text) or not build.guesses.facts.get(("matrices",)):
            build.guesses.learn("positive", key_of(node))
        case Node("add", _, (Node("number", "1"), Node("neg", _, (Node("symbol") as name,)))):
            build.guesses.learn("below one", key_of(name))
