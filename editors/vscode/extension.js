// Starts `derive server`, which does all the work.
const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const LANGUAGES = ["latex", "tex", "markdown", "quarto", "restructuredtext"];
const SCHEMES = ["file", "untitled"];

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("derive").get("path"), args: ["server"] };
  const documentSelector = LANGUAGES.flatMap((language) => SCHEMES.map((scheme) => ({ language, scheme })));
  client = new LanguageClient("derive", "derive", server, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
