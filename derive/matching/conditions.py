"""What may speak against a candidate, though its value agrees: a renaming can hide a wrong letter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import combinations, permutations

from derive.context import facts
from derive.context.catalogue import words_of
from derive.context.facts import Force
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import PRIME, Accent
from derive.forms.queries import find, has, head_symbol, is_whole, names_in, operands
from derive.matching.candidates import Candidate, Fit
from derive.matching.letters import PROBABILITY, Applied, Letter, base_of, is_deviation
from derive.matching.quantities import head_of, is_estimate, is_rule, may_be_alike, name_on
from derive.matching.renaming import Expression, generic_point, renamed
from derive.matching.shapes import fit_of_shapes
from derive.matching.values import Values

_PROBABILITIES = frozenset({"p", "q", "Q", "f", "g", r"\pi", "Prob", r"\rho"})
_STANDS_FOR = {f.Expect: {r"\mu", "m"}, f.Covariance: {r"\sigma", r"\tau", r"\Sigma", "v", "V", "C", "P", "S", "s"}}
_OF_A_STEP = frozenset({"d", "p", "v", r"\eta", r"\alpha"})  # its direction or its length
_SIGMA = r"\sigma"
_BY_RIVAL_CONVENTIONS = frozenset({"Gamma", "Exponential", "Normal", "InverseGamma"})
_TIMES = conventions.INDICES - {f.symbol("c").name}


def fit_of(candidate: Candidate) -> Fit:
    found = Fit.AGREES
    for check in _CHECKS:
        if (found := min((found, *check(candidate)))) is Fit.CONTRADICTED:
            break
    return found


def _deviations(candidate: Candidate) -> Iterator[Fit]:
    """σ is no variance, and σ² no deviation."""
    entry, written = candidate.entry, candidate.written
    has_sigma = _SIGMA in map(base_of, entry.letters)
    for letter, image in candidate.pairs:
        ours, theirs = letter in entry.lettering.rooted, image in written.lettering.rooted
        if ours != theirs and is_deviation(image if ours else letter):
            yield Fit.CONTRADICTED
        is_sigma = is_deviation(image) and base_of(image) == _SIGMA != base_of(letter) and not theirs
        if is_sigma and (has_sigma or base_of(letter) in _STANDS_FOR[f.Covariance]):
            yield Fit.DOUBTFUL if _is_spread_of_law(written.form, image) else Fit.CONTRADICTED
        elif is_sigma and any(_SIGMA + "^2" in other.value for other in candidate.pattern.result.statements):
            yield Fit.DOUBTFUL


def _kinds(candidate: Candidate) -> Iterator[Fit]:
    """A mean is no variance, a gradient no step, and an entropy no probability."""
    entry = candidate.entry
    functions = {part.function.key: part for part in entry.lettered.walk() if isinstance(part, Applied)}
    for letter, image in candidate.pairs:
        is_unsquared = is_deviation(letter) and letter not in entry.lettering.rooted
        if type(image) in _STANDS_FOR and (base_of(letter) not in _STANDS_FOR[type(image)] or is_unsquared):
            yield Fit.CONTRADICTED
        is_gradient = _order(image) or (isinstance(image, f.Symbol) and base_of(image) == "g")
        if is_gradient and base_of(letter) in _OF_A_STEP:
            yield Fit.CONTRADICTED
        if letter in functions and f.Separator.DOUBLE_BAR not in functions[letter].separators:
            yield _same_function(letter, image)
        if letter in entry.lettering.style.closed:
            yield _same_gradient(candidate, letter, image) if _order(letter) else _same_predictor(image)


def _is_spread_of_law(form: Form, letter: Form) -> bool:
    """Some notes write N(μ, σ) by the deviation."""
    return any(law.parameters[-1] == letter for law in find(f.Law, form))


def _same_function(letter: Form, image: Form) -> Fit:
    ours, theirs = base_of(letter), base_of(image)
    if letter == PROBABILITY:
        agrees = theirs in _PROBABILITIES
    elif ours == "H":
        agrees = theirs in ("H", "h", "S")
    else:
        agrees = (
            not (len(ours) > 1 and ours.isalpha())
            or ours.lower() == theirs.lower()
            or len(theirs) < 2
            or not theirs.isalpha()
        )
    return Fit.AGREES if agrees else Fit.CONTRADICTED


def _same_gradient(candidate: Candidate, letter: Form, image: Form) -> Fit:
    """It is taken at the same point, as far as the author shows one."""
    if isinstance(image, f.Symbol):
        return (
            Fit.AGREES
            if base_of(image) in ("g", "G", "H", "J", r"\nabla") or _definitions(candidate, image)
            else Fit.DOUBTFUL
        )
    if not isinstance(image, f.Slope | f.Derivative) or _order(image) != _order(letter):
        return Fit.CONTRADICTED
    ours = {candidate.renaming[part] for part in letter.walk() if part in candidate.entry.letters}
    calls = find(f.Call, image)
    theirs = {part for call in calls for part in call.arguments[0].walk() if part in candidate.written.letters}
    return (
        Fit.AGREES if theirs <= ours and not any(find(f.Add, call.arguments[0]) for call in calls) else Fit.CONTRADICTED
    )


def _same_predictor(image: Form) -> Fit:
    return Fit.AGREES if isinstance(image, f.Add | f.Mul | f.Inner) else Fit.DOUBTFUL


def _order(form: Form) -> int:
    return form.order if isinstance(form, f.Slope) else len(form.by) if isinstance(form, f.Derivative) else 0


def _same_value(candidate: Candidate, ours: Form, theirs: Form) -> bool | None:
    """None if ours has letters that the renaming does not reach."""
    point = generic_point(tuple(candidate.renaming))
    value = Expression(ours, candidate.entry.lettering).at(point)
    other = Expression(theirs, candidate.written.lettering).at(renamed(point, candidate.renaming))
    return None if value is None else other is not None and Values({}).agree(value, other)


def _limits(candidate: Candidate) -> Iterator[Fit]:
    """Limits that the author writes must be the result's, as far as they are numbers or letters of the value."""
    ours = find(f.Binder, candidate.pattern.quantity, candidate.entry.form)
    used = set(candidate.renaming.values())
    for binder in find(f.Binder, candidate.left, candidate.written.form):
        alike = [own for own in ours if type(own) is type(binder)]
        if binder.region and r"\ne" in binder.region.text and not any(own.region for own in alike):
            yield Fit.DOUBTFUL
        if not alike and any(own.variable in find(f.Symbol, own.body) for own in ours):
            yield Fit.CONTRADICTED  # only a sum over a family may be written as an integral
        if not alike or not binder.low or not binder.high:
            continue
        is_free = used.isdisjoint(binder.high.walk()) and bool(names_in(binder.high) - conventions.CONSTANTS)
        if not any(_same_limits(candidate, own, binder, is_free) for own in alike):
            yield Fit.DOUBTFUL


def _same_limits(candidate: Candidate, ours: f.Binder, theirs: f.Binder, is_free: bool) -> bool:
    assert theirs.low and theirs.high
    if not ours.low or not ours.high:
        return True
    counts_only = isinstance(ours, f.Sum | f.Product) and ours.variable not in find(f.Symbol, ours.body)
    if counts_only:
        same = _same_value(candidate, f.less(ours.high, ours.low), f.less(theirs.high, theirs.low))
        return same or (same is None and (is_free or is_whole(theirs.high) or theirs.high == f.INFINITY))
    low, high = _same_value(candidate, ours.low, theirs.low), _same_value(candidate, ours.high, theirs.high)
    return low is not False and (high or (high is None and is_free))


def _measures(candidate: Candidate) -> Iterator[Fit]:
    """An expectation under q is none under p."""
    ours, theirs = (find(f.Expect, expression.form) for expression in (candidate.entry, candidate.written))
    functions = {base_of(letter): base_of(image) for letter, image in candidate.pairs if base_of(letter) in ("p", "q")}
    for own, other in zip(ours, theirs, strict=False):
        under = [image for letter, image in functions.items() if letter in own.measure.replace(r"\p", "")]
        named = [image for image in functions.values() if image in other.measure.replace(r"\p", "")]
        if len(ours) == len(theirs) and under and named and under != named:
            yield Fit.DOUBTFUL


def _definitions(candidate: Candidate, image: Form) -> list[Form]:
    symbol = head_symbol(image)
    return [
        fact.property.value
        for fact in candidate.scope.definitions
        if symbol and fact.subject and (head := head_symbol(fact.subject)) and head.name == symbol.name
        if len(head.scripts) == len(symbol.scripts) and not fact.property.special
    ]


def _defined_letters(candidate: Candidate) -> Iterator[Fit]:
    """In "p q, with q = 1 - p" the q is no free letter. And the variance of Y = 2X is not that of X."""
    model = candidate.pattern.model
    for letter, image in candidate.renaming.items():
        theirs = _definitions(candidate, image)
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
    compared = [_same_value(candidate, ours, value) for value in within]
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
    is_alike = base_of(letter) == base_of(image) or (_centrality(letter) and _centrality(image)) or is_statistic
    return Fit.AGREES if theirs or is_alike or len(candidate.pairs) > 3 else Fit.DOUBTFUL


def _is_inverted(ours: Form, theirs: list[Form]) -> bool:
    """The result's letter is a covariance, say, and the author's is defined as the precision."""
    is_inverse = any(may_be_alike(ours, f.Pow(value, f.MINUS_ONE)) for value in theirs)
    return is_inverse and not any(may_be_alike(ours, value) for value in theirs)


def stem(letter: Form) -> Form:
    """Without the time or the index at which it is taken."""
    if not isinstance(letter, f.Symbol):
        return letter
    is_indexed = any(script.text == "#" or not names_in(script).isdisjoint(_TIMES) for script in letter.scripts)
    return f.Symbol(letter.name.unbolded, () if is_indexed else letter.scripts)


def _laws(candidate: Candidate) -> Iterator[Fit]:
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


def _stems(parameter: Form) -> set[Form]:
    return {stem(part) for part in find(f.Symbol, parameter) if part.name not in conventions.CONSTANTS}


def _same_law(candidate: Candidate, ours: f.Law, theirs: f.Law) -> Fit:
    if ours.name != theirs.name:
        return Fit.CONTRADICTED
    choices = (Choice.SCALES_FOR_RATES, Choice.DEVIATION_FOR_VARIANCE)
    is_settled = any(fact.property.choice in choices for fact in candidate.scope.of_kind(facts.Settles))
    for own, other in zip(ours.parameters, theirs.parameters, strict=True):
        images = _images(candidate, own)
        if _same_value(candidate, own, other) is False:
            is_open = own is ours.parameters[-1] and ours.name in _BY_RIVAL_CONVENTIONS and not is_settled
            is_rate = isinstance(other, f.Symbol) and other.name == conventions.RATE
            if not (is_open and isinstance(other, f.Symbol) and images == _stems(other) and not is_rate):
                return Fit.CONTRADICTED
        elif not images <= _stems(other):
            return Fit.CONTRADICTED
    return Fit.AGREES


def _beside_laws(candidate: Candidate, ours: f.Law) -> Fit:
    """After y ~ N(Hx, R) and z ~ N(Ax, Q), a formula that has this H must have R beside it, and not Q."""
    images, found = [_images(candidate, parameter) for parameter in ours.parameters], []
    stated = [list(map(_stems, law.parameters)) for _, law in candidate.mentions.laws if law.name == ours.name]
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


def _roles(candidate: Candidate) -> Iterator[Fit]:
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


def age(letter: Form) -> int | None:
    """How many steps ahead a name is, by its primes or its index: 1 for s' and x_{t+1}."""
    if isinstance(letter, f.Call):
        return age(letter.arguments[0]) or age(letter.function) or 0
    if not isinstance(letter, f.Symbol):
        return None
    for script in letter.scripts[:1] + letter.scripts[-1:]:
        match script.value:
            case f.Add((f.Symbol(), f.Number(digits))) if digits.isdigit():
                return int(digits)
            case f.Add((f.Symbol(), f.Neg(f.Number(digits)))) if digits.isdigit():
                return -int(digits)
    is_timed = any(script.letter in _TIMES for script in letter.scripts)
    return letter.name.labels.count(PRIME) if is_timed or not letter.scripts else None


def _are_in_order(earlier: Form, later: Form) -> bool:
    """They are one quantity at two times."""
    one, other = age(earlier), age(later)
    return (
        bool(base_of(earlier))
        and base_of(earlier) == base_of(later)
        and one is not None
        and other is not None
        and one < other
    )


def _times(candidate: Candidate) -> Iterator[Fit]:
    """The author's V(s) and V(s') must come in the result's order, and nothing is sure if it has none."""
    on_left = set(operands(candidate.left))
    for (one, image), (other, later) in permutations(candidate.pairs, 2):
        if _are_in_order(image, later) and not _are_in_order(one, other) and not {image, later} <= on_left:
            yield Fit.CONTRADICTED if _are_in_order(other, one) else Fit.DOUBTFUL


def _recurrence(candidate: Candidate) -> Iterator[Fit]:
    """The m_t and m_{t-1} of a convention are one quantity at two times, and so must the author's be."""
    pattern, new = candidate.pattern, name_on(candidate.left)
    own = {base_of(found) for form in (pattern.quantity, *pattern.written[:1]) if (found := name_on(form))}
    olds = [image for letter, image in candidate.pairs if base_of(letter) in own]
    if not pattern.is_convention or not new or not olds:
        return
    kin = [old for old in olds if base_of(old) == base_of(new)]
    if not kin:
        is_timed = new.scripts and any(getattr(old, "scripts", ()) and _is_nearby(candidate, old, new) for old in olds)
        yield Fit.CONTRADICTED if is_timed or all(map(_order, olds)) else Fit.DOUBTFUL
    elif all(_are_in_order(new, old) for old in kin):
        yield Fit.DOUBTFUL


def _is_nearby(candidate: Candidate, old: Form, new: Form) -> bool:
    """The old value's letter has a recurrence of its own, so it is not just another name for the new one's."""
    nearby = candidate.mentions.nearby
    return age(old) != age(new) and any(base_of(other) == base_of(old) and age(other) == age(new) for other in nearby)


def _stated(candidate: Candidate) -> set[Form]:
    """The letters whose part the document gives, by a law or in words."""
    by_laws = {part for _, law in candidate.mentions.laws for part in _stems(law)}
    return by_laws | {stem(subject) for subject, _ in candidate.mentions.roles if subject}


def is_stated(candidate: Candidate) -> bool:
    """The document gives the part of each letter that is not the result's own."""
    others = [image for letter, image in candidate.pairs if base_of(letter) != base_of(image)]
    return all(stem(image) in _stated(candidate) for image in others)


def _crossed_letters(candidate: Candidate) -> Iterator[Fit]:
    """With the result's own letters, two of them exchanged are more likely a slip than another convention."""
    settled = _stated(candidate) | set(map(stem, Expression(candidate.left, candidate.written.lettering).letters))
    free = [(stem(letter), stem(image)) for letter, image in candidate.pairs if stem(image) not in settled]
    if any(letter != image and (image, letter) in free for letter, image in free):
        yield Fit.DOUBTFUL


def _differences(candidate: Candidate) -> Iterator[Fit]:
    """A wrong sign before (x - μ) is no more than a renaming, but it leaves μ where the result has x."""
    images = dict(candidate.pairs)
    for difference in find(f.Add, candidate.entry.lettered):
        match difference.terms:
            case (Letter(one), f.Neg(Letter(other))) if one in images and other in images:
                ours, theirs = (
                    _centrality(one) - _centrality(other),
                    _centrality(images[one]) - _centrality(images[other]),
                )
                is_moved = _centrality(images[one]) != _centrality(one)
                if ours * theirs < 0 and is_moved and not is_rule(candidate.pattern):
                    yield Fit.DOUBTFUL if candidate.pattern.is_convention else Fit.CONTRADICTED


def _labels(candidate: Candidate) -> Iterator[Fit]:
    """If the result's μ_1 is the author's μ_2, then its π_1 is not the author's π_1."""
    orders: dict[tuple[frozenset[str], frozenset[str]], set[bool]] = {}
    for (one, image), (other, other_image) in combinations(candidate.pairs, 2):
        ours, theirs = (_label(one), _label(other)), (_label(image), _label(other_image))
        if all((*ours, *theirs)) and base_of(one) == base_of(other) and base_of(image) == base_of(other_image):
            is_same = (ours[0] < ours[1]) == (theirs[0] < theirs[1])
            orders.setdefault((frozenset(ours), frozenset(theirs)), set()).add(is_same)
    if any(len(found) > 1 for found in orders.values()):
        yield Fit.CONTRADICTED


def _means(candidate: Candidate) -> Iterator[Fit]:
    """Where the result has x_i and x̄, the author's mean must be that of the author's data."""
    for (mean, barred), (data, image) in permutations(candidate.pairs, 2):
        is_of_data = _is_barred(mean) and base_of(mean) == base_of(data) and not _is_barred(data)
        if is_of_data and _is_barred(barred) and base_of(barred).lower() != base_of(image).lower():
            yield Fit.CONTRADICTED if isinstance(image, f.Symbol) else Fit.DOUBTFUL


def _is_barred(letter: Form) -> bool:
    return isinstance(letter, f.Symbol) and Accent.BAR in letter.name.accents


def _label(letter: Form) -> str:
    return letter.scripts[0].text if isinstance(letter, f.Symbol) and len(letter.scripts) == 1 else ""


def _centrality(letter: Form) -> int:
    """A mean is subtracted from an estimate, and an estimate from an observation."""
    is_estimate = isinstance(letter, f.Symbol) and not {Accent.HAT, Accent.BAR}.isdisjoint(letter.name.accents)
    return 2 if base_of(letter) in (r"\mu", "m") else int(is_estimate)


_CHECKS: tuple[Callable[[Candidate], Iterator[Fit]], ...] = (
    _deviations,
    _kinds,
    _defined_letters,
    _laws,
    _roles,
    _differences,
    _means,
    _labels,
    _times,
    _recurrence,
    lambda candidate: iter([fit_of_shapes(candidate)]),
    _limits,
    _measures,
    _crossed_letters,
)
