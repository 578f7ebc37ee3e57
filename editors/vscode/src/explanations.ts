// A diagnostic's code links to a Markdown file, which VS Code would open as source.

import * as vscode from "vscode";

/** Makes the link of `diagnostic` open its page rendered. */
export function withRenderedPage(diagnostic: vscode.Diagnostic): vscode.Diagnostic {
  const { code } = diagnostic;
  if (typeof code === "object" && code.target.scheme === "file") {
    const query = encodeURIComponent(JSON.stringify([code.target.fsPath]));
    const target = vscode.Uri.from({ scheme: "command", path: "phiscope.showPage", query });
    diagnostic.code = { value: code.value, target };
  }
  return diagnostic;
}

export async function showPage(path: string): Promise<void> {
  await vscode.commands.executeCommand("markdown.showPreviewToSide", vscode.Uri.file(path));
}
