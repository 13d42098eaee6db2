"""What a symbol stands for: a bound name, a definition, a constant, an entry, a member of a family, or a variable."""

from __future__ import annotations

from derive.meaning.building.builder import Builder, builds
from derive.meaning.building.shapes import guessed_shape
from derive.meaning.building.variables import variable, whole_number
from derive.meaning.errors import ReadingError
from derive.meaning.forms import INDEX_LETTERS, form, is_bold, is_plain, key_of, name_of, product, spell, unbolded
from derive.syntax import Node
from derive.terms import (
    INFINITY,
    INTEGERS,
    ONE,
    PI,
    ZERO,
    Call,
    Domain,
    E,
    Entry,
    Filled,
    Identity,
    Member,
    ShapeError,
    Term,
    apply,
    is_vector,
    length,
    number,
    size,
)

_IDENTITIES = ("I", r"\mathbf{I}", r"\mathrm{I}", r"\mathbb{I}", r"\operatorname{Id}")
_FILLED = {r"\mathbf{1}": ONE, r"\mathbb{1}": ONE, r"\vec{1}": ONE, r"\mathbf{0}": ZERO, r"\vec{0}": ZERO}


@builds("symbol")
def symbol(build: Builder, node: Node) -> Term:
    for meaning in (Builder.local, Builder.defined, _firmly_declared, _constant, _entry_of_whole):
        if (term := meaning(build, node)) is not None:
            return term
    if build.strict:
        return _undeclared(build, node)
    if node.children and not is_bold(node.text):
        build.guesses.learn("entries", key_of(node))
    elif node.children and build.guesses.get(
        "entries", key_of(plain := Node("symbol", unbolded(node.text), node.children))
    ):
        return build(plain)  # the author sets one entry now in bold, now not
    slots = index_slots(build, node)
    family = variable(build, node, slots)
    if not node.children and family.dims:
        build.guesses.learn("whole", unbolded(node.text), value=node.text)
    return Member(family, slot_values(build, node, slots)) if slots else family


def _firmly_declared(build: Builder, node: Node) -> Term | None:
    found = build.scope.declared(node)
    if not found or not found[0].firm:
        return size(node.text) if is_plain(node) and node.text in build.scope.firm_sizes else None
    declaration, slots = found
    if not slots and any(build.mentions_index(script) for script in node.children):
        return None
    if "ones" in declaration.traits:
        return Filled(ONE, tuple(map(build, declaration.dims or ())))
    family = variable(build, node, slots)
    if not node.children and family.dims:
        build.guesses.learn("whole", unbolded(node.text), value=node.text)
    return Member(family, tuple(_index(build, node.children[slot]) for slot in slots)) if slots else family


def _index(build: Builder, script: Node) -> Term:
    if not script.children:
        raise ReadingError(f"{script.text} is not an index")
    return build(script.children[0]) if build.strict else whole_number(build, script.children[0], INTEGERS)


def _constant(build: Builder, node: Node) -> Term | None:
    letter, scripts = node.text, node.children
    if letter in build.scope.firm_letters:
        return None
    if not scripts and letter in ("e", r"\mathrm{e}", r"\pi", r"\infty"):
        varies = build.guesses.get("kind", letter) or build.guesses.get("varies", letter)
        if letter == "e" and not build.strict:  # it is Euler's number only where it is raised or alone
            varies = varies or build.guesses.get("in a table", letter)
        return None if varies else {r"\pi": PI, r"\infty": INFINITY}.get(letter, E)
    sizes = [part for script in scripts for part in _dimensions(script)]
    if len(sizes) < len(scripts):
        return None
    if letter == r"\delta" and len(scripts) == 2 and (build.strict or not build.option("unknown delta")):
        return apply("delta", *(_index(build, script) for script in scripts))
    if letter in _IDENTITIES and len(sizes) <= 2:
        if letter == "I" and not scripts and not build.strict and not build.guesses.get("matrices"):
            return None
        build.guesses.learn("matrices")
        if len(scripts) == 2 and sizes[0] != sizes[1]:
            return (
                apply("delta", *map(build, sizes))
                if build.mentions_index(node)
                else Identity(whole_number(build, product(sizes)))
            )
        return Identity(whole_number(build, sizes[0]) if sizes else build.fitting_size())
    if letter in _FILLED and len(sizes) <= 2:
        build.guesses.learn("matrices")
        dims = [whole_number(build, part) for part in sizes] or [build.fitting_size()]
        columns = build.fitting_size() if _FILLED[letter] == ZERO and not sizes else ONE
        filled = Filled(_FILLED[letter], (dims[0], dims[1] if len(dims) > 1 else columns))
        return filled if filled.shape else filled.value
    return None


def _dimensions(script: Node) -> list[Node]:
    value = script.children[0] if script.children else None
    if value is not None and value.kind == "mul" and any(part.kind == "dot" for part in value.children):
        return [part for part in value.children if part.kind != "dot"]
    return list(script.children)


def _entry_of_whole(build: Builder, node: Node) -> Term | None:
    """`x_i` where x is a vector, `A_{ij}` where A is a matrix, and `x_{ni}` where x_n is a vector."""
    subscripts = [script for script in node.children if script.kind == "sub"]
    others = [script for script in node.children if script.kind != "sub"]
    for kept in range(len(subscripts) - 1, max(len(subscripts) - 3, -1), -1):
        places = subscripts[kept:]
        whole = Node("symbol", node.text, (*subscripts[:kept], *others))
        if not all(place.children for place in places):
            continue
        owner = whole if _is_settled(build, whole) else _guessed_whole(build, node, whole, places)
        matrix = build(owner) if owner else ONE
        if owner and matrix.shape and (found := entry(build, matrix, places, insist=_is_firm(build, owner))):
            return found
    return None


def _is_firm(build: Builder, whole: Node) -> bool:
    declared, defined = build.scope.declared(whole), build.definition_of(whole)
    return bool((declared and declared[0].firm) or (defined and defined[0].firm))


def _is_settled(build: Builder, whole: Node) -> bool:
    return _is_firm(build, whole) or (build.strict and build.local(whole) is not None)


def _guessed_whole(build: Builder, node: Node, whole: Node, places: list[Node]) -> Node | None:
    if build.strict or whole.children or build.guesses.get("kind", key_of(node)):
        return None
    slots = index_slots(build, node)
    if not all(place in slots or script.text in INDEX_LETTERS - {"n"} for place, script in enumerate(node.children)):
        return None
    if build.local(whole) is not None or build.definition_of(whole):
        return whole
    letter = build.guesses.get("whole", unbolded(node.text))
    letter = letter or (len(places) == 2 and build.guesses.get("whole", unbolded(node.text).upper()))
    if not letter or (is_bold(node.text) and len(places) == 1 and not build.option("bold entries")):
        return None
    return Node("symbol", letter)


def entry(build: Builder, matrix: Term, places: list[Node], insist: bool = True) -> Term | None:
    if len(places) == 1 and not is_vector(matrix):
        if matrix.shape[1] in build.guesses.unnamed.values():
            raise ShapeError("a matrix has no entry with one index", (matrix.shape[1], ONE))
        if not insist:
            return None
        raise ReadingError("one index into a matrix may mean a row or a column")
    if len(places) == 2 and is_vector(matrix):
        if not insist:
            return None
        if all(place.text.isdigit() for place in places):
            return Entry(matrix, (number(places[0].text + places[1].text),))
    extents = [length(matrix)] if len(places) == 1 else matrix.shape
    indices = tuple(_index(build, place) for place in places)
    for place, value, extent in zip(places, indices, extents, strict=False):
        if build.strict:
            continue
        if not build.mentions_index(place):
            _learn_range(build, place, ONE, extent)
        elif (limits := build.limits.get(value)) and limits[0] == ONE and limits[1] != extent:
            unnamed = build.guesses.unnamed.values()
            if extent in unnamed or limits[1] in unnamed:
                raise ShapeError("a sum does not run over the whole vector", (extent, limits[1]))
    return Entry(matrix, indices)


@builds("entry")
def indexed_expression(build: Builder, node: Node) -> Term:
    inner, *places = node.children
    matrix = build(inner)
    if not matrix.shape and not build.strict:
        raise ReadingError("a subscript stands on something that is not known to be a matrix")
    found = entry(build, matrix, places) if matrix.shape else Entry(matrix, ())
    assert found is not None
    return found


def _undeclared(build: Builder, node: Node) -> Term:
    scripts = node.children
    if scripts and scripts[-1].kind == "sup" and scripts[-1].children:  # x^{(n)} of a plain x is a power
        base = Node("symbol", node.text, scripts[:-1])
        if _is_firm(build, base) and not build.mentions_index(scripts[-1]):
            return build(form("pow", base, scripts[-1].children[0]))
    if len(scripts) == 2 and all(script.kind == "sub" and script.children for script in scripts):  # x_{2n}, x_{10}
        text = scripts[0].text + scripts[1].text
        value = Node("number", text) if text.isdigit() else product([script.children[0] for script in scripts])
        joined = Node("symbol", node.text, (Node("sub", text, (value,)),))
        if scripts[0].text.isdigit() and _is_firm(build, joined):
            return build(joined)
    if node.text.startswith(r"\operatorname"):
        raise ReadingError(f"{node.text} is not a name that derive knows")
    raise ReadingError(f"{name_of(node)} is not declared", ill_formed=True)


def index_slots(build: Builder, node: Node) -> tuple[int, ...]:
    """The scripts that are indices: those places where, somewhere in the relation, this letter has a bound one."""
    slots = []
    for place, script in enumerate(node.children):
        key = (node.text, len(node.children), place)
        if script.children and build.mentions_index(script):
            build.guesses.learn("slot", *key)
            limits = build.limits.get(build.local(script.children[0]))
            if limits and not any(limit.free & build.limits.keys() for limit in limits):
                build.guesses.learn("slot limits", *key, value=limits)
        numeric = script.children and not script.text.startswith((r"\operatorname", r"\mathrm"))
        if numeric and build.guesses.get("slot", *key):
            slots.append(place)
    return tuple(slots)


def slot_values(build: Builder, node: Node, slots: tuple[int, ...]) -> tuple[Term, ...]:
    for place in slots:
        script = node.children[place]
        if not build.mentions_index(script) and (
            limits := build.guesses.get("slot limits", node.text, len(node.children), place)
        ):
            _learn_range(build, script, *limits)
    return tuple(_index(build, node.children[place]) for place in slots)


def _learn_range(build: Builder, script: Node, low: Term, high: Term) -> None:
    """A free index runs over what the bound ones in its place do."""
    letter = script.children[0]
    if is_plain(letter) and all(part.name != letter.text for part in low.free | high.free):
        build.guesses.learn("range", letter.text, value=Domain(True, low, None if high == INFINITY else high))


def unknown_function(
    build: Builder, node: Node, name: str, arguments: tuple[Term, ...], positive: bool = False
) -> Term:
    build.guessed.add(name)
    return Call(name, arguments, guessed_shape(build, node, name) if node.kind == "call" else (), positive)


def call_arguments(build: Builder, nodes: tuple[Node, ...]) -> tuple[Term, ...]:
    outer, build.in_call = build.in_call, True
    try:
        return tuple(map(build, nodes))
    finally:
        build.in_call = outer


def function_name(build: Builder, function: Node) -> tuple[str, tuple[Term, ...]]:
    """A function's name with `#` for its indices and bound parameters, and their values."""
    indices = index_slots(build, function)
    parameters = tuple(
        place
        for place, script in enumerate(function.children)
        if place not in indices and any(map(build.local, script.walk()))
    )
    values = dict(zip(indices, slot_values(build, function, indices), strict=True))
    values |= {place: build(function.children[place].children[0]) for place in parameters}
    return spell(function.text, function.children, sorted(values)), tuple(values[place] for place in sorted(values))
