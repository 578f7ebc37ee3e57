// The control-flow graph beside the editor. It follows the cursor, and a click moves the cursor.

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";

import { type Client, isServed } from "../client";
import * as protocol from "../protocol";
import { messageOf } from "../text";
import { Layout } from "./layout";
import type { FromPage, ToPage } from "./messages";

/** Typing and held arrow keys ask for a graph once they pause for this many milliseconds. */
const pause = 80;

export class GraphPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private editor?: vscode.TextEditor;
  /** The graph that is shown, or is being laid out. */
  private shown?: { graph: protocol.Graph; document: vscode.TextDocument };
  private timer?: NodeJS.Timeout;
  private request?: vscode.CancellationTokenSource;
  private readonly layout: Layout;

  constructor(
    private readonly client: Client,
    private readonly root: vscode.Uri,
  ) {
    this.layout = new Layout(vscode.Uri.joinPath(root, "dist/worker.js").fsPath);
  }

  async show(): Promise<void> {
    this.follow(vscode.window.activeTextEditor);
    if (this.panel) {
      this.panel.reveal(undefined, true);
      await this.refresh();
      return;
    }
    const assets = vscode.Uri.joinPath(this.root, "dist");
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
    this.panel = vscode.window.createWebviewPanel("phiscope.graph", "CFG", place, options);
    const { webview } = this.panel;
    const listeners = vscode.Disposable.from(
      webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.follow(editor);
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        this.follow(textEditor);
      }),
      // Every edit is followed by diagnostics, and they may bring a path.
      vscode.languages.onDidChangeDiagnostics(() => {
        this.follow(this.editor);
      }),
      vscode.workspace.onDidChangeTextDocument(() => {
        this.follow(this.editor);
      }),
    );
    this.panel.onDidDispose(() => {
      listeners.dispose();
      this.request?.cancel();
      this.layout.stop();
      this.panel = undefined;
    });
    webview.html = page(webview, assets);
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private follow(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isServed(editor.document)) return;
    this.editor = editor;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), pause);
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === "ready") {
      // The page starts empty each time that it comes into view.
      this.shown = undefined;
      await this.refresh();
      return;
    }
    const block = this.shown?.graph.blocks.find(({ id }) => id === message.block);
    if (!this.shown || !block) return;
    const start = this.client.protocol2CodeConverter.asPosition(block.range.start);
    const selection = new vscode.Range(start, start);
    await vscode.window.showTextDocument(this.shown.document, {
      selection,
      viewColumn: this.editor?.viewColumn,
    });
  }

  private async refresh(): Promise<void> {
    if (!this.panel?.visible || !this.editor || this.editor.document.isClosed) return;
    const { document, selection } = this.editor;
    this.request?.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    try {
      const params = this.client.code2ProtocolConverter.asTextDocumentPositionParams(
        document,
        selection.active,
      );
      const path = this.pathAt(document, selection.active);
      const graph = await this.client.sendRequest(protocol.graph, { ...params, path }, token);
      if (token.isCancellationRequested) return;
      if (graph) await this.draw(graph, document);
      // Between functions, the last graph stays.
      else if (!this.shown) this.post({ kind: "notice", text: "Put the cursor in a function." });
      this.markCursor();
    } catch (error) {
      if (!token.isCancellationRequested)
        this.post({ kind: "notice", text: `No graph: ${messageOf(error)}` });
    }
  }

  private async draw(graph: protocol.Graph, document: vscode.TextDocument): Promise<void> {
    const previous = this.shown?.graph;
    this.shown = { graph, document };
    if (!this.panel || previous?.dot === graph.dot) return;
    this.panel.title = `CFG of @${graph.function}`;
    if (previous?.function !== graph.function) {
      this.post({ kind: "notice", text: `Laying out ${graph.blocks.length} blocks…` });
    }
    const svg = await this.layout.render(graph.dot);
    if (svg !== undefined) this.post({ kind: "graph", name: graph.function, svg });
  }

  private markCursor(): void {
    if (!this.editor || this.editor.document !== this.shown?.document) return;
    const { line } = this.editor.selection.active;
    const block = this.shown.graph.blocks.find(
      ({ range }) => range.start.line <= line && line <= range.end.line,
    );
    this.post({ kind: "cursor", block: block?.id });
  }

  /** The path that a diagnostic on the cursor's line is about. */
  private pathAt(document: vscode.TextDocument, { line }: vscode.Position): Range[] {
    const all: readonly (vscode.Diagnostic & { data?: { path?: Range[] } })[] =
      this.client.diagnostics?.get(document.uri) ?? [];
    const found = all.find(
      ({ range, data }) => data?.path && range.start.line <= line && line <= range.end.line,
    );
    return found?.data?.path ?? [];
  }

  private post(message: ToPage): void {
    void this.panel?.webview.postMessage(message);
  }
}

/** Holds nothing from the user's file: that arrives by message, and can load and run nothing. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="UTF-8">
  <meta http-equiv="Content-Security-Policy"
    content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
  <link rel="stylesheet" href="${asset("graph.css")}">
</head>
<body>
  <main id="canvas"></main>
  <footer>
    <ul id="legend"></ul>
    <button id="zoom-out" title="Zoom out">−</button>
    <button id="zoom-in" title="Zoom in">+</button>
    <button id="fit" title="Show the whole function">Fit</button>
  </footer>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
