"""The words by which an author announces a formula that differs from the usual one."""

from __future__ import annotations

from derive.context.clauses import phrase
from derive.context.facts import Departure

_PHRASES = {
    Departure.ANY: phrase(
        r"modif\w+|variant|variation(?!al)|un-?normali[sz]ed|(?:re)?scaled|instead|simplified|our own|unlike"
        r"|up to(?! and\b| @| time| step)"
        r"|naive(?! bayes)|wrong\w*|incorrect\w*|mistake\w*|ignor\w+|neglect\w*|omit\w*|drop(?!out)\w*|special case"
        r"|analog\w+|reminiscent|resembl\w+|shifted|truncated|generali[sz]\w+|replac\w+"
        r"|conventions?|version|revers\w+|opposite(?! the)|other sign"
    ),
    Departure.SIGN: phrase(r"ris(?:es?|ing)|uphill|warm-?\s?up|negated|flipp\w+|mirror\w*|minus sign|sign of"),
    Departure.SCALE: phrase(r"temperature|in units|factor of|twice(?!\W+(?:cont|diff))|one[ -]half|halved|doubled"),
}


def departures_in(text: str) -> set[Departure]:
    return {kind for kind, pattern in _PHRASES.items() if pattern.search(text)}
