"""Words to a tree. The parser knows brackets and precedence, and nothing of what a letter means.

A product stays a flat `product` of items, operators such as `\\log` and `\\sum` among them: whether `f(x)` is a call,
and how far a logarithm reaches, is for `meaning` to decide.

| kind | text | children |
|---|---|---|
| number, name, operator, mark, dots | the word | |
| recurring | the digits before the bar, a space, those below it | |
| sum | | terms, each perhaps `signed` |
| signed | the sign | the term |
| product | | items; `\\cdot` and `/` are `mark`s |
| scripted | | base, subscript, superscript (`EMPTY` if absent) |
| prime, factorial | `!!` for a double factorial | the base |
| group | the opening bracket, `|` or `\\|` | the inside |
| list | the separators, parted by spaces | the parts |
| relation | the signs, parted by spaces | the sides |
| frac, binom, sqrt | | the arguments |
| integral | | lower limit, upper limit, integrand, differential |
| evaluated | | body, subscript, superscript |
| table | the environment | `row`s of cells |
"""

from __future__ import annotations

import re
from functools import lru_cache

from derive.syntax import vocabulary as v
from derive.syntax.lookahead import DIFFERENTIALS, at_differential, check_brackets, differential_follows
from derive.syntax.tree import EMPTY, Node
from derive.syntax.words import MAX_NESTING, ParseError

_ENDS = v.SIGNS | v.RELATIONS | v.SEPARATORS | set(v.CLOSERS.values()) | v.IMPLICATIONS
_ENDS |= {"", "}", "&", r"\\", r"\choose", r"\over", r"\rvert", r"\rVert"}
_PERIOD = re.compile(r"\\(?:bar|dot)\{([0-9]{1,100})\}")
_DIRECTIONS = {r"\perp", r"\|"}
_LONE_MARKS = v.SIGNS | v.RELATIONS | _DIRECTIONS
_PRIMES = (r"\prime", "'")


@lru_cache(maxsize=1024)
def parse(words: tuple[str, ...]) -> Node:
    """The tree of one side of a relation. Raises `ParseError`."""
    check_brackets(words)
    return parse_part(words, 0, len(words))


def parse_part(words: tuple[str, ...], start: int, end: int) -> Node:
    """The tree of some of a side's words, with places that count from the side's start."""
    try:
        return _Parser(words[:end], start, double_bars=True).whole()
    except ParseError:
        if "|" not in words and r"\lvert" not in words:
            raise
        return _Parser(words[:end], start, double_bars=False).whole()  # as in ||x| - |y||


def _bare(item: Node) -> Node:
    return item.children[0] if item.kind == "scripted" else item


def _awaits_operand(item: Node) -> bool:
    if item.kind == "frac":
        top, bottom = item.children
        differentials = (*DIFFERENTIALS, r"\partial")
        return (
            _bare(top).text in differentials and bottom.kind == "product" and bottom.children[0].text in differentials
        )
    return item.text in v.TIMES or item.text == "/" or _bare(item).kind == "operator"


class _Parser:
    def __init__(self, words: tuple[str, ...], start: int, double_bars: bool) -> None:
        self.words, self.double_bars = (*words, "", "", ""), double_bars
        self.place, self.depth = start, 0
        self.bar = ""  # the bar that would close the innermost group
        self.integrating = False

    @property
    def word(self) -> str:
        return self.words[self.place]

    def node(self, kind: str, start: int, text: str = "", *children: Node) -> Node:
        return Node(kind, text, children, start, self.place)

    def leaf(self, kind: str) -> Node:
        self.place += 1
        return self.node(kind, self.place - 1, self.words[self.place - 1])

    def unexpected(self) -> ParseError:
        if self.word == v.STRAY_BRACKET:
            return ParseError("a bracket has its partner beyond a relation sign")
        if self.word.startswith("\\") and self.word[1:].isalpha() and self.word not in _ENDS:
            return ParseError(f"{self.word} is not a command that derive knows")
        return ParseError(f"{self.word} is not expected here" if self.word else "it ends too early")

    def expect(self, *words: str) -> None:
        if self.word not in words:
            raise self.unexpected()
        self.place += 1

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise ParseError(f"it is nested more than {MAX_NESTING} deep")

    def whole(self) -> Node:
        tree = self.inside()
        self.expect("")
        return tree

    def inside(self, bar: str = "") -> Node:
        """What stands between a pair of brackets."""
        self.descend()
        outer = self.bar, self.integrating
        self.bar, self.integrating = bar, False
        start = self.place
        tree = self.expression() if bar else self.listed()
        if self.word in (r"\choose", r"\over"):
            kind = "binom" if self.leaf("mark").text == r"\choose" else "frac"
            lower = self.listed()
            tree = self.node(kind, start, "", tree, lower)
        self.bar, self.integrating = outer
        self.depth -= 1
        return tree

    def listed(self) -> Node:
        start, parts, separators = self.place, [self.relation()], []
        while self.word in v.SEPARATORS or (self.word in ("|", r"\|") and not self.bar):
            separator = self.leaf("mark").text
            if separator in ("|", r"\mid") and self.word == separator and parts[-1]:
                separator, self.place = r"\|", self.place + 1
            separators.append({r"\mid": "|", r"\atop": ","}.get(separator, separator))
            parts.append(self.relation())
        return self.node("list", start, " ".join(separators), *parts) if separators else parts[0]

    def relation(self) -> Node:
        start, sides, signs = self.place, [self.expression()], []
        while self.word in v.RELATIONS:
            signs.append(self.leaf("mark").text)
            sides.append(self.expression())
        return self.node("relation", start, " ".join(signs), *sides) if signs else sides[0]

    def expression(self) -> Node:
        start, terms = self.place, [self.term()]
        while self.word in v.SIGNS:
            terms.append(self.term())
        terms = terms if terms[0] or len(terms) == 1 else terms[1:]  # {} - a
        return self.node("sum", start, "", *terms) if len(terms) > 1 else terms[0]

    def term(self) -> Node:
        start, signs = self.place, list[str]()
        while self.word in v.SIGNS and len(signs) < 3:
            signs.append(self.leaf("mark").text)
        term = self.product()
        for offset, sign in reversed(list(enumerate(signs))):
            term = self.node("signed", start + offset, sign, term)
        return term

    def product(self) -> Node:
        start, items = self.place, list[Node]()
        while True:
            if items and self.evaluation_bar():
                self.place += 1
                body = Node("product", "", tuple(items), start, self.place - 1)
                scripts = self.scripts()
                items = [self.node("evaluated", start, "", body, *scripts)]
            elif items and self.word == "-" and _awaits_operand(items[-1]):
                items.append(self.negated_operand(alone=items[-1].text == "/"))
            elif (
                self.word == "{" and self.words[self.place + 1] == "}" and self.words[self.place + 2] not in ("_", "^")
            ):
                self.place += 2
            elif self.product_ends(bool(items)):
                break
            else:
                items.append(self.item())
        return EMPTY if not items else items[0] if len(items) == 1 else self.node("product", start, "", *items)

    def negated_operand(self, alone: bool) -> Node:
        """As in `a \\cdot -b` and `\\sum_i -x_i`."""
        start = self.leaf("mark").start
        self.descend()
        operand = self.item() if alone else self.product()
        self.depth -= 1
        return self.node("signed", start, "-", operand)

    def evaluation_bar(self) -> bool:
        return self.word in ("|", r"\rvert") and self.words[self.place + 1] in ("_", "^") and self.bar != "|"

    def product_ends(self, begun: bool) -> bool:
        word = self.word
        if word in _ENDS or word.startswith(r"\end{") or (self.integrating and at_differential(self.words, self.place)):
            return True
        if word in ("|", r"\|") and begun:
            after_operator = self.words[self.place - 1] in v.FUNCTIONS | v.TIMES | {"/"}
            after_operator &= self.words[self.place - 2] not in ("^", "_")  # the star of x^*
            closes = self.bar == self.bar_here() or (self.bar == "|" and word == "|")
            return not after_operator and (closes or not self.bar_is_closed_later())
        return False

    def bar_here(self) -> str:
        doubled = self.double_bars and v.BARS.get(self.word) == v.BARS.get(self.words[self.place + 1]) == "|"
        return "||" if doubled else v.BARS.get(self.word, "")

    def bar_is_closed_later(self) -> bool:
        """Tells the bar of `a|b|` from that of `p(a|b)`."""
        depth, width = 0, 2 if self.bar_here() == "||" else 1
        for word in self.words[self.place + width :]:
            depth += v.nesting(word)
            if depth < 0 or (depth == 0 and word in (",", ";", "&")):
                return False
            if depth == 0 and word == self.word:
                return True
        return False

    def item(self) -> Node:
        start = self.place
        if self.word in v.INTEGRALS:
            return self.integral()
        item = self.atom()
        for _ in range(8):
            if self.word in ("_", "^"):
                scripts = self.scripts()
                item = self.scripted(item, start, *scripts)
            elif self.words[self.place : self.place + 2] == ("!", "!"):
                self.place += 2
                item = self.node("factorial", start, "!!", item)
            elif self.word in ("'", "!"):
                item = self.node("prime" if self.leaf("mark").text == "'" else "factorial", start, "", item)
            else:
                break
        return item

    def scripted(self, base: Node, start: int, below: Node, above: Node) -> Node:
        """`f^{\\prime\\prime}` is `f''`, and `x^{\\prime 2}` is `x'^2`."""
        if below and base.kind == "prime" and base.children[0].kind == "name":  # x'_i is x_i'
            base = self.node("prime", start, "", self.node("scripted", start, "", base.children[0], below, EMPTY))
            return self.scripted(base, start, EMPTY, above) if above else base
        pieces = above.children if above.kind == "product" else (above,)
        primes = next((place for place, piece in enumerate(pieces) if piece.text not in _PRIMES), len(pieces))
        if not primes or len(pieces) > primes + 1:
            return self.node("scripted", start, "", base, below, above)
        item = self.node("scripted", start, "", base, below, EMPTY) if below else base
        for _ in range(primes):
            item = self.node("prime", start, "", item)
        return self.node("scripted", start, "", item, EMPTY, pieces[-1]) if pieces[primes:] else item

    def scripts(self) -> tuple[Node, Node]:
        found = {}
        while self.word in ("_", "^") and self.word not in found:
            mark = self.leaf("mark").text
            found[mark] = self.argument()
        return found.get("_", EMPTY), found.get("^", EMPTY)

    def argument(self) -> Node:
        """What TeX takes as one argument: a group, or a single token."""
        if self.word == "{":
            if self.words[self.place + 2] == "}" and self.words[self.place + 1] in _LONE_MARKS:
                self.place += 3
                return Node("mark", self.words[self.place - 2], (), self.place - 2, self.place - 1)
            self.place += 1
            is_raised_again = self.word == "^"  # by a macro that brings its own mark
            self.place += is_raised_again
            tree = self.argument() if is_raised_again else self.inside()
            self.expect("}")
            return tree
        if self.word.isascii() and self.word.isdigit():
            return self.leaf("number")
        return self.leaf("mark") if self.word in v.SIGNS or self.word in _DIRECTIONS else self.atom()

    def atom(self) -> Node:
        word, start = self.word, self.place
        if word.isdigit() or (word == "." and self.words[start + 1].isdigit()):
            return self.number()
        if v.is_name(word) or word in (r"\infty", r"\emptyset"):
            return self.leaf("name")
        if word in v.FUNCTIONS or word in v.BIG_OPERATORS:
            return self.leaf("operator")
        if word in v.TIMES or word in v.OTHER_OPERATIONS or word in v.SYMBOLS or word in ("/", ".", r"\%", "'"):
            return self.leaf("mark")
        if word == r"\dots":
            return self.leaf("dots")
        if word in v.CLOSERS or word == "{":
            return self.group()
        if word in v.BARS:
            return self.barred()
        if word in (r"\frac", r"\binom", r"\sqrt"):
            return self.command()
        if name := v.environment(word):
            return self.table(name)
        raise self.unexpected()

    def number(self) -> Node:
        start = self.place
        while self.word.isdigit() or (
            self.word == "." and self.words[self.place + 1].isdigit() and "." not in self.words[start : self.place]
        ):
            self.place += 1
        text = "".join(self.words[start : self.place])
        if self.word == "." and self.words[self.place + 1].isdigit():
            raise ParseError("a number has two points")
        if not text.isascii() or len(text) > 1000:
            raise ParseError("a number is too long, or has digits other than 0 to 9")
        pointed = self.word == "." and "." not in text
        if (pointed or "." in text) and (period := _PERIOD.fullmatch(self.words[self.place + pointed])):
            self.place += 1 + pointed
            return self.node("recurring", start, f"{text}{'.' * pointed} {period[1]}")
        if "." in text and self.word == r"\dots":
            text, self.place = text + "...", self.place + 1
        return self.node("number", start, text)

    def group(self) -> Node:
        start = self.place
        bracket = self.leaf("mark").text
        if bracket == r"\{" and v.is_matrix(v.environment(self.word)) and self.opens_cases():
            return self.table("cases")
        tree = self.inside()
        self.expect(*((")", "]") if bracket in "([" else (v.CLOSERS.get(bracket, "}"),)))
        if bracket == "{" and self.only_wraps(tree, start):
            return self.node(tree.kind, start, tree.text, *tree.children)
        return self.node("group", start, bracket, tree)

    def opens_cases(self) -> bool:
        """The brace before a table is never closed."""
        return self.words[self.place :].count(r"\}") <= self.words[self.place :].count(r"\{")

    def only_wraps(self, tree: Node, start: int) -> bool:
        """Braces around a name, as in `{\\rm tr}(A)`, mean nothing. After a function they bound its argument."""
        if start and self.words[start - 1] in v.FUNCTIONS and self.word not in ("(", "[", "^", "_"):
            return False
        called = _bare(tree).kind == "name" and self.word in ("(", "[")
        bracketed = tree.kind == "group" and tree.text in ("(", "[")
        return tree.kind == "name" or _bare(tree).kind == "operator" or called or bracketed

    def barred(self) -> Node:
        start, bar = self.place, self.bar_here()
        width = 2 if bar == "||" else 1
        self.place += width
        tree = self.inside(bar)
        if not tree or (self.bar_here() != bar and not (bar == "|" and v.BARS.get(self.word) == "|")):
            raise ParseError("a bar is never closed")
        self.place += width
        return self.node("group", start, "|" if bar == "|" else r"\|", tree)

    def command(self) -> Node:
        start = self.place
        kind = self.leaf("mark").text[1:]
        self.descend()
        if kind == "sqrt":
            degree = self.group().children[0] if self.word == "[" else EMPTY
            arguments = self.argument(), degree
        else:
            arguments = self.argument(), self.argument()
        self.depth -= 1
        return self.node(kind, start, "", *arguments)

    def table(self, name: str) -> Node:
        start = self.place
        self.place += 1
        rows, cells = [], [self.inside()]
        while True:
            mark = self.word
            if mark not in ("&", r"\\") and not mark.startswith(r"\end{"):
                raise self.unexpected()
            self.place += 1
            if mark != "&":
                rows += [Node("row", "", tuple(cells))] if any(cells) else []
                cells = []
            if mark.startswith(r"\end{"):
                return self.node("table", start, name, *rows)
            cells.append(self.inside())

    def integral(self, signs: int = 0) -> Node:
        start = self.place
        self.descend()
        signs = signs or v.INTEGRALS[self.leaf("mark").text]
        low, high = self.scripts()
        outer, self.integrating = self.integrating, True
        if signs > 1:
            body = self.integral(signs - 1)
        else:
            body = self.expression() if differential_follows(self.words, self.place) else self.product()
        self.integrating = outer
        differential = self.differential()
        while differential and not (outer or high) and at_differential(self.words, self.place):  # \int f dx dy
            body, differential = self.node("integral", start, "", EMPTY, EMPTY, body, differential), self.differential()
        if not body and not self.product_ends(True):  # as physicists write it: \int dx f(x)
            body = self.product()
        self.depth -= 1
        return self.node("integral", start, "", low, high, body, differential)

    def differential(self) -> Node:
        if self.word in (",", r"\dots") and at_differential(self.words, self.place + 1):
            self.place += 1
        if not at_differential(self.words, self.place):
            return EMPTY
        self.place += 1
        self.scripts()
        return self.item()
