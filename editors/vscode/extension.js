// Starts `derive server`, which does all the work.
const { execFile } = require("node:child_process");
const { homedir } = require("node:os");
const { promisify } = require("node:util");
const { Hover, MarkdownString, commands, env, languages, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["latex", "tex", "markdown", "quarto", "restructuredtext"];
// The language of such a file depends on which other extensions are installed. With none, most are plain text.
const ENDINGS = "tex ltx latex rnw snw rtex md markdown mdown mkd myst mdx qmd rmd rmarkdown rst rest";

const inAnyCase = (ending) => ending.replace(/./g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const documentSelector = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  ...ENDINGS.split(" ").map((ending) => ({ pattern: `**/*.${inAnyCase(ending)}`, scheme: "file" })),
];

let client;
let started; // unset until a document needs the server

exports.activate = (context) => {
  const startFor = (document) => {
    if (languages.match(documentSelector, document)) started ??= start();
  };
  const restartFor = (change) => {
    if (change.affectsConfiguration("derive.path")) started = started?.then(stop).then(start);
  };
  context.subscriptions.push(workspace.onDidOpenTextDocument(startFor), workspace.onDidChangeConfiguration(restartFor));
  workspace.textDocuments.forEach(startFor);
};

exports.deactivate = stop;

async function start() {
  const command = (workspace.getConfiguration("derive").get("path") || "derive").replace(/^~(?=[/\\])/, homedir);
  const cwd = workspace.workspaceFolders?.find(({ uri }) => uri.scheme === "file")?.uri.fsPath;
  try {
    // The client's own message would name neither the cause nor the cure.
    await promisify(execFile)(command, ["--version"], { cwd, timeout: 60_000 });
  } catch (error) {
    explain(command, error);
    return;
  }
  const options = { documentSelector, middleware: { provideHover } };
  client = new LanguageClient("derive", "derive", { command, args: ["server"], options: { cwd } }, options);
  // A message may quote a formula, and VS Code would make a link of any [a](b) in it.
  client.onNotification("window/showMessage", ({ type, message }) => {
    const show = { 1: window.showErrorMessage, 2: window.showWarningMessage }[type] ?? window.showInformationMessage;
    show(message.replaceAll("](", "]\u200b("));
  });
  await client.start().catch(() => {}); // the client shows why
}

async function stop() {
  await client?.dispose().catch(() => {}); // it kills a server that is slow to end
}

async function explain(command, error) {
  const cause = error.code === "ENOENT" ? "was not found" : `did not run (${error.message.trim().split("\n").pop()})`;
  const cure = "Install derive as its README says, and set derive.path to the full path of the command.";
  if (await window.showErrorMessage(`"${command}" ${cause}. ${cure}`, "Set derive.path")) {
    // Over SSH or in WSL, the setting is only among the remote ones.
    commands.executeCommand(`workbench.action.open${env.remoteName ? "Remote" : ""}Settings`, { query: "derive.path" });
  }
}

// The client would turn the plain text into Markdown, where an address is a link and "&lt;" is "<". Code is left alone.
async function provideHover(document, position, token) {
  const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
  const hover = await client.sendRequest("textDocument/hover", place, token).catch(() => null);
  if (!hover) return null;
  // VS Code shows an underline's message just above, so that is not said again.
  const said = client.diagnostics?.get(document.uri)?.filter(({ range }) => range.contains(position)) ?? [];
  const isSaid = (line) => said.some(({ message }) => message.includes(line));
  const paragraphs = hover.contents.value.split("\n\n").filter((paragraph) => !paragraph.split("\n").every(isSaid));
  if (!paragraphs.length) return null;
  const code = paragraphs.join("\n\n").replace(/^/gm, "    "); // indented, since a formula could close a fence
  return new Hover(new MarkdownString(code), client.protocol2CodeConverter.asRange(hover.range));
}
