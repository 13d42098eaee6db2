// Starts `derive server`, which does all the work.
const { languages, workspace } = require("vscode");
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
  context.subscriptions.push(workspace.onDidOpenTextDocument(startFor));
  workspace.textDocuments.forEach(startFor);
};

exports.deactivate = () => client?.stop();

function start() {
  const server = { command: workspace.getConfiguration("derive").get("path"), args: ["server"] };
  client = new LanguageClient("derive", "derive", server, { documentSelector });
  return client.start();
}
