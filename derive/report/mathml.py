"""LaTeX as MathML in which the document's text is only ever text."""

from __future__ import annotations

import html
import re
import unicodedata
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
}
BARS = ("|", "‖")
OPENERS = ("(", "[", "{")


def typeset(latex: str) -> Markup:
    """The formula as MathML, or as its source where it cannot be typeset."""
    text = visible(latex)
    if len(text) <= LONGEST and not DEFINES.search(text):  # the converter would expand a recursive macro for ever
        try:
            root = convert_to_element(_respelled(text), display="block")
            for element in root.iter():
                _clean(element)
            for row in root.iter("mrow"):
                _space_functions(row)
            return Markup(tostring(root, encoding="unicode", short_empty_elements=False))
        except Exception:  # its errors share no base class, and include IndexError and StopIteration
            pass
    return Markup("<code>{}</code>").format(text if len(text) <= LONGEST else text[:LONGEST] + " ...")


def _respelled(latex: str) -> str:
    for pattern, replacement in RESPELLINGS.items():
        latex = re.sub(pattern, replacement, latex)
    return latex


def _clean(element: Element) -> None:
    if not TAGS.fullmatch(element.tag):
        element.tag = "mrow"
    element.attrib = {name: value for name, value in element.attrib.items() if ATTRIBUTES.fullmatch(name)}
    if element.tag == "math":
        element.set("displaystyle", "true")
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
