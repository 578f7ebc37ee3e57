// The control-flow graph beside the editor. It follows the cursor, and a click moves the cursor.

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient/node";

import { type Client, isServed } from "../client";
import * as protocol from "../protocol";
import { openBeside } from "../page";
import { messageOf } from "../text";
import { Layout } from "./layout";
import type { FromPage, ToPage } from "./messages";

/** Typing and held arrow keys ask for a graph once they pause for this many milliseconds. */
const pause = 80;

const body = `<main id="canvas"></main>
  <footer>
    <ul id="legend"></ul>
    <span id="folded"></span>
    <button id="zoom-out" title="Zoom out">−</button>
    <button id="zoom-in" title="Zoom in">+</button>
    <button id="fit" title="Show the whole graph">Fit</button>
  </footer>`;

export class GraphPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private editor?: vscode.TextEditor;
  /** The graph that is shown, or is being laid out. */
  private shown?: { graph: protocol.Graph; document: vscode.TextDocument; around: vscode.Position };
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
    const listen = (webview: vscode.Webview) => [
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
    ];
    this.panel = openBeside(this.root, { name: "graph", title: "CFG", body }, listen, () => {
      this.request?.cancel();
      this.layout.stop();
      this.panel = undefined;
    });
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
    if (!this.shown) return;
    const { blocks, stubs } = this.shown.graph;
    const block = [...blocks, ...stubs].find(({ id }) => id === message.block);
    if (!block) return;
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
      const convert = this.client.code2ProtocolConverter;
      const around = this.foldingCenter(selection.active);
      const params = {
        ...convert.asTextDocumentPositionParams(document, selection.active),
        path: this.pathAt(document, selection.active),
        around: convert.asPosition(around),
      };
      const graph = await this.client.sendRequest(protocol.getGraph, params, token);
      if (token.isCancellationRequested) return;
      if (graph) await this.draw(graph, document, around);
      // Between the functions of one file, the last graph stays.
      else if (this.shown?.document !== document) this.notify("Put the cursor in a function.");
      this.post({ kind: "cursor", block: this.cursorBlock()?.id });
    } catch (error) {
      if (!token.isCancellationRequested) this.notify(`No graph: ${messageOf(error)}`);
    }
  }

  private async draw(
    graph: protocol.Graph,
    document: vscode.TextDocument,
    around: vscode.Position,
  ): Promise<void> {
    const previous = this.shown?.document === document ? this.shown.graph : undefined;
    this.shown = { graph, document, around };
    if (!this.panel || previous?.dot === graph.dot) return;
    this.panel.title = `CFG of @${graph.function}`;
    if (previous?.function !== graph.function)
      this.post({ kind: "notice", text: `Laying out @${graph.function}…` });
    const svg = await this.layout.render(graph.dot);
    if (svg === undefined) return;
    const subject = `${document.uri.toString()} ${graph.function}`;
    this.post({
      kind: "graph",
      subject,
      svg,
      folded: graph.folded,
      cursor: this.cursorBlock()?.id,
    });
  }

  /** Puts `text` in place of the graph. */
  private notify(text: string): void {
    this.layout.cancel();
    this.shown = undefined;
    if (this.panel) this.panel.title = "CFG";
    this.post({ kind: "notice", text });
  }

  /** The folding stays as it is until the cursor enters a block that is folded. */
  private foldingCenter(cursor: vscode.Position): vscode.Position {
    if (!this.shown || this.shown.document !== this.editor?.document) return cursor;
    // A blank line between two blocks is in neither.
    const isBlank = this.shown.document.lineAt(cursor).isEmptyOrWhitespace;
    return isBlank || this.cursorBlock() ? this.shown.around : cursor;
  }

  private cursorBlock(): protocol.GraphNode | undefined {
    if (!this.editor || this.editor.document !== this.shown?.document) return undefined;
    const { line } = this.editor.selection.active;
    return this.shown.graph.blocks.find(
      ({ range }) => range.start.line <= line && line <= range.end.line,
    );
  }

  /** The path that a diagnostic on the cursor's line is about. */
  private pathAt(document: vscode.TextDocument, { line }: vscode.Position): Range[] {
    const all: readonly (vscode.Diagnostic & { data?: Partial<protocol.DiagnosticData> })[] =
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
