"""The less likely ways to read a relation. A rule that meets an ambiguity asks for one, and only those are varied."""

from __future__ import annotations

from enum import StrEnum


class Choice(StrEnum):
    """Each value says, in the words of a verdict's `assumes`, what the choice takes for granted."""

    # Notation. If the relation holds when read so, that is how its author meant it.
    POWER_INSIDE = "a power after a function's bracket belongs to its argument"
    WIDE_FUNCTIONS = "a function without brackets takes all the factors after it"
    NARROW_FUNCTIONS = "a function without brackets takes one factor"
    NARROW_PRODUCTS = "a product sign leaves out the factors that lack its index"
    NARROW_SUMS = "a sum ends at the next sign"
    NARROW_DERIVATIVES = "a derivative reaches over other factors than is usual"
    NARROW_EVALUATION = "an evaluation bar takes one term"
    LONG_DENOMINATOR = "a slash divides by all the factors after it"
    SHORT_DENOMINATOR = "a slash divides by one factor"
    OTHER_CALLS = "a letter before a bracket is a factor where it looks like a function, or the reverse"
    PRIMES_TRANSPOSE = "a prime is a transpose"
    PRIMED_BRACKETS = "a prime on a bracket is read the less usual way, as a derivative or as a transpose"
    SMALL_T = "a superscript t is read the less usual way, as a power or as a transpose"
    SCRIPTS_SWAPPED = "a subscript and a superscript apply in the other order"
    RAISED_INDICES = "a letter in a superscript is an index, and no power"
    ONE_INDEX_OR_TWO = "a pair of letters under a sum is read the less usual way"
    SIGMA_SUMS = "Σ or Π is read the less usual way, as an operator or as a matrix"
    BINARY_LG = "lg is to base 2"
    LAPLACIAN = "∇² is the Laplacian"
    D_IS_A_NUMBER = "d is a number, and no differential"
    UNKNOWN_PSI = "ψ is not the digamma function"
    UNKNOWN_PHI = "Φ is not the normal distribution function"
    UNKNOWN_DELTA = "δ is not Kronecker's"
    PLAIN_LAYOUT = "a derivative by a row is a column"
    LISTS_ARE_COLUMNS = "a list in brackets is a column"
    COLUMN_IS_BINOMIAL = "two numbers above each other are a binomial coefficient"
    BOLD_ENTRIES = "a bold letter with an index is an entry of that vector"
    ONE_FONT = "a letter is the same in bold and in plain type"
    OTHER_SHAPES = "the shapes that the text gave these letters were meant for others"
    WHOLE_SPACE = "an integral without limits runs over the whole space"
    EXPECTATIONS_AS_INTEGRALS = "an expectation is the sum or integral against its density"
    FINITE_SUMS = "its integrals and series converge"
    CONVERGENT = "its names lie where its integrals and series converge"
    VANISHING = "its unknown functions vanish quickly towards infinity"
    SIGMA_IS_SPREAD = "σ² before a bracket is the variance"
    C_IS_BINOMIAL = "C with two numbers is a binomial coefficient"
    BASE_UNITS = "numbers without a unit are in the base units of the SI"
    ROUNDED = "decimals are rounded"
    IMAGINARY = "i or j is the imaginary unit"
    HARMONICS = "k, m, n and N count whole turns"
    DIFFERENTIALS = "d or δ makes a differential"
    RESCALED_OBJECTIVE = "an optimum stays where it is when its objective is shifted or scaled up"
    LOG_OBJECTIVE = "an optimum stays where it is when the logarithm of its objective is taken"
    PARTITION = "a sum or integral of a density runs over all the values that there are"
    SHIFTED = "the variable of a series, or of an integral over the whole line, is shifted"
    EINSTEIN = "an index that stands twice in a product is summed over"
    AT_INFINITY = "an expansion is for large values"
    ENTRYWISE = "functions act on a vector entry by entry"
    USUAL_FUNCTIONS = "σ, logit, softmax and their kin have their usual meanings"
    STANDARD_NORMAL = "Z is standard normal"
    OPTIMA = "a minimum or maximum is taken over all the values that its variable may have"
    LIMITS_EXIST = "its limits exist"
    ATTAINED = "its maxima and minima are finite"
    ADJACENT_RANGES = "its integrals converge, and so add up over adjacent ranges"
    SIGNALS = "* is a convolution, and δ the unit impulse"
    COMMUTATOR = "[A, B] is the commutator of two matrices"
    KRONECKER = "⊗ is the Kronecker product"
    WEIGHTED_NORMS = "the subscript of a norm or an inner product is its symmetric weight"
    CHAIN_RULE = "the names that a chain rule sums over are all through which the one depends on the other"
    CASES = "an expectation is the mean of those in each case"
    FIXED_COEFFICIENTS = "a, b, c, d, α, β and μ are not random"
    DISTRIBUTION_FUNCTIONS = "F is the distribution function"
    SCALING_NORMS = "a norm scales with its argument"
    FROBENIUS = "the norm of a matrix is Frobenius's"
    DIFFERENCES = "Δ before a bracket is the change in all of it"
    # What the text offers, and a claim may not need.
    LAWS = "the laws that the text gives hold"
    INDEPENDENCE = "the names that the text calls independent are so"
    # Excuses. The text gives no ground for these, so a relation that needs one is neither confirmed nor an alarm.
    POSITIVE = "its numbers are positive"
    SYMMETRIC = "its square matrices are symmetric and positive definite"
    UNSTATED_INDEPENDENCE = "its random names are independent"
    CONSTANT_BODIES = "what does not show the variable of a derivative does not depend on it"
    HELD_FIXED = "a defined name is held fixed under a derivative or an integral"
    LAPSED = "what an earlier sentence supposed still holds"
    OTHER_LETTERS = "what the text says of these letters is meant for others"
    ROW_GRADIENTS = "a gradient is a row"
    TRANSPOSED_JACOBIANS = "a Jacobian has a column for each component"
    SCALES_FOR_RATES = "a law takes its scale in place of its rate"
    DEVIATION_FOR_VARIANCE = "a normal law takes its standard deviation in place of its variance"
    BASE_TWO = "log is to base 2"
    BASE_TEN = "log is to base 10"
    NATURAL_LOG = "log is the natural logarithm"
    DEGREES = "angles are in degrees"
    UNITS_ARE_LABELS = "a degree or per cent sign only names the unit"
    MIXED_NUMBERS_MULTIPLY = "a number before a fraction multiplies it"
    ROUGHLY_ROUNDED = "its inputs or its result are rounded more than their digits show"
    COMPLEMENT = "q is 1 - p"
    FLOOR_BRACKETS = "square brackets round a fraction down"
    PAIRS_ARE_PRODUCTS = "a pair in brackets is an inner product"
    ONE_REGION = "a sum without limits runs over the set that another sum names"


EXCUSES = tuple(Choice)[tuple(Choice).index(Choice.POSITIVE) :]
# Under `strict` these are not open: they guess what a name is, or loosen what a number says.
GUESSES = frozenset(
    {
        *EXCUSES,
        *(Choice.OTHER_CALLS, Choice.PRIMES_TRANSPOSE, Choice.RAISED_INDICES, Choice.UNKNOWN_DELTA),
        *(Choice.PARTITION, Choice.SHIFTED, Choice.ENTRYWISE, Choice.ONE_FONT),
        *(Choice.DIFFERENTIALS, Choice.RESCALED_OBJECTIVE, Choice.LOG_OBJECTIVE, Choice.USUAL_FUNCTIONS),
        *(Choice.LIMITS_EXIST, Choice.ATTAINED, Choice.ADJACENT_RANGES, Choice.SIGNALS, Choice.KRONECKER),
        *(Choice.WEIGHTED_NORMS, Choice.CHAIN_RULE, Choice.DIFFERENCES, Choice.CASES),
        *(Choice.FIXED_COEFFICIENTS, Choice.DISTRIBUTION_FUNCTIONS, Choice.SCALING_NORMS, Choice.FROBENIUS),
        *(Choice.BINARY_LG, Choice.CONVERGENT, Choice.COMMUTATOR, Choice.SIGMA_IS_SPREAD, Choice.C_IS_BINOMIAL),
        *(Choice.HARMONICS, Choice.VANISHING),
        *(Choice.COLUMN_IS_BINOMIAL, Choice.EXPECTATIONS_AS_INTEGRALS, Choice.FINITE_SUMS, Choice.ROUNDED),
    }
) - {Choice.MIXED_NUMBERS_MULTIPLY}
