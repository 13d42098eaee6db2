"""Sums, products, limits, optimisers, integrals and derivatives, and how far each reaches."""

from __future__ import annotations

from derive.meaning.errors import ReadingError
from derive.meaning.forms import ONE, form, operands, plain_letter, symbol
from derive.meaning.notation.groups import arguments
from derive.meaning.notation.resolver import (
    Items,
    Resolver,
    Unit,
    bracket_at,
    core,
    items_of,
    parts_of,
    reads,
    scripts_of,
    unit_rule,
)
from derive.meaning.notation.scripts import with_scripts
from derive.syntax import EMPTY, Node
from derive.syntax.vocabulary import commands

_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
_LIMITS_AND_OPTIMISERS = commands("lim limsup liminf max min sup inf argmax argmin bigcup bigcap")
_MAX_ORDER = 8


def _operator(item: Node) -> tuple[str, Node, Node]:
    if core(item).kind != "operator":
        return "", EMPTY, EMPTY
    return core(item).text, *scripts_of(item)


@unit_rule
def sum_or_product(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = _operator(items[place])
    if word not in (r"\sum", r"\prod"):
        return None
    end = _reach(resolve, items, place, below)
    body = resolve.product(items[place + 1 : end])
    for variable, low, high, test in reversed(_ranges(resolve, below, above, body)):
        if test:
            body = form("cases", form("row", body, test), form("row", Node("number", str(int(word == r"\prod")))))
        body = Node(word[1:], "", (variable, low, high, body), items[place].start, items[end - 1].end)
    return body, end


def _reach(resolve: Resolver, items: Items, place: int, below: Node) -> int:
    """To the end of the product. A product sign may also leave out the last factors, if they lack its index."""
    for end in range(place + 2, len(items) - 1):
        if items[end].text == "/" and _operator(items[end + 1])[0] == r"\sum":
            return end
    index = next((node.text for node in below.walk() if node.kind == "name"), None)
    end = len(items)
    if _operator(items[place])[0] == r"\prod" and index:
        using = [spot for spot in range(place + 1, end) if any(node.text == index for node in items[spot].walk())]
        again = [spot for spot in using[1:] if _operator(items[spot])[0] == r"\prod" and _binds(items[spot], index)]
        cut = max(spot for spot in using if not again or spot < again[0]) + 1 if using else end
        cut += bool(cut < end and bracket_at(items, cut) and core(items[cut - 1]).kind == "name")
        following = [item for item in items[cut:] if item.kind != "mark"]
        if following:
            parted = _operator(following[0])[0] == r"\prod" and not resolve.notation.strict
            end = cut if parted != resolve.option("narrow products") else end
    return end


def _binds(item: Node, index: str) -> bool:
    return next((node.text for node in _operator(item)[1].walk() if node.kind == "name"), None) == index


def _ranges(resolve: Resolver, below: Node, above: Node, body: Node) -> list[tuple[Node, Node, Node, Node]]:
    """Each bound variable with its limits, and the test that its terms must pass."""
    high = resolve(above) if above else EMPTY
    if not below:
        scripts = {part.text for node in body.walk() if node.kind in ("sub", "sup") for part in node.children}
        if len(unbound := scripts & set("ijknt")) != 1:
            raise ReadingError("a sum does not name its index")
        return [(symbol(unbound.pop()), ONE if high else EMPTY, high, EMPTY)]
    parts = parts_of(below)
    if len(parts) > 1 and parts[0].text == "=" and parts[-1].kind != "relation":  # i = 1, ..., n
        parts, high = parts[:1], resolve(parts[-1])
    ranges: list[tuple[Node, Node, Node, Node]] = []
    waiting: list[Node] = []
    for part in parts:
        if part.kind != "relation":
            waiting.append(resolve(part))
            continue
        signs, first = part.text.split(), resolve(part.children[0])
        if signs == [r"\ne"] and ranges and not waiting:
            ranges[-1] = (*ranges[-1][:3], resolve(part))
        elif signs == [r"\ne"]:
            ranges.append((first, ONE if high else EMPTY, high, resolve(part)))
        elif signs == [r"\le", r"\le"]:
            ranges.append((resolve(part.children[1]), first, resolve(part.children[2]), EMPTY))
        elif signs in (["="], [r"\ge"], [r"\in"]):
            low = _set(resolve, part.children[1]) if signs == [r"\in"] else resolve(part.children[1])
            top = symbol(r"\infty") if signs == [r"\ge"] and not high else high
            ranges += [(variable, low, top, EMPTY) for variable in (*waiting, first)]
        else:
            ranges += [(variable, Node("set", resolve.written(part)), EMPTY, EMPTY) for variable in (*waiting, first)]
        waiting = []
    ranges += [(variable, ONE if high else EMPTY, high, EMPTY) for variable in waiting]
    if any(variable.kind != "symbol" for variable, *_ in ranges):
        raise ReadingError("the index of a sum is not a name")
    return ranges


def _set(resolve: Resolver, node: Node) -> Node:
    """A set: its members if they are listed, else just its name."""
    listed = node.kind == "group" and node.text == r"\{" and set(node.children[0].text.split()) == {","}
    return Node("set", resolve.written(node), tuple(arguments(resolve, node.children[0])) if listed else ())


@unit_rule
def limit_or_optimiser(resolve: Resolver, items: Items, place: int) -> Unit | None:
    word, below, above = _operator(items[place])
    if word not in _LIMITS_AND_OPTIMISERS:
        return None
    bracket = bracket_at(items, place + 1)
    if not below and bracket and bracket.children[0].kind == "list" and word in (r"\max", r"\min"):
        parts = arguments(resolve, bracket.children[0])
        if len(parts) > 1 and all(part.kind != "stack" for part in parts):
            return with_scripts(resolve, items[place + 1], form("apply", *parts, text=word[1:])), place + 2
    body = resolve.product(items[place + 1 :])
    if word == r"\lim" and below.text == r"\to":
        variable, point = below.children
        side = point.children[2].text if point.kind == "scripted" and point.children[2].kind == "mark" else ""
        target = resolve(point.children[0] if side else point)
        return form("limit", resolve(variable), target, body, text=side), len(items)
    name = word.replace(r"\arg", r"\arg" + "\\") + f"_{{{resolve.written(below)}}}" * bool(below)
    return form("opaque", body, text=name + f"^{{{resolve.written(above)}}}" * bool(above)), len(items)


@reads("integral")
def integral(resolve: Resolver, node: Node) -> Node:
    low, high, body, differential = node.children
    if any(item.kind == "dots" for item in _nested_items(node)):
        return _repeated_integral(resolve, node)
    if not differential:
        raise ReadingError("an integral does not name its variable")
    if low.kind == "relation" and low.text in ("=", r"\in"):
        low = low.children[1]
    start = resolve(low) if low and high else _region(resolve, low) if low else EMPTY
    return form(
        "integral", resolve(differential), start, resolve(high) if high else EMPTY, resolve(body) if body else ONE
    )


def _region(resolve: Resolver, node: Node) -> Node:
    """A set to integrate over. The whole space has its dimension for a child."""
    below, above = scripts_of(node)
    if core(node).text == r"\mathbb{R}" and not below and above.kind != "mark":
        return Node("set", r"\mathbb{R}", (resolve(above) if above else ONE,))
    return Node("set", resolve.written(node))


def _nested_items(node: Node) -> list[Node]:
    """The items of the integrands of integral signs that follow one another."""
    body = node.children[2]
    items = list(items_of(body))
    inner = [item for item in items if item.kind != "dots"]
    return items + _nested_items(inner[0]) if len(inner) == 1 and inner[0].kind == "integral" else items[:0]


def _repeated_integral(resolve: Resolver, node: Node) -> Node:
    """`\\int ... \\int f(x) dx_1 ... dx_n` runs over the vector x."""
    innermost = [item for item in _nested_items(node) if item.kind == "integral"][-1]
    low, high, body, differential = innermost.children
    integrand, letter = resolve(body), plain_letter(core(differential).text).lower()
    vectors = {
        part for part in operands(integrand) if part.kind == "symbol" and plain_letter(part.text).lower() == letter
    }
    whole_line = not high or (high.text == r"\infty" and low.text == "-")
    if len(vectors) != 1 or not whole_line or (vector := vectors.pop()).children:
        raise ReadingError("a repeated integral is not over one whole vector")
    last = node.children[3]
    size = resolve(last.children[1]) if last.kind == "scripted" and last.children[1] else EMPTY
    return form("integral", vector, Node("set", r"\mathbb{R}", (size,)), EMPTY, integrand)


def _order(item: Node) -> int:
    above = scripts_of(item)[1]
    if above and not (above.text.isdigit() and int(above.text) <= _MAX_ORDER):
        raise ReadingError("a derivative has a symbolic or a very high order")
    return int(above.text) if above else 1


@unit_rule
def derivative(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item = items[place]
    word, below, above = _operator(item)
    if word == r"\nabla" or (word == r"\partial" and below):
        by = [resolve(below) if below else EMPTY] * (_order(item) if above else 1)
        body, after = _operand(resolve, items, place + 1)
        if not below and body.kind == "call":
            return form("slope", body, text=str(len(by))), after
        return form("derivative", body, *by), after
    if item.kind != "frac":
        return None
    top, bottom = map(items_of, item.children)
    if len(bottom) < 2 or core(top[0]).text not in _DIFFERENTIALS or core(bottom[0]).text not in _DIFFERENTIALS:
        return None
    if core(top[0]).text == "d" and "d" in resolve.notation.values and resolve.option("d is a number"):
        return None
    by = _variables(resolve, bottom, _order(top[0]))
    if len(top) == 1:
        body, after = _operand(resolve, items, place + 1)
        return form("derivative", body, *by), after
    body, point = resolve.product(top[1:]), bracket_at(items, place + 1, ("(",))
    is_value = body.text in resolve.notation.values - resolve.notation.functions
    of_function = body.kind == "symbol" and not is_value and len(set(by)) == 1
    if of_function and point and point.children[0].kind not in ("list", "sum"):  # \frac{df}{dx}(a)
        slope = form("slope", form("call", body, resolve(point.children[0])), text=str(len(by)))
        return with_scripts(resolve, items[place + 1], slope), place + 2
    return form("derivative", body, *by), place + 1


def _operand(resolve: Resolver, items: Items, place: int) -> Unit:
    first, after = resolve.unit(items, place)
    narrow = first.kind == "call" and not resolve.notation.strict
    if after < len(items) and narrow == resolve.option("narrow derivatives"):
        return resolve.product(items[place:]), len(items)
    return first, after


def _variables(resolve: Resolver, bottom: Items, order: int) -> list[Node]:
    """The variables under the bar. In a first derivative `\\partial \\sigma^2` is by the square, not twice."""
    starts = [spot for spot, item in enumerate(bottom) if core(item).text == core(bottom[0]).text]
    by = []
    for start, end in zip(starts, [*starts[1:], len(bottom)], strict=True):
        variable, times = resolve.product(bottom[start + 1 : end]), _order(bottom[start])
        if order > len(starts) and times == 1 and variable.kind == "pow" and variable.children[1].text.isdigit():
            variable, times = variable.children[0], int(variable.children[1].text)
        by += [variable.children[0] if variable.kind == "transpose" else variable] * min(times, _MAX_ORDER + 1)
    if len(by) != order:
        raise ReadingError("the orders above and below the bar of a derivative differ")
    return by
