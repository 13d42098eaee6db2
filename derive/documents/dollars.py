"""Whether two dollar signs belong together. One sign opens, closes and marks a price, so only the text can tell."""

import re

from derive.documents.characters import BLANK, BLANKS, EMPTY_LINE

_SPACE = f"[{BLANKS}\n]"
_REACH = 2_000  # characters; a bound on each look keeps reading linear in time
_ENDS_IN_A_WORD = re.compile(rf"(?:{_SPACE}[a-zA-Z]{{2,}}[,.:;]?|[a-zA-Z0-9][,.;]){_SPACE}+\(?\Z")
_STARTS_A_FORMULA = re.compile(r"[\w\\(\[{|-]")
_DOLLAR = re.compile(r"(?<!\\)\$")
_GROUP = re.compile(r"\{[^{}]*\}")
_SENTENCE = re.compile(
    rf"(?<![\\\w])[A-Za-z]{{2,}}+,?{BLANK}+[a-z]{{2,}}+,?{BLANK}+[a-z]{{3,}}"
    rf"|^{BLANK}*(?:#|[A-Za-z][a-z]{{2,}}+[,:.]?(?:{BLANK}+[a-z]{{2,}}|{BLANK}*$))",
    re.MULTILINE,
)


def opens_another(text: str, opener: int, closer: int) -> bool:
    """Whether the `$` at `closer` starts the next formula, as the second does in `$a = b and $c = d$`."""
    if not _STARTS_A_FORMULA.match(text, closer + 1):
        return False
    if not _ENDS_IN_A_WORD.search(text, max(opener + 1, closer - 40), closer):
        return False
    paragraph = EMPTY_LINE.split(text[closer : closer + _REACH], maxsplit=1)[0]
    return len(_DOLLAR.findall(paragraph)) % 2 == 0


def spans_prose(inside: str) -> bool:
    """Whether what lies between two `$$` runs on into other paragraphs, so that the first was never closed."""
    _, *later = EMPTY_LINE.split(inside, maxsplit=1)
    if not later:
        return False
    rest = later[0][:_REACH]
    return not inside.strip() or bool(_SENTENCE.search(_GROUP.sub("{}", rest)))
