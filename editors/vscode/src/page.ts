import * as vscode from "vscode";

/**
 * Opens a view beside the editor, with the script and the style sheet that are called `name`.
 * Its HTML holds nothing from the user's file: that arrives by message, and can load and run
 * nothing. `listen` gives what lasts as long as the view, and runs before the page loads.
 */
export function openBeside(
  root: vscode.Uri,
  { name, title, body }: { name: string; title: string; body: string },
  listen: (webview: vscode.Webview) => vscode.Disposable[],
  closed: () => void,
): vscode.WebviewPanel {
  const assets = vscode.Uri.joinPath(root, "dist");
  const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  const options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  const panel = vscode.window.createWebviewPanel(`phiscope.${name}`, title, place, options);
  const listeners = vscode.Disposable.from(...listen(panel.webview));
  panel.onDidDispose(() => {
    listeners.dispose();
    closed();
  });
  panel.webview.html = page(panel.webview, assets, name, body);
  return panel;
}

/** A page without scripts that shows `text` as it is. */
export function noticePage(text: string): string {
  const escaped = text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
  const paragraphs = escaped.split("\n").map((line) => `<p>${line}</p>`);
  return `<!DOCTYPE html>
<html lang="en">
<head><meta http-equiv="Content-Security-Policy" content="default-src 'none'"></head>
<body>${paragraphs.join("")}</body>
</html>`;
}

function page(webview: vscode.Webview, assets: vscode.Uri, name: string, body: string): string {
  const asset = (extension: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, `${name}.${extension}`)).toString();
  const nonce = crypto.randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" href="${asset("css")}">
</head>
<body>
  ${body}
  <script nonce="${nonce}" src="${asset("js")}"></script>
</body>
</html>`;
}
