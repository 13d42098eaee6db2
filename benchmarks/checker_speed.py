"""Time and memory of `derive check` on generated notes, beside `python -c "import sympy"` in the same run.

Run: python benchmarks/checker_speed.py. It needs psutil, which the `test` extra brings.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

# Six relations, one of them mistyped. The numbers differ between sections, so no two share an answer.
SECTION = r"""
## Section {k}

Expanding the square,
$$(s + {k}t)^2 = s^2 + {twice}st + {square}t^2.$$

Let $A$ and $B$ be $n \times n$ matrices. Then
$$\operatorname{{tr}}({k}AB) = {k}\operatorname{{tr}}(BA).$$

For any sample,
$$\sum_{{i=1}}^N (x_i - {k}) = \sum_{{i=1}}^N x_i - {k}N.$$

Differentiating and integrating,
$$\frac{{d}}{{dx}} e^{{{k}x}} = {k} e^{{{k}x}}, \qquad \int_0^1 u^{{{k}}} \, du = \frac{{1}}{{{next}}}.$$

A slip of the pen:
$$(y - {k})^2 = y^2 + {twice}y + {square}.$$
"""


def notes(first: int, sections: int) -> str:
    numbers = range(first + 2, first + 2 + sections)
    return "".join(SECTION.format(k=k, twice=2 * k, square=k * k, next=k + 1) for k in numbers)


def megabytes(process: psutil.Process) -> float:
    """Of the process and its workers, with a page that they share counted once where the system can tell."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children()):
            memory = member.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def measure(arguments: list[str], cache: Path, watch: bool = False) -> tuple[float, float]:
    """Seconds, and with `watch` the peak in megabytes."""
    start, peak = time.perf_counter(), 0.0
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, env=environment)
    while watch and process.poll() is None:
        peak = max(peak, megabytes(process))
        time.sleep(0.05)
    if process.wait() not in (0, 1):
        sys.exit(f"{' '.join(arguments)} failed")
    return time.perf_counter() - start, peak


def main(folder: Path) -> None:
    unit = min(measure(["-c", "import sympy"], folder)[0] for _ in range(5))
    print(f"one unit, the import of SymPy: {unit:.2f} s on {os.cpu_count()} cores")
    print(f"{'':28}{'cold':>16}{'after one edit':>20}{'peak':>10}")
    for name, files, sections in [("60 relations", 1, 10), ("600 relations", 1, 100), ("40 files, 2400", 40, 10)]:
        course, cache = folder / name, folder / f"{name} cache"
        course.mkdir()
        for index in range(files):
            (course / f"{index}.md").write_text(notes(index * sections, sections), encoding="utf-8")
        call = ["-m", "derive", "check", str(course)]
        cold, peak = measure(call, cache, watch=True)
        (course / "0.md").write_text("$$(p - q)(p + q) = p^2 - q^2$$\n" + notes(0, sections), encoding="utf-8")
        again, _ = measure(call, cache)
        print(f"{name:28}{cold / unit:10.1f} units{again / unit:14.1f} units{peak:7.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
