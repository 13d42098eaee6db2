"""A formula read into atoms, and printed again from them.

Only the notation listed here gets through, and only when it is well formed. So no command from a document reaches
TeX, and no formula can stop it. Each atom knows its size roughly, which is what breaking lines needs.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from derive.syntax import vocabulary as v
from derive.typesetting.escaping import escape

LONGEST = 3000  # characters
WIDEST = 120  # ems of one atom: more could not be read once it is shrunk to the line
DEEPEST = 40
LARGEST_MATRIX = 24
SCRIPT_SCALE = 0.72


class Unprintable(ValueError):
    """The formula is malformed, too large, or uses a command that is not known to be harmless."""


class Kind(Enum):
    ORDINARY = auto()
    SIGN = auto()
    OPERATION = auto()
    RELATION = auto()
    COMMA = auto()
    SPACE = auto()
    PREFIX = auto()  # acts on what follows, as a sum sign or a logarithm does
    FRACTION = auto()
    BRACKETS = auto()


@dataclass(frozen=True)
class Atom:
    text: str
    width: float  # in ems
    kind: Kind = Kind.ORDINARY
    tall: bool = False
    spaced: bool = False  # a space stood before it
    scripts: str = ""
    brackets: tuple[str, str] = ("", "")
    inner: tuple[Atom, ...] = ()  # what stands between the brackets


def _sized(kind: Kind, width: float, *groups: frozenset[str] | str) -> dict[str, tuple[Kind, float]]:
    return {token: (kind, width) for group in groups for token in group}


_SYMBOLS = {
    **_sized(Kind.ORDINARY, 0.55, "abcdefghknopqrsuvxyz0123456789/?@", v.GREEK, frozenset({r"\%", r"\#", r"\|"})),
    **_sized(Kind.ORDINARY, 0.8, "mwABCDEFGHJKLMNOPQRSTUVWXYZ", v.SYMBOLS, v.QUANTIFIERS),
    **_sized(Kind.ORDINARY, 0.36, "ijltI.!|()[]", v.commands(r"{ } langle rangle lfloor rfloor lceil rceil")),
    **_sized(Kind.ORDINARY, 0.4, v.commands("lvert rvert lVert rVert vert Vert vdots")),
    **_sized(Kind.ORDINARY, 1.2, v.commands("dots ldots cdots ddots")),
    **_sized(Kind.SIGN, 1.22, v.SIGNS),
    **_sized(Kind.OPERATION, 1.0, v.TIMES, v.OTHER_OPERATIONS, v.commands("ast div")),
    **_sized(Kind.RELATION, 1.33, v.RELATIONS, v.IMPLICATIONS, v.commands("leq geq neq rightarrow implies iff")),
    **_sized(Kind.COMMA, 0.5, v.SEPARATORS),
    **_sized(Kind.SPACE, 0.2, v.commands(", ; : !"), frozenset({"\\ ", "~"})),
    **_sized(Kind.SPACE, 1.5, v.commands("quad qquad")),
    **_sized(Kind.PREFIX, 1.7, v.FUNCTIONS, v.BIG_OPERATORS, frozenset(v.INTEGRALS), v.commands("dim ker Pr")),
    **_sized(Kind.PREFIX, 0.6, v.commands("partial nabla")),
}
_RESPELLED = {r"\mod": r"\bmod", r"\argmax": r"\operatorname*{arg\,max}", r"\argmin": r"\operatorname*{arg\,min}"}
_STACKS_LIMITS = v.commands("sum prod lim max min sup inf argmax argmin bigcup bigcap limsup liminf")
_TALL = v.commands("sum prod bigcup bigcap") | frozenset(v.INTEGRALS)
_FRACTIONS = v.commands("frac dfrac tfrac binom")
_DECORATIONS = v.commands("mathbf boldsymbol mathcal mathbb mathfrak") | v.UPRIGHT | frozenset(v.ACCENTS)
_LAYOUT = re.compile(r"\\(?:[bB]igg?[lrm]?(?![A-Za-z])\.?|(?:(?:no)?limits|(?:display|text)style|middle)(?![A-Za-z]))")
_DELIMITERS = {*v.CLOSERS, *v.CLOSERS.values(), ".", "|", *v.commands("| lvert rvert lVert rVert vert Vert")}
_TABLES = {name: name for name in ("matrix", "pmatrix", "bmatrix", "Bmatrix", "vmatrix", "Vmatrix", "cases")}
_TABLES |= {"array": "matrix", "smallmatrix": "matrix", "psmallmatrix": "pmatrix", "dcases": "cases"}
_TOKEN = re.compile(r"(\s*)(\\(?:begin|end)\{[A-Za-z]+\}|\\[A-Za-z]+|\\.|\S)")


def parse(latex: str) -> list[Atom]:
    if len(latex) > LONGEST:
        raise Unprintable(latex)
    reader = _Reader(latex)
    atoms = reader.sequence()
    reader.expect("")
    return atoms


def spell(atoms: Sequence[Atom]) -> str:
    text = ""
    for atom in atoms:
        joins_command = atom.text[:1].isalpha() and re.search(r"\\[A-Za-z]+$", text[-24:])
        text += " " * bool(text and (atom.spaced or joins_command)) + atom.text + atom.scripts
    return text


def width_of(atoms: Sequence[Atom]) -> float:
    return sum(atom.width for atom in atoms)


def _script_width(atoms: Sequence[Atom]) -> float:
    tight = sum(atom.kind in (Kind.SIGN, Kind.RELATION) for atom in atoms)  # a script has no space round these
    return SCRIPT_SCALE * (width_of(atoms) - 0.45 * tight)


def _bracketed(opening: str, inner: list[Atom], closing: str, grown: bool) -> Atom:
    tall = any(atom.tall for atom in inner)
    left, right = (rf"\left{opening}", rf"\right{closing}") if grown or tall else (opening, closing)
    text = spell([Atom(left, 0), *inner, Atom(right, 0)])
    width = width_of(inner) + (1.7 if tall else 0.8)
    return Atom(text, width, Kind.BRACKETS, tall, brackets=(opening, closing), inner=tuple(inner))


class _Reader:
    def __init__(self, latex: str) -> None:
        self.tokens: list[tuple[str, str]] = _TOKEN.findall(_LAYOUT.sub(" ", latex))
        self.place = self.depth = 0

    @property
    def next(self) -> str:
        return self.tokens[self.place][1] if self.place < len(self.tokens) else ""

    def take(self) -> str:
        token, self.place = self.next, self.place + 1
        return token

    def expect(self, token: str) -> None:
        if self.take() != token:
            raise Unprintable(token)

    def sequence(self, closers: Sequence[str] = ()) -> list[Atom]:
        atoms: list[Atom] = []
        while self.next not in ("", "}", "&", r"\\", r"\right", *closers) and not self.next.startswith(r"\end{"):
            spaced = bool(self.tokens[self.place][0])
            found = [Atom("{}", 0)] if self.next in ("^", "_", "'") else self.nucleus()
            found[0] = replace(found[0], spaced=spaced)
            found[-1] = self.scripted(found[-1])
            atoms += found
        if any(atom.width > WIDEST and not atom.inner for atom in atoms):
            raise Unprintable("too wide")
        return atoms

    def scripted(self, atom: Atom) -> Atom:
        text, seen, last, widest = atom.scripts, "", "", 0.0
        while self.next in ("^", "_", "'"):
            mark = self.take()
            level = "_" if mark == "_" else "^"
            if level in seen and not (last == "'" and level == "^"):
                text, seen = text + "{}", ""  # TeX refuses a second script
            seen, last, text = seen + level, mark, text + mark
            if mark != "'":
                script = self.argument()
                spelled = spell(script)
                text += spelled if len(spelled) == 1 and spelled.isalnum() else f"{{{spelled}}}"
                widest = max(widest, _script_width(script))
        width = max(atom.width, widest + 0.2) if atom.text in _STACKS_LIMITS else atom.width + widest
        return replace(atom, scripts=text, width=width)

    def argument(self) -> list[Atom]:
        if self.next in v.CLOSERS:
            return [Atom(self.take(), 0.4)]
        grouped, atoms = self.next == "{", self.nucleus()
        return list(atoms[0].inner) if grouped else atoms

    def nucleus(self) -> list[Atom]:
        """One atom, but for a bracket that never closes: that comes with all that follows it."""
        self.depth += 1
        if self.depth > DEEPEST:
            raise Unprintable("too deep")
        token = self.take()
        atoms = self.plain_brackets(token) if token in v.CLOSERS else [self.single(token)]
        self.depth -= 1
        return atoms

    def plain_brackets(self, opening: str) -> list[Atom]:
        closers = (")", "]") if opening in ("(", "[") else (v.CLOSERS[opening],)
        inner = self.sequence(closers)
        if self.next in closers:
            return [_bracketed(opening, inner, self.take(), grown=False)]
        return [Atom(opening, 0.4), *inner, Atom("{}", 0)]

    def single(self, token: str) -> Atom:
        if token in _SYMBOLS:
            kind, width = _SYMBOLS[token]
            return Atom(_RESPELLED.get(token, token), width, kind, token in _TALL)
        if token == "{":
            inner = self.sequence()
            self.expect("}")
            return Atom(f"{{{spell(inner)}}}", width_of(inner), tall=any(a.tall for a in inner), inner=tuple(inner))
        if token == r"\left":
            opening, inner = self.delimiter(), self.sequence()
            self.expect(r"\right")
            return _bracketed(opening, inner, self.delimiter(), grown=True)
        if token in _FRACTIONS:
            top, bottom = self.argument(), self.argument()
            width = max(width_of(top), width_of(bottom)) + (1.5 if token == r"\binom" else 0.3)
            kind = Kind.PREFIX if spell(top) in ("d", r"\partial") else Kind.FRACTION
            return Atom(f"{token}{{{spell(top)}}}{{{spell(bottom)}}}", width, kind, tall=True)
        if token == r"\sqrt":
            return self.root()
        if token in _DECORATIONS:
            return self.decorated(token)
        if token in v.TEXT:
            return self.words()
        if (name := v.environment(token)) in _TABLES:
            return self.table(name)
        raise Unprintable(token)

    def delimiter(self) -> str:
        if self.next not in _DELIMITERS:
            raise Unprintable(self.next)
        return self.take()

    def root(self) -> Atom:
        degree = ""
        if self.next == "[":
            self.take()
            degree = f"[{{{spell(self.sequence([']']))}}}]"
            self.expect("]")
        inner = self.argument()
        return Atom(rf"\sqrt{degree}{{{spell(inner)}}}", width_of(inner) + 1, tall=any(atom.tall for atom in inner))

    def decorated(self, command: str) -> Atom:
        inner = self.argument()
        text = spell(inner)
        if command == r"\mathbf" and text in v.GREEK:  # \mathbf leaves a small Greek letter as it is
            command = r"\boldsymbol"
        elif command == r"\mathbb" and text.isdigit():  # that font has no digits
            command = r"\mathbf"
        kind = Kind.PREFIX if command == r"\operatorname" else Kind.ORDINARY
        return Atom(f"{command}{{{text}}}", width_of(inner) + 0.05, kind, any(atom.tall for atom in inner))

    def words(self) -> Atom:
        self.expect("{")
        text = ""
        while self.next != "}":
            if self.next in ("", "{", "$") or self.next.startswith("\\"):
                raise Unprintable(self.next)
            text += "".join(self.tokens[self.place])
            self.place += 1
        text += self.tokens[self.place][0]
        self.place += 1
        return Atom(rf"\text{{{escape(text)}}}", 0.48 * len(text))

    def table(self, name: str) -> Atom:
        rows = [[self.sequence()]]
        while (mark := self.take()) != rf"\end{{{name}}}":
            if mark not in ("&", r"\\"):
                raise Unprintable(mark)
            if mark == r"\\":
                rows.append([])
            rows[-1].append(self.sequence())
        name, columns = _TABLES[name], max(map(len, rows))
        if len(rows) > LARGEST_MATRIX or columns > (2 if name == "cases" else LARGEST_MATRIX):
            raise Unprintable("too large")
        widths = (max(width_of(row[column]) for row in rows if column < len(row)) for column in range(columns))
        lines = (" & ".join(map(spell, row)) for row in rows)
        body = r" \\ ".join("{}" * line.startswith(("[", "*")) + line for line in lines)  # or \\ would take it
        return Atom(rf"\begin{{{name}}} {body} \end{{{name}}}", sum(widths) + columns + 0.8, tall=True)
