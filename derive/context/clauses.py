"""What the words around a statement say that it is for: supposed, posed, quoted, or offered as a result."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import islice, takewhile

from derive.context.announcements import only_announces
from derive.context.facts import Reach
from derive.context.statements import Passage, Sentence, Statement
from derive.documents.model import Genre
from derive.syntax.vocabulary import ORDERS


def phrase(pattern: str) -> re.Pattern[str]:
    """Whole words, in either case."""
    return re.compile(rf"\b(?:{pattern})(?!\w)", re.IGNORECASE)


class Mood(Enum):
    """How its clause puts a statement forward."""

    ASSERTED = auto()
    GIVEN = auto()  # "let", "suppose", "where": it holds from here on
    CASE = auto()  # "if", "for", "at": it holds to the end of the sentence
    REASON = auto()  # "since", "using"
    POSED = auto()  # "solve", "subject to"
    DENIED = auto()  # "unless", "or"


class Cue(Enum):
    """What the words before a statement promise."""

    RESULT = auto()  # "we obtain"
    CONCLUDING = auto()  # "therefore": it is a result, though it may look like a definition
    WORKING = auto()  # "expanding"
    RESTATING = auto()  # "that is", "recall"
    SOLUTION = auto()  # "setting the gradient to zero", "the roots are"
    OPTIMUM = auto()  # the solution is that of a gradient
    BARE = auto()  # they only announce the result, and so change nothing of its problem
    AFRESH = auto()  # "now", "another": a name may be taken up anew
    ROUGHLY = auto()  # "for small x", "to first order"


_MOODS = {
    Mood.CASE: r"if|iff|when|whenever|for|at|around|near|cases?|provided|(?:as|so) long as|on|only",
    Mood.GIVEN: r"let(?:ting)?(?! us|'s)|suppos\w+|assum\w+|where"
    r"|(?<!left )(?<!up )with(?! (?:the )?(?:root|solution|eigenvalue))|given|put(?:ting)?|set(?:ting)?|tak(?:e"
    r"|ing)|choos\w+"
    r"|defin\w+|consider\w*|writ(?:e|ing)(?! out)|fix|pick|substitut\w+|here",
    Mood.REASON: r"since|because|as|using|use|by|from|recall\w*|not(?:e|ing)",
    Mood.POSED: r"solv\w+|such that|subject to|s\.t\.?|constraints?|conditions?|until|hypothesis|requir\w+|want"
    r"|(?<!will )need"
    r"|equat(?:e|ing)|impos\w+|solutions? (?:of|to)|roots? of|zeros? of|find|determine|for (?:which|what)|intersect\w*"
    r"|satisfying",
    Mood.DENIED: r"unless|or|either|except|not|neither|nor|than|instead of|versus|vs\.?",
    Mood.ASSERTED: r"then|so|thus|hence|therefore|gives?|yields?|get|obtain\w*|becomes?|implies|follows"
    r"|leads? to|shows?"
    r"|means|says|states|reads|find that|have|has|is|are|satisf(?:y|ies|ied)|but|holds?|written|see|know",
}
_MOOD_WORD = phrase("|".join(f"(?P<{mood.name}>{words})" for mood, words in _MOODS.items()))
_SUPPOSING = re.compile(
    r"\b(?:if|when|whenever|suppos\w+|assum\w+|let(?! us|'s)|provided)\b(?:(?!\bthen\b)[^,:;])*$", re.I
)
_NEGATED = re.compile(r"(?:\b(?:not|never|no longer)|n't) (?:\w+ )?$")
# "Supply equals demand: …" sets two things equal.
_BALANCES = re.compile(
    r"\b(?:equals? (?!to\b)\w|the same\b(?! (?:result|answer|way|thing|as|for))"
    r"|is as \w+ [^,;:]+ as\b)[^,;:]*: *$"
)
_LOCATES_OPTIMUM = re.compile(
    r"\b(?:(?:max|min)imi[sz]ed|(?:small|larg|great|low|high)est|(?:max|min|opt)imum (?:is(?: attained)?|occurs|lies)"
    r"|vanish\w*|is zero)"
    r" (?:at|when|for):? *$"
)
_ASKS = re.compile(r"\W*for (?:which|what)\b", re.IGNORECASE)
_LISTED = re.compile(r"(?:@\d+\s*(?:,\s*(?:and\s+)?|and\s+))+$")
_CONTINUES_LIST = re.compile(r"@\d+\s*(?:,|and\b|then\b|we\b)")
_NAMED_EQUATION = phrase(
    r"(?:the|an?|this|these|following)(?: [\w-]+){0,2} (?:equations?|system|inequality)(?! \(?\d| matri)"
)
_NEW_CASE = re.compile(r";|\b(?:otherwise|else|whereas|while|but|(?:and|or) (?=if|when|for))\b", re.IGNORECASE)
_CASE_HEADING = re.compile(r"\W*(?:(?:first|second|third|base) )?(?:case\b|otherwise|in general)", re.IGNORECASE)

_OPTIMISING = (
    r"(?:mini|maxi|opti)m[ia]\w*|optimum|stationar\w+|critical|vanish\w*|to zero|mle|m-step|best"
    r"|first[- ]order conditions?|normal equations?|least[- ]squares (?:estimat|solution)\w*"
    r"|(?:max|min)imum(?:[- ]likelihood| a posteriori|(?= (?:is )?(?:at|attained|occurs|lies)\b))"
    r"|(?:small|larg|great|low|high)est(?= (?:at|when)\b)"
)
_CUES = {
    Cue.RESULT: phrase(
        r"gives?|giving|yield\w*|gets?|obtain\w*|becomes?|therefore|thus|hence|whence|so|then|(?:it|this) follows"
        r"|leads? to|find|found"
        r"|we(?: \w+)? have|reads|results? in|implies|shows?|arrive|conclude|is given by|are given by|satisf\w+"
        r"|equals?|theorem|rule"
        r"|identity|formula|law|solution|answer|roots?"
    ),
    Cue.CONCLUDING: phrase(
        r"(?:gives?|giving|yields?|yielding|gets?|obtain\w*|becomes?|therefore|thus|hence|whence|follows"
        r"|leads? to|finds?"
        r"|results? in|implies|shows?|arrive|conclude)(?!.*\b(?:where|with|defin\w+|call\w*|denot\w+|let)\b)"
    ),
    Cue.WORKING: phrase(
        r"expan(?:d\w*|sion)|multipl(?:y\w*|ied) out|simplif\w+|factor(?:s|ing|i[sz]\w+)|differentiat\w+|integrating"
        r"|substitut\w+|plug\w*|collect\w+|rearrang\w+|complet\w+ the square|evaluat\w+|cancel\w*|squaring|identity"
        r"|(?:re)?group\w*|resolving|apply(?:ing)?|combining|inserting|(?:work|writ)\w* out|comput(?:e|ing)|calculat\w+"
    ),
    Cue.RESTATING: phrase(
        r"recall\w*|remember|that is|i\.e\.?|equivalent\w*|in other words|re-?writ\w+|(?:also|be) (?:written"
        r"|expressed|read)"
        r"|same(?! (?:argument|reasoning|logic|token|method|manner|way))|again|in terms of"
        r"|(?<!of the )(?<!of )forms?(?! for)"
        r"|(?<!begin )(?<!start )(?<!argue )(?<!proceed )(?<!continue )(?<!ing )as (?:before|above)"
        r"|restat\w+|summar\w+|we (?:saw|showed|found|had)|reads as"
    ),
    Cue.SOLUTION: phrase(rf"{_OPTIMISING}|solv\w+|solutions?|roots?|eigenvalues?"),
    Cue.OPTIMUM: phrase(_OPTIMISING),
    Cue.AFRESH: phrase(
        r"let(?! us|'s)|consider|if|suppos\w+|assum\w+|(?<![a-z] )(?:for|now|next|or|but|while)|when|case|instead"
        r"|defin(?:e[ds]?|ing)"
        r"|example|choose|(?<!data )set|another|other|alternativ\w+|new|whereas|otherwise|updat\w+|replac\w+"
        r"|(?<=, )we (?:use|write|take)(?=\W*$)|similar(?:ly)?|analogous\w*|likewise"
        r"|modif\w+|general\w*|(?:mini|maxi)mi[sz](?:e|ing)(?=\W*$)"
        r"|under (?:this|that|these) (?:condition|assumption|hypothes|restriction|constraint)\w*"
    ),
    Cue.ROUGHLY: phrase(
        r"absorb\w+|renam\w+|thin|tiny"
        r"|approximat\w+|roughly|(?:first|second|leading|lowest)[- ]order(?! (?:condition|optimality|necessary))"
        r"|small|large|neglect\w*|ignor\w+|linearis\w+"
        r"|lineariz\w+|taylor|truncat\w+|limit|up to|drop\w*|omit\w*|asymptotic\w*|nearest|round\w+|about|discard\w*"
        r"|at (?:low|high)|keep\w* only"
    ),
}
_LASTING_CUES = (Cue.SOLUTION, Cue.OPTIMUM, Cue.ROUGHLY)  # these hold for the sentence's later displays too
_EXPLANATION = re.compile(r"@\d+[\s,]*where\b")  # which ends them
_CUES_AFTER = {Cue.ROUGHLY: _CUES[Cue.ROUGHLY], Cue.AFRESH: phrase("respectively")}  # in the words that follow

_LONGEST_WORD = 6  # letters; a longer run may be a sentence in a script without spaces
_LOOK_BACK = 12  # sentences, and words enough to tell a language by
_ENGLISH = phrase(
    r"the|of|and|is|are|we|to|that|with|this|by|for|be|it|from|then|which|where|let|have|can|if|on|at|thus|hence"
)
_FOREIGN = re.compile(
    r"[^\W\x00-\x7f\u0370-\u03ff]|[\u0370-\u03ff]{3}|\b(?:[ld]['’]\w+|l[aeo]s?|de[rnsl]?|d[au]s?|die|und|ist|sind|wir"
    r"|ein\w*|gilt|nicht|une?|est?|et|que|en"
    r"|el|una?|para|con|il|di|che|het|een|van|och|att|sei|soit|sea|r[ei]s[ou][le]\w+|dla|oraz|dan|yang)\b",
    re.IGNORECASE,
)


def mood_at(sentence: Sentence, place: int, displayed: bool = False) -> Mood:
    """The mood of the clause that reaches this place in the sentence."""
    lead = sentence.text[:place]
    listed = _LISTED.search(lead)
    if listed and (
        listed[0].rstrip().endswith("and") or (not displayed and _CONTINUES_LIST.match(sentence.text, place))
    ):
        lead = lead[: listed.start()]
    clause = re.split(r"[,;]", lead.rstrip(" :" if displayed else " "))[-1]
    supposing = _SUPPOSING.search(clause)
    marks = list(_MOOD_WORD.finditer(clause))
    if not marks:
        return Mood.ASSERTED
    mood, rest = Mood[str(marks[-1].lastgroup)], clause[marks[-1].end() :]
    if mood in (Mood.GIVEN, Mood.POSED) and _NEGATED.search(clause, 0, marks[-1].start()):
        return Mood.DENIED
    if mood is Mood.ASSERTED and supposing and marks[-1][0].lower() in ("have", "has", "is", "are", "satisfies"):
        return Mood.CASE if supposing[0].lower().startswith(("if", "when", "provided")) else Mood.GIVEN
    if mood is not Mood.POSED and any(mark.lastgroup == Mood.POSED.name for mark in marks[-3:-1]):
        return mood if mood is Mood.ASSERTED else Mood.POSED  # "solve for x"
    # A small word governs only what follows it closely: "for the variance we compute" supposes nothing.
    far = (len(rest.split()) > (1 if displayed else 3) or (displayed and re.search(r"[@=\d]", rest))) and not supposing
    return Mood.ASSERTED if far and mood is not Mood.POSED else mood


def mood_of(statement: Statement) -> Mood:
    sentence, displayed = statement.sentence, statement.is_displayed
    lead = (
        re.sub(r"(?:@\d+[\s,]*)+$", "", statement.lead) if displayed and _only_displays(statement) else statement.lead
    )
    if displayed and not re.search(r"\w\w", lead) and sentence.previous:
        earlier = sentence.previous
        ends = len(earlier.text.rstrip(" .:"))
        posed = (
            not any(found.chain.signs for found in earlier.statements) and mood_at(earlier, ends, True) is Mood.POSED
        )
        return Mood.POSED if posed else Mood.ASSERTED
    mood = mood_at(sentence, len(lead), displayed)
    if mood is Mood.CASE and _LOCATES_OPTIMUM.search(lead):
        return Mood.ASSERTED
    if _BALANCES.search(lead) or _ASKS.match(lead):
        return Mood.POSED
    named = _NAMED_EQUATION.search(re.split(r"[,;]", lead)[-1])
    if mood is Mood.ASSERTED and named and not _CUES[Cue.RESULT].search(lead, named.end()):
        return Mood.POSED
    if mood in (Mood.CASE, Mood.GIVEN, Mood.ASSERTED) and re.match(r"@\d+,? or @", sentence.text[statement.place :]):
        return Mood.DENIED
    return mood


def _only_displays(statement: Statement) -> bool:
    """Nothing but other displays stands between it and the last words."""
    earlier = re.search(r"(?:@\d+[\s,]*)+$", statement.lead)
    numbers = set(map(int, re.findall(r"\d+", earlier[0]))) if earlier else set()
    return all(found.formula.display for found in statement.sentence.statements if found.number in numbers)


def cues_of(statement: Statement) -> tuple[Cue, ...]:
    """Those in its sentence; and for one that opens with the formula, in the sentence before."""
    sentence = statement.sentence
    lead = statement.lead
    if len(re.findall(r"[a-z]{2,}", lead)) < 2 and sentence.previous and sentence.previous.block is sentence.block:
        lead = f"{sentence.previous.text} {lead}"
    earlier = [found for found in sentence.statements if found.is_displayed and found.formula is not statement.formula]
    own = lead[-(len(statement.lead) - max((f.place for f in earlier if f.place < statement.place), default=0)) :]
    lasting = _EXPLANATION.split(lead)[-1]
    before = {cue: lasting if cue in _LASTING_CUES else own if earlier else lead for cue in _CUES}
    found = {cue for cue, words in _CUES.items() if words.search(before[cue])}
    found |= {cue for cue, words in _CUES_AFTER.items() if words.search(sentence.text, statement.place)}
    if any(other.place < statement.place and _is_stationary(other) for other in sentence.statements):
        found |= {Cue.SOLUTION, Cue.OPTIMUM}
    if _opens_case(statement):
        found.add(Cue.AFRESH)
    if only_announces(_since_last_claim(statement)):
        found.add(Cue.BARE)
    return tuple(cue for cue in Cue if cue in found)


def _opens_case(statement: Statement) -> bool:
    """A bare condition stands before it, as in "2) x < 0: …"."""
    found = re.fullmatch(r"\W*(?:\(?\w{1,3}[.)] *)?@(\d+)\W*", statement.lead)
    before = (other for other in statement.sentence.statements if found and other.number == int(found[1]))
    return any(not other.is_displayed and not set(ORDERS).isdisjoint(other.signs) for other in before)


def _since_last_claim(statement: Statement) -> str:
    """The words before it, from the last relation that was asserted, or the last sentence that had any."""
    sentence = statement.sentence
    earlier = (other for other in sentence.statements if other.number < statement.number and other.signs)
    claims = (
        other.place
        for other in earlier
        if other.formula is not statement.formula and (other.formula.display or _is_main_clause(sentence, other.place))
    )
    if (start := max(claims, default=None)) is not None:
        return statement.lead[start:]
    words = statement.lead
    for earlier_one in islice(sentences_before(sentence), _LOOK_BACK):
        if relations := [other for other in earlier_one.statements if other.signs]:
            last = relations[-1]
            return earlier_one.text[last.place :] * last.formula.display + words
        words = f"{earlier_one.text} {words}"
    return words


def _is_main_clause(sentence: Sentence, place: int) -> bool:
    return mood_at(sentence, place) is Mood.ASSERTED or sentence.text.endswith(" solves ", 0, place)


def _is_stationary(statement: Statement) -> bool:
    """`V'(K) = 0`, in the running text."""
    is_zero = not statement.is_displayed and statement.signs == ["="] and statement.sides[1].texts == ("0",)
    return is_zero and not {"'", r"\partial", r"\nabla"}.isdisjoint(statement.sides[0].texts)


def words_between(earlier: Statement, later: Statement) -> str:
    before = takewhile(lambda sentence: sentence is not earlier.sentence, sentences_before(later.sentence))
    if earlier.sentence is later.sentence:
        return later.lead[earlier.place :]
    return " ".join((earlier.sentence.text[earlier.place :], *(one.text for one in reversed([*before])), later.lead))


def sentences_before(sentence: Sentence) -> Iterator[Sentence]:
    earlier = sentence.previous
    while earlier and earlier.section is sentence.section:
        yield earlier
        earlier = earlier.previous


def is_foreign(sentence: Sentence) -> bool:
    """The nearest words are in a language that we do not read."""
    text = sentence.text
    for earlier in islice(sentences_before(sentence), _LOOK_BACK):
        if len(text.split()) > _LOOK_BACK:
            break
        text += " " + earlier.text
    is_one_word = len(re.findall(r"[^\W\d_]", text)) < _LONGEST_WORD and len(re.findall(r"[^\W\d_]+", text)) < 2
    return not is_one_word and len(_FOREIGN.findall(text)) > 2 * len(_ENGLISH.findall(text))


def reach_of(sentence: Sentence, place: int, mood: Mood, lasting: Passage | None = None) -> Reach:
    """How far a hypothesis at this place holds. Unless it is one of several cases, that is to the end of `lasting`."""
    section = sentence.section
    remembered = (section.following or section).last
    cuts = [0, *(cut.start() for cut in _NEW_CASE.finditer(sentence.text)), len(sentence.text)]
    start, end = max(cut for cut in cuts if cut <= place), min(cut for cut in cuts if cut > place or cut == cuts[-1])
    clause = [found.number for found in sentence.statements if start <= found.place < end] or [sentence.last + 1]
    if heading := _case_heading(sentence):
        return Reach(clause[0], _last_of_case(heading), section.last)
    if mood is Mood.CASE:
        return Reach(clause[0], clause[-1], section.last)
    in_example = Genre.EXAMPLE in sentence.block.genres and sentence.block.outer
    last = min(lasting.last if lasting else remembered, sentence.block.last if in_example else remembered)
    return Reach(clause[0], last, section.last if lasting else max(last, section.last))


def _case_heading(sentence: Sentence) -> Sentence | None:
    """The sentence, if it opens a numbered case: "Case 2: x < 0."."""
    return sentence if re.match(r"\W*case \(?[\divx]", sentence.text, re.IGNORECASE) else None


def _last_of_case(heading: Sentence) -> int:
    last = heading
    while last.following and last.following.paragraph is heading.paragraph:
        if _CASE_HEADING.match(last.following.text):
            break
        last = last.following
    return last.last
