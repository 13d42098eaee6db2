"""A letter of the result stands for something of another kind."""

from __future__ import annotations

from collections.abc import Iterator

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent
from derive.forms.queries import find, names_in
from derive.matching.candidates import Candidate, Fit, definitions_of
from derive.matching.heads import is_estimate
from derive.matching.kinship import order_of
from derive.matching.letters import PROBABILITY, Applied, base_of, is_deviation

_PROBABILITIES = frozenset({"p", "q", "Q", "f", "g", r"\pi", "Prob", r"\rho"})
_STANDS_FOR = {f.Expect: {r"\mu", "m"}, f.Covariance: {r"\sigma", r"\tau", r"\Sigma", "v", "V", "C", "P", "S", "s"}}
_OF_A_STEP = frozenset({"d", "p", "v", r"\eta", r"\alpha"})  # its direction or its length
_FUNCTION_VALUE = f.symbol("f")
_SIGMA = r"\sigma"


def deviations(candidate: Candidate) -> Iterator[Fit]:
    """σ is no variance, and σ² no deviation."""
    entry, written = candidate.entry, candidate.written
    has_sigma = _SIGMA in map(base_of, entry.letters)
    for letter, image in candidate.pairs:
        ours, theirs = letter in entry.lettering.rooted, image in written.lettering.rooted
        if ours != theirs and is_deviation(image if ours else letter):
            yield Fit.CONTRADICTED
        if (
            theirs
            and not ours
            and any(is_deviation(own) and own not in entry.lettering.rooted for own in entry.letters)
        ):
            yield Fit.CONTRADICTED  # z σ is symmetric, so t s² would pass with s² for z
        is_sigma = is_deviation(image) and base_of(image) == _SIGMA != base_of(letter) and not theirs
        if is_sigma and is_deviation(letter) and not ours and is_estimate(image):  # σ̂ for s
            continue
        if is_sigma and (has_sigma or base_of(letter) in _STANDS_FOR[f.Covariance]):
            yield Fit.DOUBTFUL if _is_spread_of_law(written.form, image) else Fit.CONTRADICTED
        elif is_sigma and any(_SIGMA + "^2" in other.value for other in candidate.pattern.result.statements):
            yield Fit.DOUBTFUL


def _is_spread_of_law(form: Form, letter: Form) -> bool:
    """Some notes write N(μ, σ) by the deviation."""
    return any(law.parameters[-1] == letter for law in find(f.Law, form))


def kinds(candidate: Candidate) -> Iterator[Fit]:
    """A mean is no variance, a gradient no step, and an entropy no probability."""
    entry = candidate.entry
    functions = {part.function.key: part for part in entry.lettered.walk() if isinstance(part, Applied)}
    for letter, image in candidate.pairs:
        is_unsquared = is_deviation(letter) and letter not in entry.lettering.rooted
        if type(image) in _STANDS_FOR and (base_of(letter) not in _STANDS_FOR[type(image)] or is_unsquared):
            yield Fit.CONTRADICTED
        is_gradient = order_of(image) or (isinstance(image, f.Symbol) and base_of(image) == "g")
        if is_gradient and base_of(letter) in _OF_A_STEP:
            yield Fit.CONTRADICTED
        if is_deviation(letter) and isinstance(image, f.Call) and image.function.name in conventions.PROBABILITIES:
            yield Fit.CONTRADICTED
        if isinstance(letter, f.Symbol) and Accent.DOT in letter.name.accents and _is_not_by_time(image):
            yield Fit.CONTRADICTED
        if order_of(image) and letter == _FUNCTION_VALUE:
            yield Fit.CONTRADICTED
        if letter in functions and f.Separator.DOUBLE_BAR not in functions[letter].separators:
            yield _same_function(letter, image)
        if letter in entry.lettering.style.closed:
            yield _same_gradient(candidate, letter, image) if order_of(letter) else _same_predictor(image)


def _is_not_by_time(image: Form) -> bool:
    return isinstance(image, f.Derivative) and all(names_in(by).isdisjoint(conventions.TIMES) for by in image.by if by)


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
            if base_of(image) in ("g", "G", "H", "J", r"\nabla") or definitions_of(candidate, image)
            else Fit.DOUBTFUL
        )
    if not isinstance(image, f.Slope | f.Derivative) or order_of(image) != order_of(letter):
        return Fit.CONTRADICTED
    ours = {candidate.renaming[part] for part in letter.walk() if part in candidate.entry.letters}
    calls = find(f.Call, image)
    theirs = {part for call in calls for part in call.arguments[0].walk() if part in candidate.written.letters}
    return (
        Fit.AGREES if theirs <= ours and not any(find(f.Add, call.arguments[0]) for call in calls) else Fit.CONTRADICTED
    )


def _same_predictor(image: Form) -> Fit:
    return Fit.AGREES if isinstance(image, f.Add | f.Mul | f.Inner) else Fit.DOUBTFUL
