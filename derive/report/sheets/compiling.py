"""A sheet to PDF, by pdflatex."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

SECONDS = 300
INSTALL = (
    "install TeX Live, MacTeX or MiKTeX; on Debian or Ubuntu: "
    "apt install --no-install-recommends texlive-latex-base texlive-latex-recommended texlive-pictures"
)


class TexError(Exception):
    """TeX is missing, or it made no PDF."""


class Compiled(NamedTuple):
    pdf: bytes
    log: str


def find_pdflatex() -> str:
    if not (program := shutil.which("pdflatex")):
        raise TexError(f"--pdf needs pdflatex, which was not found: {INSTALL}")
    return os.path.abspath(program)


def compile_sheet(latex: str | bytes, inputs: Path | None = None) -> Compiled:
    """TeX runs in an empty folder, with no shell escape. It also looks in `inputs` for what the sheet includes."""
    command = [find_pdflatex(), "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "sheet.tex"]
    environment = os.environ | {"openin_any": "p", "openout_any": "p", "max_print_line": "1000"}
    if inputs:
        environment["TEXINPUTS"] = os.pathsep.join((".", str(inputs.resolve()), environment.get("TEXINPUTS", "")))
    with tempfile.TemporaryDirectory(prefix="derive-") as folder:
        Path(folder, "sheet.tex").write_bytes(latex.encode() if isinstance(latex, str) else latex)
        try:
            run = subprocess.run(
                command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            raise TexError(f"pdflatex took more than {SECONDS} seconds") from None
        if run.returncode:
            raise TexError(_cause((run.stdout + run.stderr).decode(errors="replace")))
        log = Path(folder, "sheet.log").read_text(encoding="utf-8", errors="replace")
        return Compiled(Path(folder, "sheet.pdf").read_bytes(), log)


def _cause(output: str) -> str:
    if missing := re.search(r"File `(.+?)' not found", output):
        return f"TeX lacks {missing[1]}: {INSTALL}"
    error, line = re.search(r"^! ?(.*)", output, re.MULTILINE), re.search(r"^l\.(\d+)", output, re.MULTILINE)
    return f"pdflatex stopped{f' at line {line[1]}' if line else ''}: {error[1] if error else output.strip()[-200:]}"
