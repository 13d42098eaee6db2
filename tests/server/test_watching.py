"""`derive check --watch`."""

import subprocess
import sys
import threading
from contextlib import suppress
from itertools import takewhile

import pytest


def test_each_save_brings_a_new_report(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.tex").write_text("\\input{parts/one}\n")
    (tmp_path / "parts/one.tex").write_text("$1 + 1 = 2$\n")
    command = [sys.executable, "-m", "derive", "check", "--watch", "--no-cache", "main.tex"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as watch:
        backstop = threading.Timer(90, watch.terminate)
        backstop.start()

        def report_after(name, text):
            if name:
                (tmp_path / "draft").write_text(text, encoding="utf-8")
                while (tmp_path / "draft").exists() and watch.poll() is None:
                    with suppress(PermissionError):  # Windows replaces no file that is being read
                        (tmp_path / "draft").replace(tmp_path / name)
            return "".join(takewhile(lambda line: "Watching" not in line, watch.stdout))

        try:
            assert "1 proved" in report_after(None, None)
            assert "one.tex:1:2: refuted" in report_after("parts/one.tex", "$1 + 1 = 3$\n")
            assert "unknown setting" in report_after("derive.toml", "colour = 1")
            assert "refuted" in report_after("derive.toml", "")
        finally:
            backstop.cancel()
            watch.terminate()


@pytest.mark.parametrize("other", ["--fix", "-", "--format=json"])
def test_it_only_prints_reports_on_files(other, tmp_path):
    command = [sys.executable, "-m", "derive", "check", "--watch", "a.md", other]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "--watch" in done.stderr
