// Opens a `.bc` file as read-only IR. VS Code hands a binary file only to a custom editor, so one
// takes the file, and gives way to a text editor once `llvm-dis` has read it.

import { posix } from "node:path";

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import type { Client } from "./client";
import { noticePage } from "./page";
import type { BitcodeParams } from "./protocol";
import { messageOf, plain } from "./text";
import { bitcodeScheme, fileOf, irOf } from "./uris";

export class Bitcode implements vscode.CustomReadonlyEditorProvider, vscode.Disposable {
  /** The text of each document that is about to be opened, by the document's URI. */
  private readonly prepared = new Map<string, string>();
  private readonly watchers = new Map<string, vscode.Disposable>();
  /** The files of an untrusted workspace on which the user let `llvm-dis` run. */
  private readonly allowed = new Set<string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    vscode.window.registerCustomEditorProvider("phiscope.bitcode", this),
    vscode.workspace.registerTextDocumentContentProvider(bitcodeScheme, {
      onDidChange: this.changed.event,
      provideTextDocumentContent: (uri, token) => this.content(uri, token),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => {
      this.watchers.get(uri.toString())?.dispose();
      this.watchers.delete(uri.toString());
    }),
  );

  constructor(private readonly client: () => Promise<Client>) {}

  openCustomDocument(uri: vscode.Uri): vscode.CustomDocument {
    return { uri, dispose: () => undefined };
  }

  resolveCustomEditor({ uri }: vscode.CustomDocument, panel: vscode.WebviewPanel): void {
    // Not awaited: an editor cannot be closed while it is being resolved.
    void this.replace(panel, uri);
  }

  dispose(): void {
    vscode.Disposable.from(this.registrations, ...this.watchers.values()).dispose();
  }

  private async replace(panel: vscode.WebviewPanel, file: vscode.Uri): Promise<void> {
    const request = new vscode.CancellationTokenSource();
    const { token } = request;
    panel.onDidDispose(() => {
      request.cancel();
    });
    panel.webview.html = noticePage("Running llvm-dis…");
    try {
      const text = await this.disassemble(file, token);
      if (token.isCancellationRequested) return;
      const options = { viewColumn: panel.viewColumn, preview: false };
      if (text === null) {
        await vscode.commands.executeCommand("vscode.openWith", file, "default", options);
      } else {
        const ir = irOf(file);
        this.prepared.set(ir.toString(), text);
        this.changed.fire(ir);
        await vscode.window.showTextDocument(ir, options);
      }
      panel.dispose();
    } catch (error) {
      if (!token.isCancellationRequested) panel.webview.html = noticePage(messageOf(error));
    }
  }

  /** Asked again when the file changes, and for a tab that VS Code has restored. */
  private async content(ir: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    this.watch(ir);
    const prepared = this.prepared.get(ir.toString());
    this.prepared.delete(ir.toString());
    const comment = (text: string) => `${text.replace(/^/gm, "; ")}\n`;
    try {
      const text = prepared ?? (await this.disassemble(fileOf(ir), token));
      return text ?? comment("The file is no longer LLVM bitcode.");
    } catch (error) {
      return comment(messageOf(error));
    }
  }

  private watch(ir: vscode.Uri): void {
    if (this.watchers.has(ir.toString())) return;
    const file = fileOf(ir);
    const folder = new vscode.RelativePattern(vscode.Uri.joinPath(file, ".."), "*");
    const watcher = vscode.workspace.createFileSystemWatcher(folder, false, false, true);
    const reload = ({ path }: vscode.Uri) => {
      if (path === file.path) this.changed.fire(ir);
    };
    watcher.onDidChange(reload);
    watcher.onDidCreate(reload);
    this.watchers.set(ir.toString(), watcher);
  }

  /** `null` if the file is not bitcode. */
  private async disassemble(
    file: vscode.Uri,
    token: vscode.CancellationToken,
  ): Promise<string | null> {
    const params: BitcodeParams = { uri: file.toString(), consent: await this.hasConsent(file) };
    const command = { command: "phiscope.disassemble", arguments: [params] };
    return (await this.client()).sendRequest(lsp.ExecuteCommandRequest.method, command, token);
  }

  private async hasConsent(file: vscode.Uri): Promise<boolean> {
    if (vscode.workspace.isTrusted || this.allowed.has(file.toString())) return true;
    const answer = await vscode.window.showWarningMessage(
      plain(`Run llvm-dis on ${posix.basename(file.path)}?`),
      { modal: true, detail: "This workspace is not trusted, and LLVM trusts its input." },
      "Run llvm-dis",
    );
    if (answer !== undefined) this.allowed.add(file.toString());
    return answer !== undefined;
  }
}
