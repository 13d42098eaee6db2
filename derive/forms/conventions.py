"""The one table of conventions: what a letter usually stands for, where nothing else says."""

from __future__ import annotations

from derive.forms.names import name, names

# Indices. The first are hardly ever anything else; the others also name sizes, times and constants.
SURE_INDICES = names(r"i j k l \ell")
INDICES = SURE_INDICES | names("m n t c")
SUMMED_PAIRS = ("ij", "ik", "jk", "kl", "st", "mn")  # under one sum sign, in this order, both are summed over
LAYERS, LAYERED = names(r"l \ell"), names(r"a b h w z W \delta")  # in a network, the first stand above the second
OF_NETWORKS = names(r"w W \delta")  # without one of these, a bare z^l is a power
COUNTS = names("n m k")  # before a bracket these are factors
HARMONICS = names("k m n N")  # in an angle, beside π
UNITS = names(r"A C F H J K N V W \Omega g m s")  # in italics, after a number
SIZES = tuple(map(name, "ndDpkmNMK"))  # for a size that nobody named, the likeliest first

DATA = names("x y X Y")  # under a sum that shows no index
COEFFICIENTS = names(r"a b c k m n N C \alpha \beta \gamma \lambda \mu \sigma \omega \pi \hbar e")

# Constants and built-in matrices.
EULER = names(r"e \mathrm{e}")
PI, INFINITY = name(r"\pi"), name(r"\infty")
IMAGINARY_UNITS = names(r"i j \mathrm{i} \mathrm{j} \imath \jmath")
IDENTITIES = names(r"I \mathbf{I} \mathrm{I} \mathbb{I} \operatorname{Id}")
ONES = names(r"\mathbf{1} \mathbb{1} \vec{1}")
ZEROS = names(r"\mathbf{0} \vec{0}")
CONSTANTS = EULER | {PI, INFINITY} | IDENTITIES | ONES | ZEROS
ARBITRARY_CONSTANTS = names(
    r"\operatorname{const} \operatorname{constant} \operatorname{Const} \operatorname{cst} \operatorname{constants}"
)
ABSORBING = names("C c K")  # at the end of a row, they may take up any term that is constant
NUMBER_SETS = names(r"\mathbb{N} \mathbb{Z} \mathbb{R} \mathbb{C}")
INDICATORS = names(r"\mathbb{1} \mathbb{I} \mathbf{1} \mathbf{I} I \mathrm{I} \mathcal{1}")

# Functions and their variables.
FUNCTIONS = names(r"f g h F G J L \ell \phi \varphi \psi \Phi")
PROBABILITIES = names(r"p q P \mathrm{P} \mathrm{p} \mathbb{P} \mathbf{P} \operatorname{Pr} \operatorname{Prob}")
DISCRETE_FUNCTIONS = frozenset(
    name(rf"\operatorname{{{word}}}") for word in ("gcd", "lcm", "rank", "dim", "deg", "ker")
)
RANK = name(r"\operatorname{rank}")
SLOPES = names("f g")  # bare in an update, they are taken at the current point
REMAINDERS = names(r"O o \mathcal{O}")
DENSITIES = names("f p")  # with the variable for a subscript
DIFFERENTIALS = names(r"D \delta \Delta")  # above and below a fraction bar, as in Dρ/Dt
VARIABLES = tuple(map(name, "xtuyz"))  # the likeliest first
SMALL = names(r"\epsilon \varepsilon h \delta") | {name(rf"\Delta {letter}") for letter in "xtyz"}
FIELDS = names(r"u v f g \rho \phi \varphi \psi")  # functions, though they show no arguments
LINEAR_MAPS = names("A B C D H K M P Q W X")  # constants, beside the derivative of a small letter
RIGID = names(r"a b d g k l m \ell \pi")  # in mechanics, constant in time
LAGRANGIANS, ENERGIES = names(r"L \mathcal{L}"), names("K T U V")
STATE_VARIABLES = names(r"N P p S T V \mu")  # in thermodynamics, any of them may vary
MAGNITUDES = names("r v a u p k F E B")  # in plain type, the lengths of the bold vectors
EVOLVING = names("u v x y")  # before (0), functions of time
LAGS = names("B L")  # before a time series
CONTINUOUS_TIMES, DISCRETE_TIMES = names(r"t x \omega"), names("n k")  # of signals
PARAMETER_BUNDLES = names(r"\theta \Theta \phi \eta w")  # names for all of a law's parameters at once

# Shapes, signs and randomness.
SCALARS = names(r"n N \sigma \tau \pi \infty")
CAPITAL_NUMBERS = names("C D G K L M R T Z")  # above a number or below a fraction bar
TIMES = names(r"t s T h") | {name(r"\Delta t")}  # in an exponent
OBJECTIVES = names(r"L J C E \mathcal{L}")  # under a derivative
SCALES = names(r"\sigma")  # positive
COVARIANCE = name(r"\Sigma")  # positive definite
PRECISIONS = names(r"\Lambda \Omega")  # positive definite, among matrices
WEIGHTS = names(r"A B C D G H K M P Q R S W \Sigma \Lambda \Omega \Gamma \mathcal{H}")  # below a norm
OFTEN_SYMMETRIC = names(r"C D G H K M P Q R S V \Gamma \Psi")  # a relation that needs it is no alarm, and no more
RANDOM = names("X Y Z U V W")
RESPONSES, NOISES = names("y Y"), names(r"\epsilon \varepsilon")  # in the model of a regression
FITTED = names(r"\beta \theta w")  # likewise
MOST_PRIMES = 3  # a higher derivative is written f^{(4)}
SELDOM_RANDOM = names(r"a b c d \alpha \beta \mu")  # beside those
PROCESSES = names("X Y Z")  # random, though they have arguments
AVERAGED = names(r"X Y y f \theta \beta")  # after an E without brackets, as capitals or with an accent
SAMPLES = names(r"D \mathcal{D} S \mathcal{S} \tau")  # whole data sets and paths
DRAWN = names(r"x y z \epsilon \varepsilon D \mathcal{D}")  # what is averaged over, if it stands below an E
MEAN, RATE = name(r"\mu"), name(r"\lambda")
AMPLITUDES = names(r"\psi \Psi")  # complex, between bars
COMPLEX = names(r"z w \zeta")  # where the text speaks of complex numbers

# Labels that mark the solution for a name, as in w^* and θ_ML.
SOLUTION_LABELS = frozenset(
    {"*", r"\star", "ML", "MLE", "MAP", "LS", "OLS", "WLS", "opt", "min", "max", "new", "ridge", "Ridge"}
)
# A formula for one of these is the author's own, unless it has a word by which the usual function is defined.
SPECIAL_FUNCTIONS = {
    name(r"\Phi"): (r"\infty", r"\pi", r"\operatorname{erf}", r"\erf", "P", r"\Pr", r"\mathbb{P}", "Q", r"\phi"),
    name(r"\Gamma"): (r"\int", "!", r"\prod", r"\lim"),
    name(r"\psi"): (r"\Gamma", r"\gamma", r"\log", r"\ln"),
}
