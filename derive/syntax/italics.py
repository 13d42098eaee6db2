"""Names that authors leave in italics, without their backslash: `log x`, `max_a`, `Var(X)`, `w^{new}`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.documents.model import Token
from derive.syntax import vocabulary as v
from derive.syntax.words import Word, texts

_BEFORE_BRACKET = re.compile(
    r"log|ln|exp|det|(?:arc)?(?:sin|cos|tan)h?|[Tt]r(?:ace)?|[Vv]ar|[Cc]ov|[Cc]orr|diag|Pr|Prob|erf|max|min|sgn|sign|gcd|"
    r"logit|sigmoid|softmax|ReLU|mean|median|rank|LL|KL|RSS|MSE|SD|Bias|do|sqrt|Log|sinc|plim|VAR|COV|sec|cot|"
    r"Pois(?:son)?|Bin(?:om(?:ial)?)?|Ber(?:n(?:oulli)?)?|Exp|Gamma|Beta|Unif(?:orm)?|Normal"
)
_ACRONYMS = re.compile(r"SS[EMRT]|[ERT]SS|R?MSE|MAE|ELBO|SNR|NPV|GDP|VIF|[AB]IC")  # no product is spelled so
_BEFORE_FACTOR = re.compile(r"(log|ln|exp|(?:arc)?(?:sin|cos|tan)h?)[xyzpnN]?")
_BEFORE_LIMITS = re.compile(r"(?:arg)?(?:max|min)|lim|sup|inf|Var|Cov")
_LABELS = re.compile(r"old|new|true|opt|init|next|prev|pred|obs|out|test|train|ref|tot|total|net|eff|avg|ext")
_IN_SCRIPT = (("^", "{"), ("_", "{"))
_ONSET = r"(?:[bcdfghjklmnprstvw]|[bcfgps]l|[bcdfgpt]r|[cpstw]h|s[cpt]r?|qu)"
_CODA = r"(?:(?:[bcdfglmnprst]|ll|ss|rr|ck|n[cdgkt]|l[dt]|r[dkmnt]|[cfps]t|[cst]h|ght)s?)"
_SYLLABLES = re.compile(rf"(?=.[a-z]+$)(?i:(?!i){_ONSET}?[aeiou]{{1,2}}(?:{_CODA}?{_ONSET}[aeiouy]{{1,2}})*{_CODA}?)")
_MORE = re.compile(r"log|ln|exp|sin|cos|tan|cot|sec|det|max|min|var|cov|sup|inf|diag|d[tuv]$", re.IGNORECASE)
_OPENS_FACTOR = v.BIG_OPERATORS | v.FUNCTIONS | v.commands("frac sqrt int binom lvert") | {"|", "^", "_"}


def plain_name(words: list[Word], place: int, tokens: Sequence[Token]) -> str | None:
    """The name that the letters from here spell: a function, a label that is a whole script, or `const`."""
    end = place + 1
    while end < min(place + 9, len(words)) and _joins(words, end, tokens):
        end += 1
    name = "".join(texts(words[place:end]))
    if len(name) == 1:
        return None
    before, following = texts(words[max(place - 2, 0) : place]), "".join(texts(words[end : end + 1]))
    if _ACRONYMS.fullmatch(name) and not _joins(words, place, tokens) and before[-1:] not in (("_",), ("^",)):
        return name
    is_whole = not _joins(words, place, tokens) and not _joins(words, end, tokens)
    is_exponential = name[-1] == "e" and following == "^" and texts(words[end + 1 : end + 2]) != ("2",)
    if is_whole and not is_exponential and before[-1:] != ("_",) and before not in _IN_SCRIPT and _is_word(name):
        return name
    if following in ("(", "[", r"\{") or (following == "{" and "\\" + name in v.FUNCTIONS):
        return name if _BEFORE_BRACKET.fullmatch(name) else None
    if before in _IN_SCRIPT and following == "}":
        return name if _LABELS.fullmatch(name) else None
    if name in ("const", "constant"):
        return name if before[-1:] in (("+",), ("-",), ("=",)) else None
    is_in_word = _joins(words, place, tokens) and _joins(words, place - 1, tokens)  # the log of "analog"
    if is_in_word or before[-1:] in (("_",), ("^",)):
        return None
    if function := _BEFORE_FACTOR.fullmatch(name):
        has_operand = function[1] != name or v.is_name(following) or following.isdigit() or following in _OPENS_FACTOR
        return function[1] if has_operand and not (before == ("_", "{") and function[1] == "ln") else None
    if name == "arg":
        return name if following in (r"\max", r"\min", "m") else None
    has_limit = following == "_" and not _joins(words, end + 2, tokens)  # but max_depth is a name
    return name if has_limit and _BEFORE_LIMITS.fullmatch(name) else None


def _is_word(letters: str) -> bool:
    """`wage` and `Gini` can be pronounced. `abuv` runs through the alphabet, and `uvdx` and `acos` hold more."""
    is_ascending = list(letters) == sorted(set(letters)) or set(letters) <= set("abcd")
    return len(letters) > 3 and bool(_SYLLABLES.fullmatch(letters)) and not is_ascending and not _MORE.search(letters)


def _joins(words: list[Word], place: int, tokens: Sequence[Token]) -> bool:
    """It is a letter, and stands right after another."""
    if not 0 < place < len(words):
        return False
    last, word = words[place - 1 : place + 1]
    are_letters = len(last.text + word.text) == 2 and (last.text + word.text).isalpha()
    return are_letters and word.start == last.end and word.start < len(tokens) and not tokens[word.start].spaced
