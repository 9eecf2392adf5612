const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient(
  "noticer",
  { command: "noticer", args: ["lsp"] },
  { documentSelector: [{ scheme: "file" }] },
);

exports.activate = () => client.start();
exports.deactivate = () => client.stop();
