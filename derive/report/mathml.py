"""LaTeX as MathML in which the document's text is only ever text."""

from __future__ import annotations

import html
import re
import unicodedata
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from derive.report.plain import visible

LONGEST = 5000  # characters of LaTeX; anything longer is shown as its source
DEFINES = re.compile(r"\\([egx]?def|let|(re)?new(command|environment)|DeclareMathOperator)(?![a-zA-Z])")
TAGS = re.compile(
    "m(ath|row|i|n|o|text|space|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style|padded|phantom)"
)
ATTRIBUTES = re.compile(
    "accent(under)?|columnalign|displaystyle|fence|form|largeop|linethickness|[lr]space|m(ax|in)size|mathvariant"
    "|movablelimits|scriptlevel|stretchy|width"
)

# What the converter sets badly, and a spelling that it sets well.
RESPELLINGS = {
    r":\s*=": r"\\coloneqq ",
    r"(?<=\\begin\{)(aligned|split)(?=\})|(?<=\\end\{)(aligned|split)(?=\})": "align*",
    r"\\mathrm\s*\{([a-zA-Z])\}": r"{\\text{\1}}",
    r"(?<=\\begin)\{array\}(\s*\{[lcr| ]+\})?|(?<=\\end)\{array\}": "{matrix}",  # a finding's has no columns stated
    r"\\(begin|end)\{([pbBvV]?)(?:small)?matrix\*?\}": r"\\\1{\2matrix}",
    r"\\(begin|end)\{d?cases\*?\}": r"\\\1{cases}",
    r"\\begin\{d?rcases\*?\}": r"\\left.\\begin{matrix}",
    r"\\end\{d?rcases\*?\}": r"\\end{matrix}\\right\\}",
    r"(\\begin\{\w+\})\s*\[": r"\1{}[",  # which it would take for an option
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
    # The readers' own words.
    r"\\blank(?![a-zA-Z])": r"\\square ",
    r"\\computedvalue(?![a-zA-Z])": r"\\ldots ",
    r"\\stray(?![a-zA-Z])": " ",
}
SCRIPTED = {"msub": 1, "msup": 1, "msubsup": 2}  # with the number of scripts
BARS = ("|", "‖")
OPENERS = ("(", "[", "{")
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}"}
TALL = re.compile(r"\\(d?frac|sum|prod|int|binom|begin)(?![a-zA-Z])")
SIZED = re.compile(r"\\(left|right|[bB]ig|sqrt\s*\[)")


def typeset(latex: str, display: bool = True) -> Markup:
    """The formula as MathML, or as its source where it cannot be typeset."""
    text = visible(latex)
    if len(text) <= LONGEST and not DEFINES.search(text):  # the converter would expand a recursive macro for ever
        try:
            root = convert_to_element(_grow_brackets(_respelled(text)), display="block" if display else "inline")
            for element in root.iter():
                _clean(element)
                _join_base(element)
            for row in root.iter("mrow"):
                _stretch_bars(row)
                _space_functions(row)
                _mark_signs(row)
            root.set("displaystyle", str(display).lower())
            return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
        except Exception:  # its errors share no base class, and include IndexError and StopIteration
            pass
    return Markup("<code>{}</code>").format(text if len(text) <= LONGEST else text[:LONGEST] + " ...")


def _grow_brackets(latex: str) -> str:
    """Put `\\left` and `\\right` on the brackets round anything tall: a finding's LaTeX comes without layout."""
    if SIZED.search(latex):
        return latex
    opened: list[re.Match[str]] = []
    sizes: dict[int, str] = {}
    for token in re.finditer(r"\\?.", latex):
        if token[0] in BRACKETS:
            opened.append(token)
        elif token[0] in BRACKETS.values():
            if not opened or BRACKETS[(opener := opened.pop())[0]] != token[0]:
                return latex
            if token[0] != "}" and TALL.search(latex, opener.end(), token.start()):
                sizes |= {opener.start(): r"\left", token.start(): r"\right"}
    unclosed = [opener for opener in opened if latex.startswith(r"\{\begin", opener.start())]  # cases, as an array
    if len(opened) == len(unclosed) == 1:
        sizes[opened[0].start()], latex = r"\left", latex + r"\right."
    return "".join(sizes.get(index, "") + character for index, character in enumerate(latex))


def _join_base(element: Element) -> None:
    """The converter leaves the brackets of a matrix or a binomial beside it, where they count as its scripts."""
    scripts = SCRIPTED.get(element.tag)
    if scripts and len(element) > scripts + 1:
        base = Element("mrow")
        base.extend(element[:-scripts])
        element[:-scripts] = [base]


def _stretch_bars(row: Element) -> None:
    """Those of a determinant."""
    for first, second in pairwise(row):
        if "mtable" in (first.tag, second.tag):
            for bar in (child for child in (first, second) if child.text in BARS):
                bar.set("stretchy", "true")


def _mark_signs(row: Element) -> None:
    """A minus that follows no operand is a sign, and stands close to what comes after it."""
    for before, child in zip([None, *row], row, strict=False):
        if child.text == "−" and (before is None or (before.tag == "mo" and (before.text or "") not in ")]}|‖!")):
            child.attrib |= {"lspace": "0", "rspace": "0"}


def _respelled(latex: str) -> str:
    for pattern, replacement in RESPELLINGS.items():
        latex = re.sub(pattern, replacement, latex)
    return latex


def _clean(element: Element) -> None:
    if not TAGS.fullmatch(element.tag):
        element.tag = "mrow"
    element.attrib = {name: value for name, value in element.attrib.items() if ATTRIBUTES.fullmatch(name)}
    if element.text:
        # The converter writes its own symbols as entities, and leaves the author's words unescaped.
        element.text = visible(html.unescape(element.text))
        if (variant := element.get("mathvariant", "normal")) != "normal":
            element.text = "".join(_styled(character, variant) for character in element.text)
        if element.tag == "mi" and re.fullmatch("[Α-Ω]", element.text):
            element.set("mathvariant", "normal")
        if element.text in BARS:
            element.attrib |= {"lspace": "0", "rspace": "0"}
            element.attrib.setdefault("stretchy", "true" if "minsize" in element.attrib else "false")


def _space_functions(row: Element) -> None:
    """A thin space between a name such as log and its argument, and none before a bracket."""
    children = list(row)
    for index in reversed(range(len(children) - 1)):
        child, following = children[index], children[index + 1]
        name = child[0] if child.tag in ("msub", "msup", "msubsup") else child
        if name.tag in ("mi", "mo") and re.fullmatch("[a-zA-Z]{2,}", name.text or ""):
            name.tag = "mi"
            if not "".join(following.itertext()).startswith(OPENERS):
                row.insert(index + 1, Element("mspace", width="0.17em"))
            if index and children[index - 1].tag != "mo":
                row.insert(index, Element("mspace", width="0.17em"))


def _styled(character: str, variant: str) -> str:
    """Chromium ignores `mathvariant`, which would lose the difference between a vector and a scalar."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    try:
        return unicodedata.lookup(f"MATHEMATICAL {style} {name}")
    except KeyError:
        return character
