"""How a table becomes a result, and what is said of a faulty one."""

import tomllib

import pytest

from derive.results import EntryError, Standing, library, results_in, search

COURSE = r"""
[models.spring]
called = ["Harmonic oscillator"]
given = ['let k, x \in \mathbb{R}_{>0}']
roles.k = ["stiffness"]

[results.spring-energy]
called = "stored energy"
model = "spring"
statement = '\int_{s=0}^x k s \, ds = \frac{1}{2} k x^2'
written = 'U'
variants = [
    '= \frac{(k x)^2}{2 k}',
    { statement = 'k x \le k x + 1', standing = "tested" },
    { statement = 'y \approx 1', given = ['reset', 'let y \in \mathbb{R}'], only = "roughly" },
]
"""


def loaded(text):
    return results_in(tomllib.loads(text), "Mechanics")


def test_an_entry_inherits_from_its_model_and_a_variant_from_its_entry():
    (result,) = loaded(COURSE)
    main, same, other, apart = result.statements
    assert (result.title, result.called) == ("Spring energy", ("stored energy", "harmonic oscillator"))
    assert (main.quantity, main.sign, main.value) == (r"\int_{s=0}^x k s \, ds", "=", r"\frac{1}{2} k x^2")
    assert (same.quantity, same.given, same.written) == (main.quantity, main.given, ("U",))
    assert (other.quantity, other.sign, other.written, other.standing) == ("k x", r"\le", (), Standing.TESTED)
    assert (main.only, apart.only) == ((), ("roughly",))
    assert other.roles == (("k", ("stiffness",)),)
    assert (apart.given, apart.roles, apart.standing) == ((r"let y \in \mathbb{R}",), (), Standing.CONVENTION)


@pytest.mark.parametrize(
    ("statement", "quantity"),
    [
        (r"\arg\min_x x^2 \text{ subject to } x = 1 = 1", r"\arg\min_x x^2 \text{ subject to } x = 1"),
        (r"P(X \le 1) = \sum_{k=0}^1 p_k", r"P(X \le 1)"),
        (r"y = \begin{cases} 1 & x \ge 0 \\ 0 & x < 0 \end{cases}", "y"),
        (r"y = \left( x \right)", "y"),
    ],
)
def test_a_statement_is_split_at_its_last_outer_sign(statement, quantity):
    assert loaded(f"results.a.statement = '{statement}'")[0].statement.quantity == quantity


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("results = 'a.toml'", "results must be a table"),
        ("results.a = 'x = x'", "results.a must be a table"),
        ("results.My_Rule.statement = 'x = x'", "lower-case words with hyphens"),
        ("results.a.title = 'A'", "results.a: it needs a statement"),
        ("results.a.statement = '= x'", "it needs a statement"),
        ("results.a.statement = 3", "statement must be a string"),
        ("results.a.statment = 'x = x'", "unknown field 'statment'"),
        (r'results.a.statement = "\beta = 1"', "'single quotes'"),
        ("results.a = { statement = 'x = x', given = [1] }", "given must be a string or a list of strings"),
        ("results.a = { statement = 'x = x', model = 'b' }", r"there is no \[models.b\]"),
        (
            "results.a = { statement = 'x = x', standing = 'true' }",
            "standing is one of proved, tested, quoted, convention",
        ),
        ("results.a = { statement = 'x = x', strict = 'no' }", "strict is true or false"),
        ("results.a = { statement = 'x = x', variants = '= x' }", "variants must be a list"),
        ("results.a = { statement = 'x = x', variants = ['= x', 'x'] }", "results.a, variant 2: it needs"),
        ("results.a = { statement = '= x', question = 'bias/none' }", "no question bias/none"),
    ],
)
def test_a_faulty_entry_is_named(text, message):
    with pytest.raises(EntryError, match=message):
        loaded(text)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Kalman gain", "kalman-gain"),
        ("variance of the Poisson", "poisson-variance"),
        ("Cramér–Rao", "cramer-rao"),
        ("batch normalization", "batch-normalisation"),
        ("tikhonov estim", "ridge-regression"),
    ],
)
def test_search(query, first):
    assert search(query, library().values())[0].name == first


def test_a_search_for_nothing_finds_nothing():
    assert search("zebra", library().values()) == search("?", library().values()) == []
