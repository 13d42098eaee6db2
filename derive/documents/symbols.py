"""Unicode mathematics as plain LaTeX tokens."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from derive.documents.model import Token
from derive.documents.stream import lex, within
from derive.documents.vocabulary import TEXT_COMMANDS

_TABLE = r"""
α \alpha β \beta γ \gamma δ \delta ε \varepsilon ϵ \epsilon ζ \zeta η \eta θ \theta ϑ \vartheta ι \iota κ \kappa
λ \lambda μ \mu µ \mu ν \nu ξ \xi ο o π \pi ϖ \varpi ρ \rho ϱ \varrho σ \sigma ς \varsigma τ \tau υ \upsilon
φ \varphi ϕ \phi χ \chi ψ \psi ω \omega Γ \Gamma Δ \Delta ∆ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma
Υ \Upsilon Φ \Phi Ψ \Psi Ω \Omega Α A Β B Ε E Ζ Z Η H Ι I Κ K Μ M Ν N Ο O Ρ P Τ T Χ X
≤ \leq ⩽ \leq ≦ \leq ≥ \geq ⩾ \geq ≧ \geq ≠ \neq ≈ \approx ≃ \simeq ≅ \cong ≡ \equiv ∼ \sim ∝ \propto ≪ \ll ≫ \gg
≔ := ≕ =: ≜ \triangleq ≝ \triangleq ≺ \prec ≻ \succ ⪯ \preceq ⪰ \succeq ≼ \preceq ≽ \succeq
∈ \in ∊ \in ∉ \notin ∋ \ni ⊂ \subset ⊆ \subseteq ⊃ \supset ⊇ \supseteq ∪ \cup ∩ \cap ∖ \setminus ∅ \emptyset
− - – - ‐ - ‑ - × \times · \cdot ⋅ \cdot ∙ \cdot ∗ * ÷ \div ∕ / ⁄ / ± \pm ∓ \mp ∘ \circ ⊗ \otimes ⊙ \odot ⊕ \oplus
∑ \sum ∏ \prod ∫ \int ∬ \iint ∭ \iiint ∮ \oint ⋃ \bigcup ⋂ \bigcap ∂ \partial ∇ \nabla ∞ \infty √ \sqrt
→ \to ← \leftarrow ↦ \mapsto ↔ \leftrightarrow ⇒ \Rightarrow ⟹ \implies ⇐ \Leftarrow ⇔ \Leftrightarrow ⟺ \iff
∀ \forall ∃ \exists ¬ \neg ∧ \land ∨ \lor ∴ \therefore ⊤ \top ⊺ \top ⊥ \perp ⟂ \perp † \dagger ∣ \mid ‖ \| ∥ \|
⟨ \langle ⟩ \rangle ⌊ \lfloor ⌋ \rfloor ⌈ \lceil ⌉ \rceil … \ldots ⋯ \cdots ⋮ \vdots ⋱ \ddots
′ ' ’ ' ″ '' ‴ ''' ° ^\circ ℓ \ell ℏ \hbar ℜ \Re ℑ \Im
""".split()  # noqa: SIM905
_SYMBOLS = dict(zip(_TABLE[::2], _TABLE[1::2], strict=True))
_ACCENTS = {
    "\u0302": "\\hat",
    "\u0303": "\\tilde",
    "\u0304": "\\bar",
    "\u0305": "\\bar",
    "\u0307": "\\dot",
    "\u0308": "\\ddot",
    "\u030c": "\\check",
    "\u20d7": "\\vec",
}
# By a word in the character's Unicode name; the first that fits wins.
_FONTS = {
    "DOUBLE-STRUCK": "\\mathbb",
    "SCRIPT": "\\mathcal",
    "FRAKTUR": "\\mathfrak",
    "BLACK-LETTER": "\\mathfrak",
    "BOLD ITALIC": "\\boldsymbol",
    "BOLD": "\\mathbf",
    "SANS-SERIF": "\\mathsf",
}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def plain_symbols(tokens: list[Token]) -> list[Token]:
    """The tokens with each Unicode symbol outside `\\text` spelt in LaTeX.

    Where one character becomes several tokens they count as expanded, since no edit can change one of them alone.
    """
    if "".join([token.text for token in tokens]).isascii():
        return tokens
    result: list[Token] = []
    for (in_text, script), run in groupby(_marked(tokens), key=lambda marked: marked[0]):
        written = [token for _, token in run]
        if in_text:
            result += written
        elif script:
            inside = " ".join(_latex(unicodedata.normalize("NFKC", token.text)) for token in written)
            result += _placed(f"{script}{{{inside}}}", written[0]._replace(end=written[-1].end))
        else:
            result += _spelt(written)
    return _brace_roots(result)


def _marked(tokens: list[Token]) -> Iterator[tuple[tuple[bool, str], Token]]:
    """Each token, with whether it is in `\\text`, and `^` or `_` if it is a raised or lowered character."""
    for token, in_text in zip(tokens, within(TEXT_COMMANDS, tokens), strict=True):
        kind = unicodedata.decomposition(token.text[0]).partition(" ")[0]
        yield (in_text, _SCRIPTS.get(kind, "")), token


def _spelt(tokens: list[Token]) -> Iterator[Token]:
    joined: list[Token] = []
    for token in tokens:
        if token.text in _ACCENTS and joined and joined[-1].text[0].isalpha() and len(joined[-1].text) < 4:
            joined[-1] = joined[-1]._replace(text=joined[-1].text + token.text, end=token.end)
        else:
            joined.append(token)
    for token in joined:
        if token.text.isascii() or token.text.startswith("\\"):
            yield token
        else:
            yield from _placed(_latex(token.text), token)


def _placed(latex: str, written: Token) -> list[Token]:
    pieces = lex(latex)
    expanded = written.expanded or len(pieces) > 1
    return [
        Token(piece.text, written.start, written.end, expanded, written.spaced and not index)
        for index, piece in enumerate(pieces)
    ]


@lru_cache(maxsize=1024)
def _latex(symbol: str) -> str:
    """The LaTeX for one character, with any accents after it."""
    if symbol in _SYMBOLS:
        return _SYMBOLS[symbol]
    apart = unicodedata.normalize("NFD", symbol)
    if len(apart) > 1 and apart[-1] in _ACCENTS:
        return f"{_ACCENTS[apart[-1]]}{{{_latex(apart[:-1])}}}"
    if len(symbol) > 1:
        return symbol
    kind, *codes = unicodedata.decomposition(symbol).split() or [""]
    plain = "".join(chr(int(code, 16)) for code in codes)
    if kind == "<fraction>":
        return "\\frac{" + plain.replace("\u2044", "}{") + "}"
    if kind == "<font>":
        name = unicodedata.name(symbol)
        font = next((font for word, font in _FONTS.items() if word in name), None)
        return f"{font}{{{_latex(plain)}}}" if font else _latex(plain)
    if kind == "<wide>" and plain not in "%\\{}$&#":
        return plain
    return _SYMBOLS.get(apart, symbol)


def _brace_roots(tokens: list[Token]) -> list[Token]:
    """`√(a + b)` and `√12` cover the whole bracket or number, unlike `\\sqrt` with no braces."""
    result: list[Token] = []
    roots: list[int] = []  # the depth of brackets at which each open root ends
    depth = 0
    for token, following in zip(tokens, [*(token.text for token in tokens[1:]), ""], strict=True):
        result.append(token)
        depth += (token.text == "(") - (token.text == ")")
        numeric = following.isdigit() or following == "."
        if token.text == "\\sqrt" and token.end - token.start == 1 and (numeric or following == "("):
            result.append(token._replace(text="{", expanded=True, spaced=False))
            roots.append(depth)
        elif roots and roots[-1] == depth and (token.text == ")" or not numeric):
            result.append(token._replace(text="}", expanded=True, spaced=False))
            roots.pop()
    return result
