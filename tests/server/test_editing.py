"""The server as an editor sees it."""

import asyncio
import json
import subprocess
import sys

import psutil
import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

pytestmark = pytest.mark.asyncio

RIGHT = "(a+b)^2 = a^2 + 2ab + b^2"
WRONG = "(a+b)^2 = a^2 + 3ab + b^2"


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[sys.executable, "-m", "derive", "server"]))
async def client(lsp_client: LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(capabilities=types.ClientCapabilities()))
    yield
    await lsp_client.shutdown_session()


class Tab:
    def __init__(self, client, path, text):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.id = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "", 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def type(self, text):
        self.text, self.version = text, self.version + 1
        self.client.diagnostics.pop(self.uri, None)
        document = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def underlined(self, count=None):
        """The first diagnostics since the last edit, or the first that are so many."""
        async with asyncio.timeout(60):
            while (found := self.client.diagnostics.get(self.uri)) is None or count not in (None, len(found)):
                await asyncio.sleep(0.01)
        return list(found)

    async def actions(self, where):
        params = types.CodeActionParams(self.id, where, types.CodeActionContext([]))
        return {action.title.split()[0]: action for action in await self.client.text_document_code_action_async(params)}

    async def hover(self, line, character):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id, types.Position(line, character)))
        return found and found.contents.value

    def after(self, action):
        lines = [line.encode("utf-16-le") for line in self.text.split("\n")]
        for edit in reversed(action.edit.changes[self.uri]):
            start, end = edit.range.start, edit.range.end
            head, tail = lines[start.line][: 2 * start.character], lines[end.line][2 * end.character :]
            lines[start.line : end.line + 1] = [head + edit.new_text.encode("utf-16-le") + tail]
        return "\n".join(line.decode("utf-16-le") for line in lines)


async def test_a_slip_is_underlined_and_mended_in_each_language(client, tmp_path):
    for name, opener, closer in (
        ("a.tex", "$", "$"),
        ("b.md", "$", "$"),
        ("c.qmd", "$", "$"),
        ("d.rst", ":math:`", "`"),
    ):
        page = f"Squares\r\n\r\n😀😀 So {opener}%s{closer}.\r\n"
        tab = Tab(client, tmp_path / name, page % WRONG)
        (alarm,) = await tab.underlined(1)
        start = 8 + len(opener)  # each face is two units of UTF-16
        assert alarm.range == types.Range(types.Position(2, start), types.Position(2, start + len(WRONG)))
        assert "at a=" in alarm.message and RIGHT in alarm.message
        actions = await tab.actions(alarm.range)
        assert tab.after(actions["Fix:"]) == page % RIGHT
        tab.type(tab.after(actions["Skip"]))
        assert WRONG in tab.text
        await tab.underlined(0)
    assert not list(tmp_path.iterdir())


async def test_an_unsaved_include_gives_its_macros_and_takes_the_roots_definitions(client, tmp_path):
    (tmp_path / "part.tex").write_text("")
    root = "\\documentclass{article}\\begin{document}\n%% derive: let c = %d\n\\input{part}\n$\\two + 1 = 3$\n"
    main = Tab(client, tmp_path / "main.tex", root % 3)
    part = Tab(client, tmp_path / "part.tex", "\\newcommand{\\two}{5}\n$c + c = 6$\n")
    await main.underlined(1)
    await part.underlined(0)
    main.type(root % 4)
    await part.underlined(1)
    part.type(part.text.replace("5", "2"))
    await main.underlined(0)


async def test_a_half_typed_formula_raises_no_alarm_until_a_pause(client, tmp_path):
    tab = Tab(client, tmp_path / "a.md", "So $$.\n")
    await tab.underlined()
    for length in range(1, len(WRONG) + 1):
        tab.type(f"So ${WRONG[:length]}$.\n")
        assert await tab.underlined() == [], tab.text
    await tab.underlined(1)


async def test_the_edited_relation_is_answered_first_and_a_burst_ends_on_the_last_text(client, tmp_path):
    page = "".join(f"${n} + {n} = {2 * n + 1}$\n\n" for n in range(1, 30)) + "So $%s$.\n"
    tab = Tab(client, tmp_path / "a.md", page % RIGHT)
    for factor in range(4, 40):
        tab.type(page % RIGHT.replace("2ab", f"{factor}ab"))
    tab.type(page % WRONG.replace("3ab", "7ab"))
    assert 58 in [alarm.range.start.line for alarm in await tab.underlined()]
    assert "7ab" not in (await tab.underlined(30))[-1].message


async def test_hover_tells_of_the_relation_and_the_name(client, tmp_path):
    tab = Tab(client, tmp_path / "a.tex", "% derive: let x \\in (0, 1)\nSo $\\sqrt{x^2} = x$, and $1 + 1 = 3$.\n")
    await tab.underlined(1)
    on_name, on_sign = await tab.hover(1, 10), await tab.hover(1, 15)
    assert on_name.startswith("proved") and "directive, line 1" in on_name
    assert on_sign.startswith("proved") and "directive, line 1" not in on_sign
    assert await tab.hover(1, 0) is None


async def test_hover_gives_the_steps_that_explain_does(client, tmp_path):
    relation = r"\frac{d}{dx} (x \sin x) = \sin x + x \cos x"
    tab = Tab(client, tmp_path / "a.tex", f"${relation}$, and $1 + 1 = 3$.\n")
    command = [sys.executable, "-m", "derive", "check", "--explain", "--no-cache", "--format=json", "-e", relation]
    steps = json.loads(subprocess.check_output(command))["files"][0]["relations"][0]["steps"]
    await tab.underlined(1)
    async with asyncio.timeout(60):  # the first may come before the worker has loaded
        while steps[0]["rule"] not in (said := await tab.hover(0, 3)):
            pass
    assert len(steps) > 1 and all(step["latex"] in said for step in steps)


async def test_hover_on_a_name_lists_what_is_assumed_of_it(client, tmp_path):
    tab = Tab(client, tmp_path / "a.tex", "% derive: assume a < b\n$|a - b| + c = b - a + c$, and $1 + 1 = 3$.\n")
    await tab.underlined(1)
    on_a, on_b, on_c = [await tab.hover(1, character) for character in (2, 6, 11)]
    assert "directive, line 1" in on_a and "directive, line 1" in on_b and "directive, line 1" not in on_c


async def test_the_hinted_directive_makes_a_proof(client, tmp_path):
    tab = Tab(client, tmp_path / "a.tex", "$\\sqrt{x^2} = x$\n\n$1 + 1 = 3$\n")
    await tab.underlined(1)
    actions = await tab.actions(types.Range(types.Position(0, 3), types.Position(0, 3)))
    tab.type(tab.after(actions["Add"]))
    await tab.underlined(1)
    while not (said := await tab.hover(1, 3)):
        await asyncio.sleep(0.05)
    assert said.startswith("proved")


async def test_the_settings_are_read_and_a_fault_in_them_is_shown(client, tmp_path):
    (tmp_path / "derive.toml").write_text("colour = 1")
    tab = Tab(client, tmp_path / "a.md", "$c + c = 7$ and so on")
    assert "unknown setting" in (await tab.underlined(1))[0].message
    (tmp_path / "derive.toml").write_text("directives = ['let c = 3']")
    tab.type(tab.text + ".")
    assert (await tab.underlined(1))[0].code in ("refuted", "suspect")


async def test_it_outlives_a_dead_worker_and_a_huge_paste(client, tmp_path):
    tab = Tab(client, tmp_path / "a.md", f"${RIGHT}$")
    await tab.underlined(0)
    (worker,) = psutil.Process(client._server.pid).children()
    worker.kill()
    tab.type(f"${WRONG}$")
    assert RIGHT in (await tab.underlined(1))[0].message
    tab.type("$" + "{" * 20_000 + "x = 1$\n\n" + "$x = x$ " * 200_000)
    await asyncio.sleep(0.5)
    tab.type(f"${WRONG}$ again")
    assert RIGHT in (await tab.underlined(1))[0].message


@pytest.mark.parametrize("name", ["a.tex", "a.md"])
async def test_a_question_is_worked_out_in_place(client, tmp_path, name):
    asked, said = asyncio.Queue(), client.messages

    @client.feature(types.WORKSPACE_APPLY_EDIT)
    def applied(params):
        asked.put_nowait(params)
        return types.ApplyWorkspaceEditResult(True)

    tab = Tab(client, tmp_path / name, "Find $\\int_0^1 3 x^2 dx = ?$ now.\n\nAnd $\\oint \\star = ?$\n")
    await tab.underlined()
    for line, mark in ((2, tab.text.rindex("?")), (0, tab.text.index("?"))):
        # This client loses the command of an action, so the test in Neovim follows that.
        assert "Work" in await tab.actions(types.Range(types.Position(line, 8), types.Position(line, 8)))
        await client.workspace_execute_command_async(types.ExecuteCommandParams("derive.workOut", [tab.uri, 1, mark]))
        async with asyncio.timeout(60):
            while not said:
                await asyncio.sleep(0.01)
    assert [message.message.partition(":")[0] for message in said] == ["Not worked out"]
    text = tab.after(await asyncio.wait_for(asked.get(), 60))
    assert text.startswith("Find $\\int_0^1 3 x^2 dx = 1$ now.\n") and text.endswith("\n\nAnd $\\oint \\star = ?$\n")
    assert "derive: check" in text and "derive report" not in text
