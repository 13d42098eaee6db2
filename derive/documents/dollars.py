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
    rf"|^[{BLANKS}>]*+(?:#|[A-Za-z][a-z]{{2,}}+[,:.]?(?:{BLANK}+[a-z]{{2,}}|{BLANK}*+$))",
    re.MULTILINE,
)


def opens_another(text: str, opener: int, closer: int) -> bool:
    """Whether the `$` at `closer` starts the next formula, as the second does in `$a = b and $c = d$`."""
    if text.startswith("$$", closer) and text[closer - 1] in BLANKS + "\n":
        return True
    if not _STARTS_A_FORMULA.match(text, closer + 1):
        return False
    if not _ENDS_IN_A_WORD.search(text, max(opener + 1, closer - 40), closer):
        return False
    paragraph = EMPTY_LINE.split(text[closer : closer + _REACH], maxsplit=1)[0]
    return len(_DOLLAR.findall(paragraph)) % 2 == 0


def opens_another_display(text: str, inside: int, closer: int) -> bool:
    """Whether the `$$` at `closer` starts the next display, so that the one before `inside` was never closed."""
    first, *later = EMPTY_LINE.split(text[inside:closer], maxsplit=1)
    if later and (_is_prose(later[0]) or not (first + later[0]).strip()):
        return True
    following, closed, _ = text[closer + 2 : closer + _REACH].partition("$$")
    if not closed or "=" not in following or EMPTY_LINE.search(following) or _is_prose(following):
        return False
    return bool(later) or _is_prose(first)


def _is_prose(text: str) -> bool:
    bare = _GROUP.sub("{}", text[:_REACH])
    return bool(_SENTENCE.search(bare) or _DOLLAR.search(_GROUP.sub("", _GROUP.sub("", bare))))
