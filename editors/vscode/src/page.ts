import * as vscode from "vscode";

/**
 * The HTML of a view whose script and style sheet are called `name`. It holds nothing from the
 * user's file: that arrives by message, and can load and run nothing.
 */
export function page(
  webview: vscode.Webview,
  assets: vscode.Uri,
  name: string,
  body: string,
): string {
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
