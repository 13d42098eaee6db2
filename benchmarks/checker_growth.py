"""How the time of a check grows with a document that has ten times the directives or definitions.

Run: python benchmarks/checker_growth.py [COUNT]. A ratio near 10 means that the time is linear. It is CPU time, each
in a fresh process with an empty cache and without the imports.
"""

import gc
import subprocess
import sys
import time
from collections import Counter

from derive.documents import read_text
from derive.engine.answering import answer
from derive.engine.planning import plan
from derive.engine.worker import COLLECTOR_THRESHOLDS, RECURSION_LIMIT

# A first line, a piece that is repeated for k = 1, 2, ..., and a last line, in which k is the count.
TEXTS = {
    "assumptions": ("", "% derive: assume x_{<k>} > 0\n", r"$\sqrt{x_{1}^2} = x_{1}$"),
    "chained directives": ("% derive: let a_{0} = t\n", "% derive: let a_{<k>} = a_{<j>} + 1\n", "$a_{<k>} = t + <k>$"),
    "chained definitions": ("$a_{0} = t$. ", "Let $a_{<k>} = a_{<j>} + 1$.\n", "So $a_{<k>} - a_{<j>} = 1$."),
    "a relation after each assumption": ("", "% derive: assume x_{<k>} > 0\n$\\sqrt{x_{<k>}^2} = x_{<k>}$\n", ""),
}


def numbered(text: str, k: int) -> str:
    return text.replace("<k>", str(k)).replace("<j>", str(k - 1))


def measure(name: str, count: int) -> None:
    first, piece, last = TEXTS[name]
    text = first + "".join(numbered(piece, k) for k in range(1, count + 1)) + numbered(last, count)
    sys.setrecursionlimit(RECURSION_LIMIT)
    gc.set_threshold(*COLLECTOR_THRESHOLDS)
    start = time.process_time()
    questions = plan(read_text(text, "notes.tex")).questions
    verdicts = Counter(answer(question.link).verdict for question in questions)
    print(time.process_time() - start, dict(verdicts))


def main(count: int) -> None:
    for name in TEXTS:
        calls = ([sys.executable, __file__, str(size), name] for size in (count, 10 * count))
        (short, _), (long, verdicts) = (subprocess.check_output(call, text=True).split(" ", 1) for call in calls)
        ratio = float(long) / float(short)
        print(f"{name:34}{float(short):6.2f} s {float(long):7.2f} s (x{ratio:3.0f})  {verdicts.strip()}", flush=True)


if __name__ == "__main__":
    if sys.argv[2:]:
        measure(sys.argv[2], int(sys.argv[1]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 30)
