import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from derive import check, check_file

FALSE = "(a + b)^2 = a^2 + 3ab + b^2"


def test_one_relation_has_its_facts_at_hand():
    result = check(FALSE)
    assert result.verdict == "suspect"
    assert result.fix.text == "(a + b)^2 = a^2 + 2ab + b^2"
    assert set(result.counterexample) == {"a", "b"} and "0" not in result.counterexample.values()
    assert result.alarms == list(result) == [result[0]]
    assert "suspect" in repr(result)
    assert "<math" in result._repr_html_()


def test_a_chain_is_as_good_as_its_worst_link():
    result = check("1 + 1 = 2 = 3", strict=True)
    assert [relation.verdict for relation in result] == ["proved", "refuted"]
    assert result.verdict == "refuted"
    with pytest.raises(TypeError):
        bool(result)


def test_directives_are_given_as_strings():
    real = r"let x \in \mathbb{R}"
    assert check("|x| = x", given=real, strict=True).verdict == "refuted"
    assert check("|x| = x", given=[real, "assume x > 0"], strict=True).verdict in ("proved", "tested")


def test_a_formula_with_no_relation_is_unchecked():
    assert (check("x + 1").verdict, len(check(""))) == ("unchecked", 0)


def test_wrong_arguments_raise(write):
    with pytest.raises(ValueError, match="asume"):
        check("x = x", given=["asume x > 0"])
    with pytest.raises(ValueError, match="raw string"):
        check("\frac{1}{2} = 0.5")
    with pytest.raises(TypeError):
        check(3)
    with pytest.raises(FileNotFoundError):
        check_file("gone.md")
    with pytest.raises(ValueError, match="a.ipynb"):
        check_file(write("a.ipynb", "{"))


def test_a_file_gives_the_facts_of_the_command(write, checked):
    check("1 = 1")  # so that the workers were started in another folder, or at least before the file was there
    write("derive.toml", "preamble = 'macros.tex'")
    write("macros.tex", r"\newcommand{\two}{2}")
    path = write("a.md", f"$$1 + 1 = \\two$$\n\n$${FALSE}$$")
    result = check_file(path)
    assert [(r.line, r.verdict) for r in result] == [(1, "proved"), (3, "suspect")]
    assert [r.counterexample for r in result] == [r["counterexample"] for r in checked(path)["a.md"]["relations"]]
    assert result.files[0].path == "a.md"


def test_a_package_that_appears_between_two_calls_is_read(write):
    path = write("a.tex", r"\documentclass{article}\usepackage{mine}\begin{document}$\two + 2 = 4$\end{document}")
    assert check_file(path).verdict == "unchecked"
    write("mine.sty", r"\newcommand{\two}{2}")
    assert check_file(path).verdict == "proved"


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda n: check(f"2 + 2 = {n}", strict=True).verdict, range(8)))
    assert results == ["refuted"] * 4 + ["proved"] + ["refuted"] * 3


def test_a_script_needs_no_main_guard(write):
    script = write("script.py", "import derive\nprint('once')\nprint(derive.check('1 + 2 = 3').verdict)")
    run = subprocess.run([sys.executable, "-W", "error", script], capture_output=True, text=True, timeout=100)
    assert (run.stdout, run.stderr) == ("once\nproved\n", "")


def test_importing_the_package_loads_nothing_heavy():
    script = "import sys, derive; print([name for name in sys.modules if name.startswith(('derive.', 'sympy'))])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['derive.version']\n"


def test_no_worker_stays_in_the_callers_folder(write):
    write("a.md", "$1 + 1 = 2$")
    script = """
import derive, os, psutil
assert derive.check_file("a.md").verdict == "proved"
workers = psutil.Process().children()
assert workers and not any(os.path.samefile(worker.cwd(), ".") for worker in workers)
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=100)
