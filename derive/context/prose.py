"""The facts that the words of a sentence give: of the names that they are about, and of no others."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.context import facts
from derive.context.clauses import Mood, is_foreign, mood_at, phrase, reach_of
from derive.context.descriptions import respelled, understand
from derive.context.facts import Fact, Gap, Property
from derive.context.inline import BE, NAMES, STOPS, about, subjects_of
from derive.context.sets import dimensions
from derive.context.statements import Sentence, Statement
from derive.context.variation import DEPENDS
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.names import Accent
from derive.forms.notation import Notation, resolve
from derive.syntax import ParseError

_WORD = rf"(?:(?!(?:{STOPS})\b)(?:[a-z][\w.-]*(?<!\.)|i\.i\.d\.|@\d++(?:-[a-z]+)?(?! and @)(?= [a-z]|[.,]|$)))"
_NAME_FIRST = re.compile(rf"({NAMES}),? {BE} ({_WORD}(?:(?:, (?=[a-z]+(?:,| and| matri))| ){_WORD}){{0,7}})", re.I)
_NAME_LAST = re.compile(rf"(?<![\w-])((?:{_WORD} ){{1,6}})({NAMES})(?!-| (?:matri|vector))", re.I)
_NO_VERB = re.compile(
    rf"(?:\bfor |\bwith |\( ?)({NAMES}) ((?:{_WORD} ){{0,3}}(?:definite|[a-z]+(?:ive|ic|ible|nal|even|odd)))\b", re.I
)
_APPOSITION = re.compile(
    rf"\b(?:with|and) ({NAMES}) ((?:an?|the) {_WORD}(?: {_WORD}){{0,4}})(?=[,.:;]| and\b| *@| *$)", re.I
)
_OF_QUANTITIES = re.compile(
    r" of (?:[\w-]+,? ){0,4}(?:param|coeffic|regress|covariat|variable|weight|observ|feature|dumm)"
)
_FOR_SUCH = re.compile(r"\W*for ([a-z -]+),", re.IGNORECASE)  # "For orthogonal vectors, …"
_DETERMINER = phrase(r"an?|the|any|every|each|all|two|some|and")
_IS_OBJECT = re.compile(r"\b(?:of|in|on|to|by|between|at|from|than|about) $", re.IGNORECASE)
_WITH_RESPECT_TO = re.compile(rf"\b(?:with respect to|w\.?r\.?t\.?) (?:\w+ ){{0,2}}({NAMES})", re.IGNORECASE)
_RELATED = re.compile(
    rf"({NAMES}) (?:(?:do |does |all )?(?:not |don't |fail to )?(?:anti-?)?commutes?"
    r"|(?:can )?(?:only )?takes? (?:on )?(?:only )?(?:the |two )?values"
    r"|(?:sums?|adds?(?: up)?) to|(?:has|have) (?:\w+ )?(?:correlation|orthonormal|orthogonal|unit(?! (?:cost"
    r"|price))|norm|rank|length)"
    r"|lies? (?:on|in)|solves?|(?:mini|maxi)mi[sz]es?|agree|coincide)"
)
_BIASED = re.compile(rf"\bbiased (?:\w+ )?(?:for|of) ({NAMES})")  # so μ is not its mean
_INDEPENDENT = (
    re.compile(
        rf"({NAMES})(?: {BE}|,)? (?:(?!not\b|conditionally\b|linearly\b)\w+ ){{0,2}}(?:independent(?:ly)?"
        r"|iid)\b(?! of)"
    ),
    re.compile(
        rf"(?<!not )(?<!linearly )\b(?:independent|iid)\b(?:,? (?!(?:of|variable|with|let)\b)[a-z-]+){{0,5}} ({NAMES})"
    ),
    re.compile(rf"({NAMES}) {BE} (?:statistically )?independent of (?:the )?({NAMES})"),
)
_NOISE = re.compile(r"independent(?: \w+)? (?:noise|error|disturbance|innovation|shock)(?: term)? @\d+")
_QUALIFIED = re.compile(
    r"\b(?:disjoint|exclusive|wrong|conditional\w*|given(?= @)|pairwise|in pairs|any two|once"
    r"|(?:can)?not|no|never|far from|fail\w*|unless)\b|n't|\?"
)
_MOMENT = re.compile(
    r"\b(?:(zero|unit)[- ](mean|variance)|(mean|expectation|expected value|(?:co)?variance|standard deviation)"
    r"(?: vector| matrix)? (@\d++|zero|one|0|1)\b)"
)
_OWNS = re.compile(rf"({NAMES}),? (?:{BE}|has|have|with|each)\b")
_HYPOTHESIS = re.compile(
    r"\b(?:since|because|if|when|whenever|assum\w+|suppos\w+|provided|given that|due to|owing to|thanks to|under the"
    r"|parame?te?ri[sz]ed"
    r"|otherwise|ignor\w+|neglect\w*|drop\w*|omit\w*|up to|the fact that|by (?:symmetry|assumption|hypothesis"
    r"|construction|\w+ity|\w+ence)|in (?:this|that|the \w+) case)\b"
    r"(?:(?!\bthen\b|\bwe\b)[^,:;])*",
    re.IGNORECASE,
)
# "On a clock, …" and "The data are centred, so …" set a scene; "In particular, …" does not.
_SETTING = re.compile(
    r"^\W*(?:(?:on|in|with|to|under|at|over|inside) (?!general|particular|fact|summary|other words|short|words"
    r"|total|full"
    r"|detail|addition|practice|symbols|see|show|prove|find|compute|get|obtain|check|avoid|simplify|evaluate|solve|this"
    r"|calculate|derive|determine|verify|that|these|our|matrix|vector|terms|order|the end|all)[^,:;@]*(?=, *@)"
    r"|[^,:;@]*\b(?:is|are|been|has|have)\b[^,:;@]*(?=, (?:and )?(?:so|hence|therefore)\b))",
    re.IGNORECASE,
)
_SAYS_NOTHING = phrase(
    r"since|because|if|when|whenever|assum\w+|suppos\w+|provided|given|that|and|only|also|further|now|for|all"
    r"|where|with"
    r"|the|an?|have|has|is|are|holds?|so|instead|each|both"
)
_ARBITRARY = phrase(r"any|arbitrary|all real|every real|general")
_MEAN = phrase(r"(?<!weighted )(?<!trimmed )(?<!geometric )(?<!harmonic )(?<!moving )(?:means?|averages?)|conjugate")
_IMAGINARY = phrase(r"imaginary|complex")
_BUILT_IN = {
    "E": phrase(r"expect\w+|mean|average"),
    "C": phrase(r"binomial|combinations?|choos\w+|subsets"),
    r"\Gamma": phrase(r"gamma"),
}
_AS_USUAL = {
    conventions.MEAN: phrase(r"means?|expect\w+|averages?"),
    conventions.COVARIANCE: phrase(r"(?:co)?variances?|definite|scale|dispersion"),
    conventions.PI: phrase(r"constant|number|irrational|circle|radians?"),
    **dict.fromkeys(conventions.PRECISIONS, phrase(r"precisions?|(?:co)?variances?|definite|scale")),
    **dict.fromkeys(conventions.IMAGINARY_UNITS, _IMAGINARY),
}


class _Reader:
    def __init__(self, sentence: Sentence, notation: Notation) -> None:
        self.sentence, self.notation, self.text = sentence, notation, sentence.text
        self.understood: list[tuple[int, int]] = []

    def subjects(self, text: str) -> list[tuple[Statement, f.Symbol]]:
        inline = (
            found for found in self.sentence.mentioned(text) if not found.is_displayed or found.signs == [r"\sim"]
        )
        return [(found, symbol) for found in inline for symbol in subjects_of(found, self.notation)]

    def say(self, subjects: str, properties: Sequence[Property]) -> Iterator[Fact]:
        for statement, symbol in self.subjects(subjects):
            mood = mood_at(self.sentence, statement.place)
            yield from (about(symbol, found, statement, mood) for found in properties if mood is not Mood.DENIED)

    def descriptions(self) -> Iterator[Fact]:
        # The later fact prevails, and in "the matrix X is n × p" the verb says more than the noun.
        for match in _NAME_LAST.finditer(self.text):
            words = (
                _DETERMINER.split(match[1])[-1] if not re.search(r"\w,? and \w+ (matri|vector)", match[1]) else match[1]
            )
            singular = re.search(r"(matrix|vector|scalar|number|constant|operator) $", words)
            yield from self.described(match[2].split(",")[0].split(" ")[0] if singular else match[2], words, match)
        for match in _NAME_FIRST.finditer(self.text):
            names = match[1]
            if _IS_OBJECT.search(self.text, 0, match.start()) or self.is_clause_break(names):
                names = (
                    re.sub(r"^@\d++(?:,? and |, ?)?", "", names)
                    if not _IS_OBJECT.search(self.text[: match.start()]) or "," in names
                    else ""
                )
            words = re.sub(r" and(?: @\d++.*| an?| the)?$", "", match[2])
            for part in re.split(r" and (?:thus|therefore|so|also) ", words):
                yield from self.described(names, part, match)
        for match in (*_NO_VERB.finditer(self.text), *_APPOSITION.finditer(self.text)):
            are_matrices = match[2] == "orthogonal" and all(s.name.is_capital for _, s in self.subjects(match[1]))
            yield from self.described(match[1], match[2] + " matrices" * (are_matrices and "matri" in self.text), match)
        if such := _FOR_SUCH.match(self.text):
            unread = (found for found in understand(such[1]) if isinstance(found, facts.Unmodelled))
            reach = facts.Reach(self.sentence.first, self.sentence.last, self.sentence.last)
            yield from (Fact(None, found, reach=reach) for found in unread if found.gap is Gap.PROPERTY)

    def is_clause_break(self, names: str) -> bool:
        """In "if x > 0, A is invertible" the first formula is a clause of its own."""
        first, *others = self.sentence.mentioned(names)
        return bool(others and first.chain.signs and not others[0].chain.signs)

    def described(self, names: str, words: str, match: re.Match[str]) -> Iterator[Fact]:
        is_list = _OF_QUANTITIES.match(self.text, match.end()) and words.endswith(("set", "sets"))
        properties = [] if is_list else understand(words, self.sizes(words))
        if properties and not any(isinstance(found, facts.Unmodelled) for found in properties):
            self.understood.append(match.span())
        is_unit = _IMAGINARY.search(words) and all(
            symbol.name in conventions.IMAGINARY_UNITS for _, symbol in self.subjects(names)
        )
        yield from () if is_unit else self.say(names, properties)
        lead = self.text[: match.start(2) if match.re is _NAME_LAST else match.end()]
        is_introduced = re.search(rf"\b[Ll]et {NAMES} (?:be the|denote)\b", lead) and match.re is _NAME_FIRST
        if _ARBITRARY.search(match[0]) or is_introduced or re.search(r"\bcall(?: \w+){1,3} $", lead):
            yield from self.taken_up_anew(names, says_real=not properties and "real" in words.split())
        for statement, symbol in self.subjects(names):
            usual = _MEAN if symbol.name.accents == (Accent.BAR,) else _AS_USUAL.get(symbol.name.bare)
            if usual and (match.re is not _NAME_LAST or self.has_article(match)):
                agrees = usual.search(words) and not re.search(r"\b(?:not|population)\b", words)
                says_more = match.re is _NAME_FIRST and self.text.startswith(" of the", match.end())
                if (
                    agrees
                    or says_more
                    or not properties
                    or any(isinstance(found, facts.HasTraits) for found in properties)
                ):
                    yield about(symbol, facts.Described(bool(agrees)), statement, Mood.GIVEN)
        for statement in self.sentence.mentioned(names) if match.re is _NAME_FIRST else ():
            letter, *rest = statement.sides[0].texts or ("",)
            if (
                (usual := _BUILT_IN.get(letter))
                and rest[:1] == ["("]
                and not statement.signs
                and not usual.search(self.text)
            ):
                yield about(f.symbol(letter), facts.Described(False), statement, Mood.GIVEN)

    def taken_up_anew(self, names: str, says_real: bool) -> Iterator[Fact]:
        start = self.sentence.first
        for statement, symbol in self.subjects(names):
            yield Fact(symbol, facts.Afresh(facts.Lapse.SUPPOSITIONS), reach=facts.Reach(start, start, start))
            if says_real and not statement.signs:
                yield about(symbol, facts.Bounded(), statement, mood_at(self.sentence, statement.place))

    def has_article(self, match: re.Match[str]) -> bool:
        return bool(re.search(r"\b(?:the|an?|with) [a-z -]+$", self.text[: match.start(2)], re.IGNORECASE))

    def sizes(self, words: str) -> tuple[Form, ...]:
        for statement in self.sentence.mentioned(words):
            side = statement.sides[0].texts
            with suppress(ReadingError, ParseError):
                if not statement.signs and (side.count(r"\times") == 1 or re.search(r"@\d++-(dim|vector)", words)):
                    return dimensions(side, self.notation)
        return ()

    def relations_in_words(self) -> Iterator[Fact]:
        for match in DEPENDS.finditer(self.text):
            self.understood.append(match.span())
            yield from self.say(match[1], [facts.DependsOn(tuple(symbol for _, symbol in self.subjects(match[2])))])
        for match in _WITH_RESPECT_TO.finditer(self.text):
            variables = tuple(symbol for _, symbol in self.subjects(match[1]))
            own = facts.Reach(self.sentence.first, self.sentence.last, self.sentence.last)
            yield from [Fact(None, facts.Differentiates(variables), reach=own)] * bool(variables)
        for match in _BIASED.finditer(self.text):
            yield from self.say(match[1], [facts.Described(False)])
        for match in _RELATED.finditer(self.text):
            yield from self.say(match[1], [facts.Unmodelled(Gap.PROPERTY, match[0][len(match[1]) :].strip())])
            if match[0].endswith(("not commute", "n't commute", "to commute")):  # matrices stand in for any such things
                yield from self.say(match[1], [facts.Shaped((None, None))])

    def independence(self) -> Iterator[Fact]:
        text = respelled(self.text)
        for match in (match for pattern in _INDEPENDENT for match in pattern.finditer(text)):
            subjects = [symbol for names in match.groups() for _, symbol in self.subjects(names)]
            # Of "X is independent of Y and Z" we could model only that all three are independent.
            too_many = match.re is _INDEPENDENT[2] and len(subjects) > 2
            if too_many or _QUALIFIED.search(text) or re.search(r"\b(?:of|between) $", text[: match.start(1)]):
                continue
            self.understood.append(match.span())
            identically = bool(re.search(r"\biid\b|identically|common|same", text))
            of_all = len(subjects) == 1 and not subjects[0].scripts and bool(_NOISE.fullmatch(match[0]))
            group = facts.Independent(tuple(dict.fromkeys(symbol.name for symbol in subjects)), identically, of_all)
            yield from (fact for names in match.groups() for fact in self.say(names, [group, facts.Random()]))

    def moments(self) -> Iterator[Fact]:
        for match in _MOMENT.finditer(self.text):
            owners = [found for found in _OWNS.finditer(self.text, 0, match.start()) if self.subjects(found[1])]
            value, moment = self.value(match[1] or match[4]), match[2] or match[3]
            if not owners or not value or (isinstance(value, f.Symbol) and value.name.accents):
                continue
            self.understood.append((owners[-1].start(), match.end()))
            value = f.Pow(value, f.TWO) if moment == "standard deviation" else value
            is_mean = "var" not in moment and moment != "standard deviation"
            yield from self.say(owners[-1][1], [facts.HasMoment(value, is_mean), facts.Random()])

    def value(self, text: str) -> Form | None:
        if not text.startswith("@"):
            return f.ZERO if text in ("zero", "0") else f.ONE
        with suppress(ReadingError):
            return resolve(self.sentence.mentioned(text)[0].sides[0].texts, self.notation).form
        return None

    def hypotheses(self) -> Iterator[Fact]:
        """A clause that supposes something, and that was not understood, may speak of any name that it has."""
        for match in (*_HYPOTHESIS.finditer(self.text), *_SETTING.finditer(self.text)):
            spans = (span for span in self.understood if span[0] < match.end() and span[1] > match.start())
            rest = list(self.text)
            for start, end in spans:
                rest[start:end] = " " * (end - start)
            unread = "".join(rest[match.start() : match.end()])
            if not re.search(r"[a-z]{3}", _SAYS_NOTHING.sub("", unread)):
                continue
            gap = facts.Unmodelled(
                Gap.HYPOTHESIS, re.sub(r"@\d++", "…", match[0]).strip(), sets_scene=match.re is _SETTING
            )
            mood = Mood.GIVEN if re.match(r"assum|suppos", match[0], re.IGNORECASE) else Mood.CASE
            reach = reach_of(self.sentence, match.start(), mood, self.sentence.paragraph)
            named = [symbol for found, symbol in self.subjects(unread) if not found.signs]
            yield from (about(symbol, gap, reach=reach) for symbol in named)
            yield Fact(None, gap, reach=reach)
        if self.sentence.statements and is_foreign(self.sentence):
            reach = facts.Reach(self.sentence.first, self.sentence.last, self.sentence.last)
            yield Fact(
                None,
                facts.Unmodelled(Gap.LANGUAGE, "in a language that derive does not read", sets_scene=True),
                reach=reach,
            )


def facts_in_words(sentence: Sentence, notation: Notation) -> list[Fact]:
    reader = _Reader(sentence, notation)
    said = (*reader.descriptions(), *reader.relations_in_words(), *reader.independence(), *reader.moments())
    return [*said, *reader.hypotheses()]
