"""The document's definitions, laws and words give a letter another part than the result does."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from derive.context import facts
from derive.context.facts import Force
from derive.context.phrases import words_of
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.queries import find, has
from derive.matching.candidates import Candidate, Fit, definitions_of, same_value
from derive.matching.heads import head_of, is_estimate
from derive.matching.kinship import centrality, stem, stems_in
from derive.matching.letters import base_of
from derive.matching.models import model_of
from derive.matching.quantities import may_be_alike
from derive.matching.renaming import Expression

_BY_RIVAL_CONVENTIONS = frozenset({"Gamma", "Exponential", "Normal", "InverseGamma"})


def defined_letters(candidate: Candidate) -> Iterator[Fit]:
    """In "p q, with q = 1 - p" the q is no free letter. And the variance of Y = 2X is not that of X."""
    model = candidate.pattern.model
    for letter, image in candidate.renaming.items():
        theirs = definitions_of(candidate, image)
        if own := model.definitions.get(letter):
            yield _same_definition(candidate, letter, own, theirs)
        elif theirs and letter in model.laws and letter not in candidate.entry.letters:
            may_have_law = all(has(value, f.Add, f.Sum) for value in theirs)  # as a sum of trials has
            yield Fit.DOUBTFUL if may_have_law else Fit.CONTRADICTED


def _same_definition(candidate: Candidate, letter: Form, ours: Form, theirs: list[Form]) -> Fit:
    image, images = candidate.renaming[letter], set(candidate.renaming.values())
    is_accented = isinstance(letter, f.Symbol) and letter.name.accents
    if is_accented and stem(letter) != stem(image) and stem(letter) in map(stem, images):
        return Fit.CONTRADICTED  # the author has that very name, for something else
    within = (value for value in theirs if images.issuperset(Expression(value, candidate.written.lettering).letters))
    compared = [same_value(candidate, ours, value) for value in within]
    if False in compared and True not in compared:
        return Fit.DOUBTFUL
    if _is_inverted(ours, theirs):
        return Fit.CONTRADICTED
    if theirs and letter not in candidate.entry.letters:  # the statistic whose mean or variance is given
        unrooted = (
            value.arguments[0] if isinstance(value, f.Apply) and value.function == "sqrt" else value for value in theirs
        )
        return Fit.AGREES if any(may_be_alike(ours, value) for value in unrooted) else Fit.DOUBTFUL
    is_statistic = letter not in candidate.entry.letters and isinstance(image, f.Symbol) and is_estimate(image)
    is_alike = base_of(letter) == base_of(image) or (centrality(letter) and centrality(image)) or is_statistic
    return Fit.AGREES if theirs or is_alike or len(candidate.pairs) > 3 else Fit.DOUBTFUL


def chosen_definitions(candidate: Candidate) -> Iterator[Fit]:
    """Two variants may differ in a name that neither shows, as Hx = ∓|x|e does by v = x ± |x|e."""
    pattern = candidate.pattern
    for letter, ours in pattern.model.definitions.items():
        if letter in candidate.renaming or not isinstance(letter, f.Symbol) or not pattern.result.variants:
            continue
        theirs = definitions_of(candidate, letter)[:1]
        if theirs and same_value(candidate, ours, theirs[0]) is False:
            others = (model_of(statement.given).definitions.get(letter) for statement in pattern.result.statements)
            if any(other and same_value(candidate, other, theirs[0]) for other in others):
                yield Fit.CONTRADICTED


def _is_inverted(ours: Form, theirs: list[Form]) -> bool:
    """The result's letter is a covariance, say, and the author's is defined as the precision."""
    is_inverse = any(may_be_alike(ours, f.Pow(value, f.MINUS_ONE)) for value in theirs)
    return is_inverse and not any(may_be_alike(ours, value) for value in theirs)


def stated_laws(candidate: Candidate) -> Iterator[Fit]:
    """The document's laws say which letter is which parameter."""
    for subject, law in candidate.pattern.model.laws.items():
        image = candidate.renaming.get(subject) if subject else None
        stated = candidate.scope.about(image, facts.Random) if isinstance(image, f.Symbol) else []
        own = [fact.property.law for fact in stated if fact.property.law and fact.force >= Force.CURRENT]
        if own and subject not in candidate.entry.letters:
            yield max(_same_law(candidate, law, other) for other in own)
        else:
            yield _beside_laws(candidate, law)
    head = head_of(candidate.pattern.quantity)
    if head and isinstance(head.core, f.Density):
        yield _beside_laws(candidate, head.core.law)


def _images(candidate: Candidate, parameter: Form) -> set[Form]:
    return {stem(candidate.renaming[part]) for part in find(f.Symbol, parameter) if part in candidate.entry.letters}


def _same_law(candidate: Candidate, ours: f.Law, theirs: f.Law) -> Fit:
    if ours.name != theirs.name:
        return Fit.CONTRADICTED
    choices = (Choice.SCALES_FOR_RATES, Choice.DEVIATION_FOR_VARIANCE)
    is_settled = any(fact.property.choice in choices for fact in candidate.scope.of_kind(facts.Settles))
    for own, other in zip(ours.parameters, theirs.parameters, strict=True):
        images = _images(candidate, own)
        if same_value(candidate, own, other) is False:
            is_open = own is ours.parameters[-1] and ours.name in _BY_RIVAL_CONVENTIONS and not is_settled
            is_rate = isinstance(other, f.Symbol) and other.name == conventions.RATE
            if not (is_open and isinstance(other, f.Symbol) and images == stems_in(other) and not is_rate):
                return Fit.CONTRADICTED
        elif not images <= stems_in(other):
            return Fit.CONTRADICTED
    return Fit.AGREES


def _beside_laws(candidate: Candidate, ours: f.Law) -> Fit:
    """After y ~ N(Hx, R) and z ~ N(Ax, Q), a formula that has this H must have R beside it, and not Q."""
    images, found = [_images(candidate, parameter) for parameter in ours.parameters], []
    stated = [list(map(stems_in, law.parameters)) for _, law in candidate.mentions.laws if law.name == ours.name]
    for stems in stated:
        pairs = [(own, other) for own, other in zip(images, stems, strict=True) if own]
        if all(own & other for own, other in pairs):
            return Fit.AGREES
        if any(a & d and c & b for (a, b), (c, d) in permutations(pairs, 2)):
            found.append(Fit.CONTRADICTED)
        elif any(own & other for own, other in pairs) and all(other for _, other in pairs):
            places = [place for place, own in enumerate(images) if own and not own & stems[place]]
            if any(images[place] & rival[place] for place in places for rival in stated):
                found.append(Fit.CONTRADICTED)
    return min(found, default=Fit.AGREES)


def described_roles(candidate: Candidate) -> Iterator[Fit]:
    """What the text calls the process noise is not the measurement noise."""
    said, roles = candidate.mentions.roles, candidate.pattern.roles
    for letter, image in candidate.pairs:
        called = {role for subject, role in said if subject and stem(subject) == stem(image)}
        if called and letter in roles and called.isdisjoint(roles[letter]):
            yield Fit.CONTRADICTED
    # "With shape and rate …" says of no letter which it is, but it rules out the variant that has a scale.
    own = frozenset().union(*roles.values())
    others = {
        words_of(role) for other in candidate.pattern.result.statements for _, given in other.roles for role in given
    }
    for letter in roles.keys() & candidate.entry.letters:
        heard = {role for _, role in said}
        if heard.isdisjoint(roles[letter]) and heard & others - own:
            yield Fit.CONTRADICTED


def stated_letters(candidate: Candidate) -> set[Form]:
    """The letters whose part the document gives, by a law or in words."""
    by_laws = {part for _, law in candidate.mentions.laws for part in stems_in(law)}
    return by_laws | {stem(subject) for subject, _ in candidate.mentions.roles if subject}


def is_stated(candidate: Candidate) -> bool:
    """The document gives the part of each letter that is not the result's own."""
    others = [image for letter, image in candidate.pairs if base_of(letter) != base_of(image)]
    return all(stem(image) in stated_letters(candidate) for image in others)
