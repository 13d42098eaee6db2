"""What a sentence says of all its formulas: the number system, the base of logarithms, a layout, a topic."""

from __future__ import annotations

import re
from collections.abc import Iterator

from derive.context import facts
from derive.context.clauses import phrase
from derive.context.facts import Fact, Gap, Reach, Topic
from derive.context.statements import Sentence, Statement
from derive.forms.choices import Choice
from derive.forms.queries import spelled
from derive.syntax.words import outermost

_OTHER_ARITHMETIC = phrase(
    r"modul(?:o|ar)|mod|congruen\w+|boolean|(?:in|using|as) (?:binary|octal|hex\w*)(?! \w)|hexadecimal"
    r"|binary (?:arithmetic|addition|notation|numbers?|digits|field)"
    r"|(?:in|to) base[- ](?:\d+|two|three|eight|twelve|sixteen|@\d+|(?-i:[bn]))\b(?!.*\blog)"
    r"|finite fields?|galois|characteristic (?:2|two|p)|field (?:of|with) \w+ elements"
    r"|anti-?commut\w+|non-?commut\w+|non-?abelian|quaternions?|pauli|grassmann|lie (?:algebra|bracket)s?|commutators?"
    r"|tropical|m(?:ax|in)-plus|xor|clock arithmetic|ordinal(?:s| (?:number|arithmetic|addition|sum)s?)"
    r"|floating[- ]point|overflow\w*|wrap\w* ?around|parity (?:bit|check)s?|periodic boundary"
    r"|principal value|zeta[- ](?:function|regulari[sz]\w+)|analytic continuation|logic(?:al)? (?:or|and|gates?)"
    r"|(?:in|of|be) (?:an?|any|every|the) (?:\w+ )?(?:ring|semiring|monoid)|octonions?|(?:dirac|gamma) matri\w+"
    r"|set difference|cartesian products?|cosets?|normal subgroups?|subgroups? @\d+|ideals|braid|infinite ordinal"
    r"|(?:double|single)[- ]precision|denot\w+ composition"
    r"|logic circuits?|switching (?:functions?|algebra)|dual numbers|integer (?:division|arithmetic)"
    r"|reciprocity|(?:legendre|jacobi) symbols?|quadratic residues?"
    # In statistics a group holds people: "in the control group", "the mean of a group".
    r"|(?:be|elements? (?:of|in)) (?:an?|any|every|the) (?:\w+ )?group|in (?:an?|any|every) group(?! of)"
    r"|(?:abelian|cyclic|finite|free|symmetric|dihedral|permutation|multiplicative|additive|lie|arbitrary) groups?"
)
_SET_OF_RESIDUES = re.compile(
    r"(?:\\mathbb\{[ZF]\}[_/](?!\{?(?:[+>]|\\ge))|(?:\\operatorname\{GF\}|GF)\()|\\[pb]?mod\b"
)
# A power of such a number is the number again, such a product fits any equal shapes, and such data have no mean.
_SPECIAL_THINGS = phrase(
    r"(?:0|zero) or (?:1|one)|an indicator|indicator variables?|spins|entry by entry|(?:entry|element)-?wise"
    r"|(?<=[a-z] )(?:are|been) (?:cente?red|standardi[sz]ed)(?! (?:at|on|around|about))"
    r"|(?<=[a-z] )(?:commute|is an? (?:\w+ )?projection|(?:is|are) (?:idempotent|skew|anti-?symmetric))|labels are"
    r"|is a dummy|are dummies|undirected"
)
_ALTERS_FIGURES = phrase(
    r"round(?:s|ed|ing)? (?:it |this )?(?:up|down)(?:wards?)?|in absolute value|remainder(?= (?:of )?[\d@])"
    r"|homogeneous coordinates|monte carlo estimate|saturates|machine (?:computes|arithmetic)"
)
_OPERATORS = phrase(r"operators|linear maps")
_UNIVERSAL = phrase(r"(?:for (?:all|any|every)|whatever)(?: [a-z]+){0,2} @\d+|always|everywhere")
_LARGE = re.compile(r"\b(?:large|infinity|grows)\b")
_ABOUT_LOGS = phrase(r"log\w*|lg")
_OTHER_SIGMA = re.compile(r"(?i)^(?!.*(?:sigmoid|logistic))(?=.*\\sigma\b).*\b(?:tanh|tangent|relu|any|arbitrary)\b")
_POSTERIOR_MOMENT = phrase(r"posterior (?:mean|expectation|variance)")
_NO_BASE = {Choice.BASE_TWO: False, Choice.BASE_TEN: False}
_SETTLED = (
    (phrase(r"natural(?! (?:param|number|lang))|base[- ]e"), _ABOUT_LOGS, _NO_BASE),
    (phrase(r"base[- ](?:2|two)|binary log\w*"), _ABOUT_LOGS, _NO_BASE | {Choice.BASE_TWO: True}),
    (phrase(r"base[- ](?:10|ten)|(?:common|decimal) log\w*"), _ABOUT_LOGS, _NO_BASE | {Choice.BASE_TEN: True}),
    (phrase(r"einstein(?:'s)? (?:summation|notation|convention)|summation convention"), None, {Choice.EINSTEIN: True}),
    (phrase(r"(?:spectral|operator|induced) (?:\w+ )?norms?|largest singular value"), None, {Choice.FROBENIUS: False}),
    (phrase(r"(?:entropy|information) in bits"), None, _NO_BASE | {Choice.BASE_TWO: True}),
    (phrase(r"in nats"), None, _NO_BASE),
    (phrase(r"activations?|non-?linearity|relu|hyperbolic tangent"), _OTHER_SIGMA, {Choice.USUAL_FUNCTIONS: False}),
    (phrase(r"in radians"), None, {Choice.DEGREES: False}),
    (phrase(r"in degrees"), None, {Choice.DEGREES: True}),
    (
        phrase(r"numerator[- ](?:layout|convention)|(?:gradients?|derivatives?) (?:is|are|as) (?:a )?rows?"),
        None,
        {Choice.ROW_GRADIENTS: True, Choice.TRANSPOSED_JACOBIANS: False},
    ),
    (
        phrase(r"denominator[- ](?:layout|convention)"),
        None,
        {Choice.ROW_GRADIENTS: False, Choice.TRANSPOSED_JACOBIANS: True},
    ),
    (phrase(r"gradients? (?:is|are|as) (?:a )?columns?"), None, {Choice.ROW_GRADIENTS: False}),
)
_TOPICS = {
    Topic.MATRICES: phrase(r"matri(?:x|ces)"),
    Topic.SYMMETRY: phrase(r"symmetr\w+|definite|hessian|undirected|own transpose"),
    Topic.SINGULAR_VALUES: phrase(r"svd|singular values?"),
    Topic.VECTORS: phrase(r"vectors|(?:dot|scalar|inner)[- ]products?|four-(?:momenta|vectors?)"),
    Topic.OPERATORS: phrase(
        r"(?<!lag )(?<!backshift )operators?|observables?|hamiltonians?|boosts|rotations|symmetry operations"
        r"|linear (?:maps|transformations)"
    ),
    Topic.CONVOLUTION: phrase(r"convol\w+"),
    Topic.COMPLEX_VALUES: phrase(
        r"complex(?:-valued)?(?: \w+)? (?:vector|amplitude|signal|scalar|number|entrie|product)s?"
    ),
    Topic.RANDOM_CHANGES: phrase(
        r"brownian|it[oôō]|wiener|stochastic (?:differential|calculus)|(?:poisson|jump|diffusion) process\w*|diffusing"
        r"|relative errors?|uncertaint(?:y|ies)"
    ),
    Topic.CROSS_PRODUCTS: phrase(r"(?:cross|vector|triple)[- ]products?|torque|angular momentum|curl"),
    Topic.COMPLEX_NUMBERS: phrase(
        r"komplex\w*|complexes?|complej[oa]s?|compless[oaie]|complex(?:-valued| (?:numbers?|plane|conjugate"
        r"|exponential|roots?))|imaginary|fourier|phasors?|unitary|hermitian|qubits?|quantum|z-transforms?"
    ),
    Topic.LEVEL_SETS: phrase(
        r"implicit\w*|level (?:curve|set|surface)s?|contours?|isoquants?|indifference|marginal rate|along the curve"
    ),
    Topic.NUMERICAL_METHODS: phrase(
        r"(?:trapez\w+|simpson\W?s?|midpoint|rectangle|euler\W?s?) (?:rule|method)|quadrature|interpolat\w+"
        r"|(?:forward|backward|cent(?:ral|e?red)|finite)[- ]differences?"
    ),
    Topic.STEPS: phrase(r"unit[- ]steps?|step (?:function|input|response|signal|at)s?|heaviside"),
    Topic.TWO_SIDED_SIGNALS: phrase(r"bilateral|(?:two|left)-sided|anti-?causal|roc|regions? of convergence"),
    Topic.OTHER_TRANSFORMS: phrase(r"carson|stieltjes"),
    Topic.OTHER_NORMS: phrase(
        r"normed|banach|(?:any|arbitrary|general|max(?:imum)?|sup(?:remum)?|manhattan|taxicab|infinity|l1|1)[- ]norms?"
    ),
    Topic.DEPENDENCE: phrase(
        r"not(?: \w+){0,2} independent|(?<!in)dependent|(?<!un)correlat\w+|without replacement|disjoint|exclusive"
    ),
}
_FOR_THE_SECTION = (
    Topic.SYMMETRY,
    Topic.SINGULAR_VALUES,
    Topic.COMPLEX_NUMBERS,
    Topic.RANDOM_CHANGES,
    Topic.LEVEL_SETS,
    Topic.STEPS,
    Topic.TWO_SIDED_SIGNALS,
    Topic.OTHER_TRANSFORMS,
)
# Topics that show in the formulas of a sentence.
_WRITTEN = {
    Topic.FIXED_STATE: re.compile(r"\b(?i:constant|fixed|iso(?:therm|bar|chor|entrop)|adiabat).*(?<!\S)d[A-Z\\]"),
    Topic.OPERATORS: re.compile(r"\[[^\[\] ]+,[^\[\] ]+\] -?i ?\\hbar"),
    Topic.OTHER_NORMS: re.compile(r"\bnorm.*(?<!\S)(?:\\ell|L|l)[_^]\{?(?:1|p|\\infty)\}?(?!\S)"),
    Topic.TWO_SIDED_SIGNALS: re.compile(r"\\(?:int|sum)_\{(?:\w=)?-\\infty\}.{0,40}(?:z\^|e\^\{-s)"),
}


def _is_congruence(statement: Statement) -> bool:
    """Its modulus bears on the whole chain. `17 mod 5 = 2` is plain arithmetic."""
    words = {word for side in statement.sides for word in outermost(side.texts)}
    return r"\pmod" in words or (r"\equiv" in statement.signs and not words.isdisjoint((r"\mod", r"\bmod")))


def settings_in(sentence: Sentence) -> Iterator[Fact]:
    text, section = sentence.text, sentence.section
    written = " ".join(spelled(side.texts) for statement in sentence.statements for side in statement.sides)
    about_it = f"{text} {written}"
    own = Reach(sentence.first, sentence.last, sentence.last)
    onward = Reach(sentence.first, section.last, section.last)
    # A sentence with no relation of its own sets the scene for those that follow it.
    sets_scene = sentence.following and not any(statement.chain.signs for statement in sentence.statements)
    scene_ends = (
        max(sentence.last + 1, sentence.following.first) if sets_scene and sentence.following else sentence.last
    )
    scene = Reach(sentence.first, scene_ends, scene_ends)
    arithmetic = re.sub(r"\bbase\b", "", text) if _ABOUT_LOGS.search(about_it) else text
    congruence = re.search(r"\\[pb]?mod", written) if any(map(_is_congruence, sentence.statements)) else None
    if found := _OTHER_ARITHMETIC.search(arithmetic) or _SET_OF_RESIDUES.search(written) or congruence:
        is_heading = section.opening is not None and section.opening.title.strip() == text.strip()
        lasting = is_heading or re.search(r"\b(all|throughout|work\w*|from (now|here))\b", text, re.IGNORECASE)
        last = section.last if lasting else max(sentence.paragraph.last, scene_ends)
        yield Fact(None, facts.Unmodelled(Gap.ALGEBRA, found[0]), reach=Reach(sentence.first, last, last))
    elif found := _OPERATORS.search(text):
        yield Fact(None, facts.Unmodelled(Gap.HYPOTHESIS, found[0]), reach=own)
    if found := _ALTERS_FIGURES.search(text):
        yield Fact(None, facts.Unmodelled(Gap.HYPOTHESIS, found[0], sets_scene=True), reach=own)
    if found := _SPECIAL_THINGS.search(text):
        yield Fact(None, facts.Unmodelled(Gap.PROPERTY, found[0]), reach=scene)
    settled = [
        choices
        for words, subject, choices in _SETTLED
        if words.search(text) and (not subject or subject.search(about_it))
    ]
    if len({choice for choices in settled for choice in choices}) == sum(map(len, settled)):  # or it compares two
        yield from (Fact(None, facts.Settles(*pair), reach=onward) for choices in settled for pair in choices.items())
    if _POSTERIOR_MOMENT.search(text) and not re.search(r"\||\\mid", written):  # E[θ] is then not the prior's
        yield Fact(None, facts.Settles(Choice.LAWS, False), reach=own)
    if _UNIVERSAL.search(text):
        yield Fact(None, facts.Settles(Choice.CONVERGENT, False), reach=own)
    tends = (statement.sides[-1].texts for statement in sentence.statements if statement.signs == [r"\to"])
    if _LARGE.search(text) or any(r"\infty" in limit for limit in tends):
        yield Fact(None, facts.Settles(Choice.AT_INFINITY, True), reach=scene)
    topics = [topic for topic, words in _TOPICS.items() if words.search(text)]
    for topic in topics + [topic for topic, signs in _WRITTEN.items() if signs.search(about_it)]:
        yield Fact(None, facts.SpeaksOf(topic), reach=onward if topic in _FOR_THE_SECTION else scene)
