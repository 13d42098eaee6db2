"""Our formulas, respelt with the author's macros and habits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from derive.documents import Formula
from derive.report.sheets.calls import Call, Calls, Words, calls_in, words_of

# A name with a font or an accent, or a command without arguments.
_NAME = re.compile(r"\\(?:math[a-z]+|boldsymbol|operatorname|hat|bar|tilde)\{(?:[^{}]|\{[^{}]*\})*\}|\^\{\\top\}")
_EXPONENTIAL = re.compile(r"\\exp\(((?:[^()]|\([^()]*\))*)\)")
_PLAIN_DERIVATIVE = re.compile(r"\\frac\{(d|\\mathrm\{d\})\}\{\1")
_PARTIAL = re.compile(r"\\frac\{\\partial\}\{\\partial (\\?[A-Za-z]+)\}")
_BOLD_ENTRY = re.compile(r"\\(?:mathbf|boldsymbol)\{(\\?[A-Za-z]+)\}_")
# How we print what authors spell in other ways too.
_USUAL = {
    **{rf"\operatorname{{{name}}}".lower(): rf"\operatorname{{{name}}}" for name in ("Var", "Cov", "tr", "diag")},
    **dict.fromkeys(("^t", r"^\mathsf{t}", r"^\mathrm{t}", r"^\intercal"), r"^{\top}"),
}


@dataclass(frozen=True)
class Spelling:
    own: dict[Words, str]  # what the author writes for these words
    text: str  # all of the author's formulas
    calls: Calls

    @classmethod
    def of(cls, formulas: Iterable[Formula]) -> Spelling:
        """From the formulas so far, since a macro that is used in them is defined by now."""
        own: dict[Words, str] = {}
        written, calls = [], list[Call]()
        for formula in formulas:
            text = formula.source.text
            calls += calls_in(formula)
            written.append(text[formula.start : formula.end])
            for start, end in dict.fromkeys((token.start, token.end) for token in formula.tokens if token.expanded):
                inside = [token.text for token in formula.tokens if start <= token.start and token.end <= end]
                own.setdefault(words_of(" ".join(inside)), text[start:end].strip())
            for name in re.findall(r"\\(?:bm|vec|math[a-z]+|boldsymbol|operatorname)\{\\?\w+\}", written[-1]):
                own.setdefault(words_of(name), name)
        for words, spelling in list(own.items()):
            if usual := _USUAL.get("".join(words).lower()):
                own.setdefault(words_of(usual), spelling)
        return cls({words: text for words, text in own.items() if words}, " ".join(written), Calls.of(calls))

    def __call__(self, latex: str) -> str:
        if re.search(r"(?<![A-Za-z\\])e\^", self.text):
            while (shorter := _EXPONENTIAL.sub(r"e^{\1}", latex)) != latex:  # one with \left has a fraction, and stays
                latex = shorter
            latex = re.sub(r"(e\^\{(?:[^{}]|\{[^{}]*\})*\})(?=\^)", r"(\1)", latex)
        if (plain := _PLAIN_DERIVATIVE.search(self.text)) and r"\partial" not in self.text:
            d = plain[1]
            latex = _PARTIAL.sub(lambda found: rf"\frac{{{d}}}{{{d} {found[1]}}}", latex)
        if r"\ln" in self.text and r"\log" not in self.text:
            latex = re.sub(r"\\log(?![a-z])", r"\\ln", latex)
        if re.search(r"\^(T|\{T\})(?![A-Za-z])", self.text) and not re.search(r"\\top|\\sum_[^^]*\^\{?T", self.text):
            latex = latex.replace(r"^{\top}", "^{T}")
        latex = self.calls(latex)
        if re.search(r"\\int.*\\mathrm\{d\}", self.text):
            latex = re.sub(r"\\, d(?=[ A-Za-z\\])", r"\\, \\mathrm{d}", latex)
        return _NAME.sub(self._respelt, _BOLD_ENTRY.sub(self._entry, latex))

    def _entry(self, bold: re.Match[str]) -> str:
        """An entry of a bold vector is light, where the author's are."""
        letter = re.escape(bold[1])
        is_light = re.search(rf"(?<![A-Za-z\\]){letter}_", self.text) and not re.search(rf"{letter}\}}_", self.text)
        has_macro = (own := self.own.get(words_of(bold[0][:-1]))) and f"{own}_" in self.text
        return f" {bold[1]}_" if is_light and not has_macro else bold[0]

    def _respelt(self, name: re.Match[str]) -> str:
        own = self.own.get(words_of(name[0]))
        if own is None:
            head, _, inside = name[0].partition("{")
            return f"{head}{{{_NAME.sub(self._respelt, inside)}" if head != "^" else name[0]
        return own + " " * bool(own[-1].isalpha() and name.string[name.end() : name.end() + 1].isalpha())
