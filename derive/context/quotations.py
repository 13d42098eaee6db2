"""Whether a sentence offers its formulas for judgement, or shows them as wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from derive.context.clauses import phrase, sentences_before
from derive.context.statements import Passage, Sentence
from derive.documents import Genre, Part
from derive.forms.names import name
from derive.syntax import vocabulary as v

# These call a formula wrong, or offer it for judgement, even from a title or from the sentence beside it.
_JUDGES = phrase(
    r"(?<!avoid )(?<!avoids )(?<!prevent )(?<!on a )(?<!after a )(?<!each )mistak\w+"
    r"|wrong(?! way)\w*|incorrect\w*|false(?![ -](?:positive|negative"
    r"|discover|alarm))"
    r"|falsely|fallac\w+|erroneous\w*|untrue|invalid|bogus|faulty|flaw\w*|blunder|misconceptions?|pitfalls?|traps?"
    r"|absurd\w*|contradict\w+|impossible|nonsens\w+|which of|disprove|refut\w+|t ?/ ?f|multiple[- ]choice|tick"
    r"|what not to \w+|freshman's dream"
    r"|(?:pick|choose|select|circle|mark) (?:one|each|all|the (?:right|correct|best|true))"
    r"|(?:common|typical|frequent|classic|an|(?:spot|find|identify|correct|fix) the) (?:error|slip|bug)s?"
    r"(?! (?:of|term|rate))"
    r"|(?:not|n't|never)(?: \w+)? (?:true|correct|valid|right|hold|follow|the case)(?! (?:value|param|mean|model))"
)
_CROSSED = re.compile(r"[❌✗✘✖🚫]|\b(?:no|nope)!", re.IGNORECASE)
# These cast doubt only on their own sentence.
_HEDGES = phrase(
    r"beware|tempt\w+|naively|(?:many|some|most) people|someone|classmate|friend|(?<!we )wrote|claimed"
    # Those who are counted or sampled are data, and say nothing.
    r"|(?<!\d )(?<!\bof )(?<!of the )(?<!\bper )(?<!\beach )(?<!random )(?<!selected )(?<!chosen )"
    r"(?:pupils?|students?(?!['’]s (?:@\d+|t)\W*(?:dist|test|stat|$)|[ -]t\b))"
    r"|(?:pupil|student)s?(?: \w+){0,3} (?:writ\w+|claims?|says?|said|thinks?|thought|answer\w*|argue\w*|g[eo]ts?)"
    r"|(?-i:^(?!This|That|It|Which|One|\w+(?:ity|ion|ency|ness|ance|etry)\b)[A-Z][a-z]+) (?:says|writes|claims|thinks)"
    r"|(?:not|n't|never)(?: \w+){0,2} (?:write|say|conclude|exist|converge|claim|think|expect)"
    r"|\w+n't (?:write|hold|exist)|cannot (?:write|say|conclude|hold|be)"
    r"|(?:\w*not|\w+n't|never)(?: \w+){0,2} have(?=(?:,? \w+){0,3}[,:]? @)"
    r"|would (?:then |also )?(?:get|have(?! been| us)|need|give|mean|imply|follow|require|lead|obtain|force)"
    r"|(?:might|may) (?:think|guess|expect|hope|believe)"
)
# And these only on their own clause.
_QUESTIONS = phrase(r"whether|fails?|(?<!non-)diverg(?:es?|ent)|no (?:real )?solutions?")
_ASKS_TRUTH = phrase(r"true|correct|right|valid|holds?|agree|error|sure|really|ok(?:ay)?|legitimate|allowed")
_VERDICT_FOLLOWS = re.compile(
    r"\W*(?:but |however,? )?(?:this|that|it|the (?:above|last)|both|no\b|wrong|false|wh\w+|is )", re.I
)
_POINTS_AHEAD = phrase(r"following|below|these|true or false|which|each|statements?")
_LONGEST_WARNING = 12  # statements; a longer passage has moved on to other things
_STEM_DISTANCE = 12  # sentences between a quiz's question and its last option


@lru_cache(maxsize=64)
def is_quoted(sentence: Sentence) -> bool:
    following, block = sentence.following, sentence.block
    if _judges(sentence) or _HEDGES.search(sentence.text) or _asks(sentence) or _is_questioned(sentence):
        return True
    if following and _VERDICT_FOLLOWS.match(following.text) and _judges(following):
        return True
    is_warning = Genre.WARNING in block.genres and block.last - block.first < _LONGEST_WARNING
    return is_warning or any(map(_JUDGES.search, _titles(block))) or _has_stem(sentence) or _is_rival(sentence)


def _is_questioned(sentence: Sentence) -> bool:
    relations = {f"@{found.number}" for found in sentence.statements if found.chain.signs}
    clauses = re.split(r",(?! (?:which|but|and this)\b)", sentence.text)
    return any(_QUESTIONS.search(clause) and relations.intersection(re.findall(r"@\d+", clause)) for clause in clauses)


def _has_stem(sentence: Sentence) -> bool:
    """It is one of the options under a question."""
    block = sentence.block
    for earlier in islice(sentences_before(sentence), _STEM_DISTANCE):
        if not any(found.chain.signs for found in earlier.statements):
            points_here = len(sentence.words) < 3 or _is_item(block) or _POINTS_AHEAD.search(earlier.text)
            doubts = _asks(earlier) or _HEDGES.search(earlier.text) or _QUESTIONS.search(earlier.text)
            if (points_here and _judges(earlier)) or (doubts and _is_item(block) and earlier.block is not block):
                return True
        if len(earlier.words) >= 3 and not _is_item(earlier.block):
            break
    return False


def _is_rival(sentence: Sentence) -> bool:
    """With no words about them, `2^3 = 6` and `2^3 = 8` side by side are options."""
    around = [other for other in (sentence.previous, sentence, sentence.following) if other and len(other.words) < 3]
    own, values = set(_figures(sentence)), {value for other in around for value in _figures(other)}
    return sentence in around and any(
        left == other and right != value for left, right in own for other, value in values
    )


def _figures(sentence: Sentence) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    for statement in sentence.statements:
        if statement.signs == ["="] and not statement.formula.display:
            left, right = (side.texts for side in statement.sides)
            if len(left) > 1 and not any(v.is_name(word) and not name(word).is_word for word in right):
                yield left, right


def _asks(sentence: Sentence) -> bool:
    return sentence.text.rstrip(' )"*').endswith("?")


def _judges(sentence: Sentence) -> bool:
    text = sentence.text
    return bool(_JUDGES.search(text) or _CROSSED.search(text) or (_asks(sentence) and _ASKS_TRUTH.search(text)))


def _is_item(block: Passage) -> bool:
    return block.opening is not None and block.opening.kind is Part.ITEM


def _titles(block: Passage | None) -> Iterator[str]:
    while block:
        yield block.opening.title if block.opening else ""
        block = block.outer
