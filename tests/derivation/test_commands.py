import pytest

from derive.cli import main
from derive.lectures import TOPICS


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *arguments: None)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        return stop.value.code, *capsys.readouterr()

    return run


def test_work_out(run):
    status, out, _ = run("work-out", r"-\int_0^\infty e^{-ax} dx", "--given", "assume a > 0")
    assert status == 0
    assert out.rstrip().endswith(r"= -\frac{1}{a}")


def test_maximum_likelihood(run):
    model = ["a e^{-a x}", "--data", "x", "--parameter", "a", "--given", "assume a > 0"]
    status, out, _ = run("maximum-likelihood", *model, "--format", "latex")
    assert status == 0
    assert r"\boxed{\hat{a} = \frac{N}{\sum_{n=1}^{N} x^{(n)}}}" in out


def test_no_closed_form_shows_the_steps_so_far(run):
    model = [r"\mathrm{Gamma}(x; a, 1)", "--data", "x", "--parameter", "a", "--given", "assume a > 0"]
    status, out, err = run("maximum-likelihood", *model)
    assert status == 1
    assert "differentiate term by term" in out
    assert "no closed form" in err


def test_show(run):
    assert [line.split()[0] for line in run("show")[1].splitlines()] == list(TOPICS)
    status, out, _ = run("show", "determinants")
    assert status == 0
    assert "a d - b c" in out
    assert "Crowley" in out


@pytest.mark.parametrize("arguments", [("show", "zebra"), ("work-out", "x +"), ("maximum-likelihood", "x")])
def test_a_wrong_call_gets_one_line(run, arguments):
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
