"""The parts of a sheet, as LaTeX. Every text and formula passes through here, and is made harmless on the way."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

from derive.syntax.vocabulary import COMPARISONS, SYNONYMS
from derive.typesetting import breaking
from derive.typesetting.escaping import code, escape
from derive.typesetting.formulas import Atom, Kind, Unprintable, parse, spell, width_of
from derive.verdicts import Verdict

FIRST_LINE = "% Written by derive report. Running it again replaces this file."
SKIP = "% derive: skip\n"
BLANK = r"\blank"
QUOTED = 600  # characters of a formula that is shown as its source

# The room for a formula, in ems, as preamble.tex lays the page out.
STEP_WIDTH, LABELLED_WIDTH, RESULT_WIDTH = 31.8, 39.0, 45.0
_UNBROKEN_INLINE = 11.0  # ems; a formula in a sentence that is any wider gets a box that can shrink
_LEADS_IN = re.compile(r"\b(Let|Assume) $")  # words that should not end a line


class Row(NamedTuple):
    """A step as it is printed. `reason` is LaTeX already."""

    left: str
    sign: str
    right: str
    reason: str
    continues: bool


def document(title: str, subtitle: str, blocks: Iterable[str], preamble: str = "") -> str:
    """`title`, `subtitle` and the blocks are LaTeX."""
    body = "\n\n".join(filter(None, blocks))
    head = f"{FIRST_LINE}\n{resource('preamble.tex')}{preamble if 'tikzpicture' in body else ''}"
    return f"{head}\n\\begin{{document}}\n\\sheettitle{{{title}}}{{{subtitle}}}\n\n{body}\n\n\\end{{document}}\n"


def resource(name: str) -> str:
    return files("derive.report.sheets").joinpath(name).read_text(encoding="utf-8")


def prose(text: str) -> str:
    """Text with LaTeX between dollars."""
    parts = enumerate(text.split("$"))
    return "".join(inline(part) if place % 2 else _LEADS_IN.sub(r"\1~", escape(part)) for place, part in parts)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def inline(latex: str, width: float = LABELLED_WIDTH) -> str:
    """A formula in a sentence. It states or names something, so the checker is told to pass over it."""
    try:
        atoms = parse(latex)
    except Unprintable:
        return source(latex)
    if not atoms:
        return ""
    if width_of(atoms) > width:
        return rf"\fit{{{SKIP}$\displaystyle {breaking.formula(atoms, width)}$}}"
    compares = any(SYNONYMS.get(atom.text, atom.text) in COMPARISONS for atom in atoms)
    text = rf"\stated{{{spell(atoms)}}}" if compares else f"${spell(atoms)}$"
    return rf"\fit{{{text}}}" if width_of(atoms) > _UNBROKEN_INLINE else text


def source(latex: str) -> str:
    return code(latex if len(latex) <= QUOTED else latex[:QUOTED] + " ...")


def display(latex: str, width: float = LABELLED_WIDTH, boxed: bool = False, skip: bool = False) -> str:
    """For `labelled` and `results`. A formula that cannot be printed safely is shown as its source."""
    try:
        text = breaking.formula(parse(latex), width - 1.5 * boxed)
    except Unprintable:
        return source(latex)
    return _displayed(rf"\boxed{{{text}}}" if boxed else text, skip)


def labelled(label: str, content: str) -> str:
    return rf"\labelled{{{label}}}{{{content}}}"


def table(rows: Mapping[str, str]) -> str:
    """Labelled rows that stay on one page. An empty one is left out."""
    return "\\nobreak\n".join(labelled(label, content) for label, content in rows.items() if content)


def unproved(verdict: Verdict) -> str:
    """The mark on a step that the checker did not prove."""
    return "" if verdict == Verdict.PROVED else rf" \textcolor{{rust}}{{({escape(verdict)}, not proved)}}"


def results(formulas: Sequence[str], skip: bool = False) -> str:
    boxes = "\n".join(display(latex, RESULT_WIDTH, boxed=True, skip=skip) for latex in formulas)
    return rf"\results{{{boxes}}}" if formulas else ""


def steps(rows: Sequence[Row], exercise: bool, skip: bool = False) -> str:
    chains: list[list[Row]] = []
    for row in rows:
        if not (row.continues and chains):
            chains.append([])
        chains[-1].append(row)
    formulas = [formula for chain in chains for formula in _chain(chain, exercise, skip)]
    lines = [f"\\step{{{row.reason}}}\n{{{formula}}}" for row, formula in zip(rows, formulas, strict=True)]
    for place in {0, len(lines) - 2} & set(range(len(lines) - 1)):  # no step stands alone on a page
        lines[place] += r"\nobreak"
    return "\n".join(lines)


def split_relation(latex: str) -> tuple[str, str, str] | None:
    """The sides and the sign between them, printed afresh."""
    try:
        atoms = parse(latex)
    except Unprintable:
        return None
    signs = [place for place, atom in enumerate(atoms) if atom.kind is Kind.RELATION]
    if len(signs) != 1:
        return None
    return spell(atoms[: signs[0]]), atoms[signs[0]].text, spell(atoms[signs[0] + 1 :])


def _chain(rows: Sequence[Row], exercise: bool, skip: bool) -> list[str]:
    try:
        left = parse(rows[0].left)
        links = [breaking.Link(spell(parse(row.sign)), _right(row, exercise)) for row in rows]
    except Unprintable:
        shown = (f"{row.left} {row.sign} {'' if exercise else row.right}" for row in rows)
        return [display(latex, STEP_WIDTH, skip=skip) + BLANK * exercise for latex in shown]
    formulas = breaking.chain(left, links, STEP_WIDTH)
    if exercise:  # the dots start a new line after a left side of several rows
        return [_displayed(text, skip) + r"\newline" * ("\n" in text) + BLANK for text in formulas]
    return [_displayed(text, skip) for text in formulas]


def _right(row: Row, exercise: bool) -> list[Atom]:
    return [Atom("", STEP_WIDTH / 2)] if exercise else parse(row.right)


def _displayed(text: str, skip: bool) -> str:
    return SKIP * skip + rf"\[ {text} \]"
