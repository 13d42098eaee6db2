"""The manual's lines for Neovim, in Neovim."""

import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"
SESSION = """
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


@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_a_slip_in_an_unsaved_buffer_is_mended_and_a_question_worked_out(tmp_path):
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[1])
    (tmp_path / "session.lua").write_text(SESSION, "utf-8")
    (tmp_path / "notes.tex").write_text("Nothing yet.\n")
    environment = os.environ | {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "CONFIG", "DATA", "STATE")}
    environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "-c", "luafile session.lua", "-c", "qa!"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8", timeout=150)
    expected = ["(a+b)^2 = a^2 + 3ab + b^2", "😀 So $(a+b)^2 = a^2 + 2ab + b^2$.", r"$\int_0^1 2x dx = 1$"]
    assert done.stdout.splitlines() == expected, done.stderr
    assert (tmp_path / "notes.tex").read_text() == "Nothing yet.\n"
