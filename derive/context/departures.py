"""The words by which an author announces a formula that differs from the usual one."""

from __future__ import annotations

from collections.abc import Iterable

from derive.context.clauses import phrase
from derive.context.facts import Departure
from derive.context.phrases import JOINING, Words, words_of

_PHRASES = {
    Departure.ANY: phrase(
        r"modif\w+|variant|variations? (?:of|on) (?:this|it)|un-?normali[sz]ed|(?:re)?scaled|instead|simplified"
        r"|our own|unlike|up to(?! and\b| @| time| step)|naive(?! bayes)|wrong\w*|incorrect\w*|mistake\w*"
        r"|ignor\w+|neglect\w*|omit\w*|drop(?:s|ped|ping)?(?! prob| rate)|special case|analog\w+|reminiscent|resembl\w+"
        r"|shifted|truncated|generali[sz](?:es?|ing|ed(?! linear)|ation (?:of|to))"
        r"|replac(?:e[sd]?|ing)|conventions?|version|revers\w+|opposite(?! the)|other sign"
        r"|(?:like|similar(?:ly)? to|as with|compared? (?:to|with)) the"
        r"|of (?:the|a|its|their) (?:sum|total|square|cube|negative|reciprocal|complement)s?(?! of squares)"
    ),
    Departure.SIGN: phrase(
        r"ris(?:es?|ing)|uphill|warm-?\s?up|negated|flipp\w+|mirror\w*|minus sign|sign of|backwards?"
        r"|(?<!non-)negative(?! log)"
    ),
    Departure.SCALE: phrase(r"temperature|in units|factor of|twice(?!\W+(?:cont|diff))|one[ -]half|halved|doubled"),
}


def departures_in(text: str, names: Iterable[Words]) -> set[Departure]:
    """Not by a word of a result's own name, as in "scaled dot-product attention"."""
    own = {word for name in names for word in name}
    found = ((kind, match[0]) for kind, pattern in _PHRASES.items() for match in pattern.finditer(text))
    return {kind for kind, said in found if not own.issuperset(set(words_of(said)) - JOINING)}
