// The whole frame of one coroutine, beside the editor. It follows edits to the file.

import * as vscode from "vscode";

import type { Client } from "../client";
import { openBeside } from "../page";
import * as protocol from "../protocol";
import { messageOf } from "../text";
import type { FromPage, ToPage } from "./messages";

/** Typing asks for the frame once it pauses for this many milliseconds. */
const pause = 200;

export class FramePanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private subject?: protocol.FrameParams;
  /** Where the file was when the view opened. */
  private column?: vscode.ViewColumn;
  private timer?: NodeJS.Timeout;
  private request?: vscode.CancellationTokenSource;

  constructor(
    private readonly client: Client,
    private readonly root: vscode.Uri,
  ) {
    client.onNotification(protocol.showFrame, (subject) => this.show(subject));
    client.onNotification(protocol.framesConfirmed, ({ uri }) => {
      this.refreshSoon(uri);
    });
    client.onDidConfigure(() => this.refresh());
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async show(subject: protocol.FrameParams): Promise<void> {
    this.subject = subject;
    this.column = vscode.window.activeTextEditor?.viewColumn;
    if (this.panel) {
      this.panel.reveal(undefined, true);
      await this.refresh();
      return;
    }
    this.panel = openBeside(
      this.root,
      { name: "frame", title: "Frame", body: "" },
      (webview) => [
        webview.onDidReceiveMessage((message: FromPage) => this.receive(message)),
        vscode.workspace.onDidChangeTextDocument(({ document }) => {
          this.refreshSoon(this.client.code2ProtocolConverter.asUri(document.uri));
        }),
      ],
      () => {
        this.request?.cancel();
        this.panel = undefined;
      },
    );
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === "ready") {
      await this.refresh();
    } else if (this.subject) {
      const convert = this.client.protocol2CodeConverter;
      const options = { selection: convert.asRange(message.range), viewColumn: this.column };
      await vscode.window.showTextDocument(convert.asUri(this.subject.uri), options);
    }
  }

  private refreshSoon(uri: string): void {
    if (!this.subject) return;
    // The server and the editor spell one URI in different ways.
    const convert = this.client.protocol2CodeConverter;
    if (convert.asUri(uri).toString() !== convert.asUri(this.subject.uri).toString()) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.refresh(), pause);
  }

  private async refresh(): Promise<void> {
    const { panel, subject } = this;
    if (!panel?.visible || !subject) return;
    this.request?.cancel();
    const { token } = (this.request = new vscode.CancellationTokenSource());
    const message = await this.client.sendRequest(protocol.getFrame, subject, token).then(
      (frame): ToPage =>
        frame
          ? { kind: "frame", frame }
          : { kind: "notice", text: `The file no longer has a coroutine @${subject.function}.` },
      (error: unknown): ToPage => ({ kind: "notice", text: `No frame: ${messageOf(error)}` }),
    );
    if (token.isCancellationRequested) return;
    if (message.kind === "frame") panel.title = `Frame of ${message.frame.name.slice(0, 40)}`;
    await panel.webview.postMessage(message);
  }
}
