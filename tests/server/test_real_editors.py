"""The manual's lines for each editor, in that editor."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from derive.documents.files import SUFFIXES

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"
NEOVIM = """
local function alarms() return vim.diagnostic.get(0) end
vim.cmd("edit notes.tex")
vim.api.nvim_buf_set_lines(0, 0, -1, false, { "😀 So $(a+b)^2 = a^2 + 3ab + b^2$." })
assert(vim.wait(60000, function() return #alarms() == 1 end))
local alarm = alarms()[1]
io.stdout:write(vim.fn.getline(1):sub(alarm.col + 1, alarm.end_col), "\\n")
vim.api.nvim_win_set_cursor(0, { 1, alarm.col })
vim.ui.select = function(items, _, choose) choose(items[1], 1) end
vim.lsp.buf.code_action()
assert(vim.wait(60000, function() return #alarms() == 0 end))
io.stdout:write(vim.fn.getline(1), "\\n")

vim.api.nvim_buf_set_lines(0, 0, -1, false, { [[$\\int_0^1 2x dx = ?$]], "", "$1 + 1 = 3$" })
vim.api.nvim_win_set_cursor(0, { 1, 3 })
assert(vim.wait(60000, function() return #alarms() == 1 end))
vim.lsp.buf.code_action()
assert(vim.wait(60000, function() return not vim.fn.getline(1):find("?", 1, true) end))
io.stdout:write(vim.fn.getline(1), "\\n")
"""
EMACS = r"""
(require 'eglot)
(defun await (done)
  (with-timeout (60 (error "Timed out"))
    (while (not (funcall done))
      (accept-process-output nil 0.05))))
(defun type-and-send (edit)
  (funcall edit)
  (eglot--signal-textDocument/didChange) ; which otherwise waits for idle time, and a batch has none
  (flymake-start))
(find-file "notes.tex")
(latex-mode)
(apply #'eglot (eglot--guess-contact))
(type-and-send (lambda () (erase-buffer) (insert "😀 So $(a+b)^2 = a^2 + 3ab + b^2$.")))
(await #'flymake-diagnostics)
(let* ((alarm (car (flymake-diagnostics))) (start (flymake-diagnostic-beg alarm)) (end (flymake-diagnostic-end alarm)))
  (princ (concat (buffer-substring start end) "\n"))
  (setq completing-read-function (lambda (_ items &rest _) (car (all-completions "" items))))
  (setq last-nonmenu-event ?a) ; as if from the keyboard, or a menu would pop up
  (goto-char start)
  (type-and-send (lambda () (call-interactively #'eglot-code-actions))))
(await (lambda () (not (flymake-diagnostics))))
(princ (concat (buffer-string) "\n"))
"""
MENDED = ["(a+b)^2 = a^2 + 3ab + b^2", "😀 So $(a+b)^2 = a^2 + 2ab + b^2$."]


def lines_for(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1]


def printed_by(command, folder):
    """The editor opens `notes.tex`, and never saves it."""
    (folder / "notes.tex").write_text("Nothing yet.\n")
    environment = os.environ | {f"XDG_{kind}_HOME": str(folder) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    environment |= {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=150)
    print(done.stderr)  # shown if the test fails
    assert (folder / "notes.tex").read_text(encoding="utf-8") == "Nothing yet.\n"
    return done.stdout.splitlines()


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_in_neovim_a_slip_is_mended_and_a_question_worked_out(tmp_path):
    (tmp_path / "init.lua").write_text(lines_for("lua"), encoding="utf-8")
    (tmp_path / "session.lua").write_text(NEOVIM, "utf-8")
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua", "-c", "qa!"]
    assert printed_by(command, tmp_path) == [*MENDED, r"$\int_0^1 2x dx = 1$"]


@pytest.mark.skipif(not shutil.which("emacs"), reason="needs Emacs, with Eglot")
def test_in_emacs_a_slip_is_mended(tmp_path):
    (tmp_path / "session.el").write_text(lines_for("elisp") + EMACS, "utf-8")
    assert printed_by(["emacs", "--batch", "-f", "package-initialize", "-l", "session.el"], tmp_path) == MENDED


def test_the_extension_for_vs_code_knows_each_ending_but_that_of_notebooks():
    script = (MANUAL.parents[1] / "editors" / "vscode" / "extension.js").read_text("utf-8")
    endings = re.search('ENDINGS = "(.*)"', script)[1].split()
    assert {f".{ending}" for ending in endings} == SUFFIXES - {".ipynb"}
