// Starts `stlc lsp`, which does all the work.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("stlc").get("path");
  const options = {
    documentSelector: [{ language: "stlc" }],
    // A script's errors depend on the scripts and the models that it uses.
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.{stlc,sm,prism,biopepa,xml}") },
  };

  client = new LanguageClient("stlc", "stlc", { command, args: ["lsp"] }, options);
  return client.start();
};

exports.deactivate = () => client?.stop();
