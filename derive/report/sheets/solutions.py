"""The copy of a document in which each `= ?` is worked out. All else stays as the author wrote it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from derive import terms as t
from derive.derivation import NoClosedForm
from derive.derivation.questions import Answer, Question
from derive.documents import Document, Formula, Source
from derive.documents.files import load
from derive.report.sheets import workings
from derive.report.sheets.placing import end_of_paragraph
from derive.report.sheets.spelling import Spelling
from derive.typesetting import rows
from derive.typesetting.escaping import comment, escape_anywhere

SIGNATURE = "Worked out by derive report. Running it again replaces this file."
_NOT_DERIVED = r"\text{[not derived]}"
_CONTAINER = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*")
_NEEDS = {
    "amsmath": r"amsmath|mathtools|ams(?:art|book)|beamer",
    "amsfonts": r"amsfonts|amssymb|ams(?:art|book)|beamer|unicode-math",
}


@dataclass
class Copy:
    """The changes to each source, as its start, its end and the new text; and what could not be derived."""

    splices: dict[Source, list[tuple[int, int, str]]] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def put(self, source: Source, start: int, end: int, text: str) -> None:
        self.splices.setdefault(source, []).append(
            (start, end, text.replace("\n", "\r\n") if "\r\n" in source.text else text)
        )


def worked_copy(document: Document, questions: Sequence[Question], is_latex: bool, exercise: bool) -> Copy:
    copy, formulas = Copy(), [item for item in document.items if isinstance(item, Formula)]
    sources = sources_of(document)
    room = _room(everything := "\n".join(source.text for source in sources))
    for question in questions:
        formula, source = question.formula, question.formula.source
        respell = Spelling.of(formulas[: next(k for k, other in enumerate(formulas) if other is formula) + 1])
        try:
            answer = question.answer()
        except ValueError as error:
            cause = "no closed form was found" if isinstance(error, NoClosedForm) else str(error)
            line = f"cell {source.cell}" if source.cell else source.position(question.mark.start)[0]
            copy.failures.append(f"{source.path}:{line}: {error}")
            result, blocks = _NOT_DERIVED, [_comment(SIGNATURE, is_latex), _not_derived(cause, is_latex)]
        else:
            result = workings.spaced(respell(_result(answer, formula.display, room)))
            blocks = _working(answer, respell, is_latex, exercise, room)
        copy.put(source, *question.blank, result)
        place = end_of_paragraph(formula, formulas, is_latex)
        copy.put(source, place, place, _set_in(blocks, formula, is_latex))
    for source in sources if is_latex else ():
        if source in copy.splices or source.path == document.path:
            _load_packages(copy, source, everything)
    return copy


def sources_of(document: Document) -> list[Source]:
    """With the files that hold nothing but definitions and `\\input`."""
    found = list(dict.fromkeys(item.source for item in document.items))
    silent = {document.path, *document.included} - {source.path for source in found}
    return found + [Source(path, load(path)) for path in sorted(silent)]


def _room(text: str) -> float:
    if re.search(r"\{beamer\}|twocolumn", text):
        return rows.SLIDE
    return rows.WIDE_PAGE if re.search(r"\{(?:geometry|fullpage)\}", text) else rows.PAGE


def _comment(text: str, is_latex: bool) -> str:
    return comment(text) if is_latex else f"<!-- {' '.join(text.split()).replace('--', '- -')} -->"


def _not_derived(cause: str, is_latex: bool) -> str:
    if is_latex:
        return rf"\par\noindent\textit{{Not derived: {escape_anywhere(cause)}.}}"
    return "*Not derived:* " + re.sub(r"([\\`*_{}\[\]<>$&#|~])", r"\\\1", cause) + "."


def _result(answer: Answer, display: bool, room: float) -> str:
    results = answer.derivation.results
    latex = r", \quad ".join(t.to_latex(result.term) for result in results)
    left = room - 3 - rows.width(results[0].left)
    if not display:
        return latex
    if rows.width(latex) <= left:
        return rf"\boxed{{{latex}}}"
    return rf"\boxed{{{rows.stacked(latex, left)}}}" if left > room / 2 else r"\text{(below)}"


def _working(answer: Answer, respell: Spelling, is_latex: bool, exercise: bool, room: float) -> list[str]:
    derivation = answer.derivation
    asked = derivation.results[0].left
    steps = [replace(s, left=answer.written) if s.left == asked and answer.written else s for s in derivation.steps]
    head = "\n".join(_comment(text, is_latex) for text in (SIGNATURE, *[f"derive: {d}" for d in answer.introduced]))
    order = _comment("derive: skip" if exercise or not answer.reads_back else "derive: check", is_latex)
    if is_latex:
        blocks = [f"{order}\n{chain}" for chain in workings.as_latex(steps, respell, exercise, room)]
        blocks = [r"\begingroup\allowdisplaybreaks", *blocks, r"\endgroup"]
    else:
        parts = workings.as_markdown(steps, respell, exercise)
        blocks = [f"{order}\n{part}" if part.startswith("$$") else part for part in parts]
    if _result(answer, True, room) == r"\text{(below)}":
        boxed = respell(rf"\boxed{{{rows.stacked(t.to_latex(derivation.results[0].term), room - 2)}}}")
        blocks.append(rf"The answer is \[ {boxed} \]" if is_latex else f"The answer is\n\n$$\n{boxed}\n$$")
    conclusion = workings.prose(derivation.conclusion, respell) if is_latex else derivation.conclusion
    return [head, *blocks, *filter(None, [conclusion])]


def _set_in(blocks: list[str], formula: Formula, is_latex: bool) -> str:
    """In Markdown, inside the list item or the quotation in which the question stands."""
    if is_latex:
        return "\n" + "\n".join(blocks) + "\n" * blocks[-1].rpartition("\n")[2].count("%")
    text = formula.source.text
    margin = _CONTAINER.match(text, text.rfind("\n", 0, formula.start) + 1)
    indent = re.sub(r"[^>\t]", " ", margin[0]) if margin else ""
    lines = ["", *"\n\n".join(blocks).split("\n"), ""]
    return "".join(f"\n{indent}{line}".rstrip(" ") for line in lines).removesuffix(f"\n{indent}".rstrip(" "))


def _load_packages(copy: Copy, source: Source, everything: str) -> None:
    missing = [
        name for name, brings_it in _NEEDS.items() if not re.search(rf"^[^%\n]*(?:{brings_it})", everything, re.M)
    ]
    if missing and (body := re.search(r"^[ \t]*\\begin\{document\}", source.text, re.MULTILINE)):
        copy.put(source, body.start(), body.start(), f"\\usepackage{{{', '.join(missing)}}}\n")
