// The connection to the language server.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { withRenderedPage } from "./explanations";
import { showError, showMessage } from "./messages";
import type { PassParams } from "./protocol";
import { plain } from "./text";
import { bitcodeScheme, uriConverters } from "./uris";

/** What the server is told of. Previews and old revisions have other schemes. */
export const documentSelector = ["file", "untitled", bitcodeScheme].map((scheme) => ({
  scheme,
  language: "llvm",
}));

/** Commands of the server that the extension does better. */
const ownCommands = new Map([
  // The server's own question could not save the answer as a setting.
  ["phiscope.switchLlvm", "phiscope.chooseLlvm"],
  // The server can neither save a file nor show a result in the Testing view.
  ["phiscope.runTests", "phiscope.runInTestingView"],
  // The extension has a better list of passes, for a lit test.
  ["phiscope.extract", "phiscope.extractAs"],
]);

/** What the user is told while a command runs, unless it runs a pass. */
const activities = new Map([
  ["phiscope.updateChecks", "Running update_test_checks.py"],
  ["phiscope.annotate", "Asking opt"],
  ["phiscope.explainLoop", "Running loop-vectorize"],
  ["phiscope.readLog", "Reading the log"],
  ["phiscope.extract", "Extracting"],
  ["phiscope.reduce", "Reducing"],
  ["phiscope.upgrade", "Upgrading"],
  ["phiscope.writeReport", "Trying the case on your other LLVMs"],
]);

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(documentSelector, document) > 0;
}

export class Client extends lsp.LanguageClient {
  /** Read again on each start. */
  private readonly executable: lsp.Executable;
  private readonly configured = new vscode.EventEmitter<void>();
  /** Fires when the server has new settings, or is a new server. */
  readonly onDidConfigure = this.configured.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    const executable = { command: "", args: ["lsp"] };
    super("phiscope", "phiscope", executable, {
      documentSelector,
      uriConverters,
      initializationOptions: () => ({ phiscope: settings() }),
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (command, args: unknown[]) => {
          const own = ownCommands.get(command);
          return own === undefined
            ? this.run(command, args[0])
            : vscode.commands.executeCommand(own, ...args);
        },
        workspace: { configuration: ({ items }) => items.map(settings) },
        handleDiagnostics: (uri, diagnostics, next) => {
          next(uri, diagnostics.map(withRenderedPage));
        },
      },
    });
    this.executable = executable;
    this.onNotification(lsp.ShowMessageNotification.type, (message) => void showMessage(message));
    this.onRequest(lsp.ShowMessageRequest.type, showMessage);
    context.subscriptions.push(
      this.configured,
      this.onDidChangeState(({ newState }) => {
        if (newState === lsp.State.Running)
          void this.start().then(() => {
            this.configured.fire();
          });
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.launch()),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        if (change.affectsConfiguration("phiscope.serverPath")) {
          await this.launch();
        } else if (change.affectsConfiguration("phiscope") && this.isRunning()) {
          await this.sendSettings();
        }
      }),
    );
  }

  async sendSettings(): Promise<void> {
    const params = { settings: { phiscope: settings() } };
    await this.sendNotification(lsp.DidChangeConfigurationNotification.type, params);
    this.configured.fire();
  }

  /** Starts the server, in place of one that runs. */
  async launch(): Promise<void> {
    const bundled = process.platform === "win32" ? "server/phiscope.exe" : "server/phiscope";
    const chosen = vscode.workspace.getConfiguration("phiscope").get<string>("serverPath", "");
    this.executable.command = chosen === "" ? this.context.asAbsolutePath(bundled) : chosen;
    // A relative path in the user's own settings must not reach a program of an untrusted folder.
    this.executable.options = vscode.workspace.isTrusted ? {} : { cwd: this.context.extensionPath };
    try {
      if (this.isRunning()) await this.stop();
      await this.start();
    } catch (error) {
      this.error(`Cannot start ${this.executable.command}`, error, false);
    }
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = {
      phiscope: { views: true, untrusted: !vscode.workspace.isTrusted },
    };
  }

  /** Where the cursor is, in the server's terms. */
  cursor(): { uri: string; position: lsp.Position } {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isServed(editor.document)) throw new Error("Open an LLVM IR file first.");
    const convert = this.code2ProtocolConverter;
    return {
      uri: convert.asUri(editor.document.uri),
      position: convert.asPosition(editor.selection.active),
    };
  }

  /**
   * Runs a command of the server. One that takes long shows its progress and can be cancelled.
   * Gives `undefined` if it was, or if it failed; the user has then been told.
   */
  async run<T>(command: string, argument: unknown): Promise<T | undefined> {
    const request = new vscode.CancellationTokenSource();
    const workDoneToken = crypto.randomUUID();
    const params = { command, arguments: [argument], workDoneToken };
    const result = this.sendRequest<T>(
      lsp.ExecuteCommandRequest.method,
      params,
      request.token,
    ).catch((error: unknown) => {
      if (!request.token.isCancellationRequested) showError(error);
      return undefined;
    });

    let message: string | undefined;
    let shown: vscode.Progress<{ message?: string }> | undefined;
    const reports = this.onProgress(lsp.WorkDoneProgress.type, workDoneToken, (report) => {
      message = report.message === undefined ? message : plain(report.message);
      shown?.report({ message });
    });
    const pass = (argument as Partial<PassParams> | undefined)?.pass;
    const title = activities.get(command) ?? plain(`Running ${pass ?? command}`);
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    const timer = setTimeout(() => {
      void vscode.window.withProgress(options, (progress, token) => {
        shown = progress;
        progress.report({ message });
        token.onCancellationRequested(() => {
          request.cancel();
        });
        return result;
      });
    }, 500);
    return result.finally(() => {
      clearTimeout(timer);
      reports.dispose();
    });
  }
}

/**
 * Only the settings that the user has made, since a default would override `phiscope.toml`. The
 * server takes an empty object for no answer, so `serverPath`, which it ignores, is always there.
 */
function settings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration();
  const made = all.inspect<object>("phiscope");
  const keys = Object.keys({ serverPath: "", ...made?.globalValue, ...made?.workspaceValue });
  // Unlike `inspect`, `get` leaves out what an untrusted workspace may not set.
  return Object.fromEntries(keys.map((key) => [key, all.get(`phiscope.${key}`)]));
}
