// The connection to the language server.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { withRenderedPage } from "./explanations";
import { showError, showMessage } from "./messages";
import type { PassParams } from "./protocol";
import { plain } from "./text";

/** What the server is told of. Previews and old revisions have other schemes. */
export const documentSelector = ["file", "untitled"].map((scheme) => ({
  scheme,
  language: "llvm",
}));

/** Commands of the server that the extension does better. */
const ownCommands = new Map([
  // The server's own question could not save the answer as a setting.
  ["phiscope.switchLlvm", "phiscope.chooseLlvm"],
  // The server can neither save a file nor show a result in the Testing view.
  ["phiscope.runTests", "phiscope.runInTestingView"],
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
      initializationOptions: settings,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      middleware: {
        executeCommand: (command, args: unknown[]) => {
          const own = ownCommands.get(command);
          return own === undefined
            ? this.runCommand(command, args)
            : vscode.commands.executeCommand(own, ...args);
        },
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
    const params = { settings: settings() };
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

  /** A command of the server may take long or fail. */
  private async runCommand(command: string, args: unknown[]): Promise<unknown> {
    const request = new vscode.CancellationTokenSource();
    const params = { command, arguments: args };
    const result = this.sendRequest<unknown>(
      lsp.ExecuteCommandRequest.method,
      params,
      request.token,
    ).catch((error: unknown) => {
      if (!request.token.isCancellationRequested) showError(error);
    });
    const pass = (args[0] as Partial<PassParams> | undefined)?.pass;
    const script = command === "phiscope.updateChecks" ? "update_test_checks.py" : command;
    const title = plain(`Running ${pass ?? script}`);
    const options = { title, location: vscode.ProgressLocation.Notification, cancellable: true };
    const timer = setTimeout(() => {
      void vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => {
          request.cancel();
        });
        return result;
      });
    }, 500);
    return result.finally(() => {
      clearTimeout(timer);
    });
  }
}

function settings(): unknown {
  return vscode.workspace.getConfiguration().get("phiscope");
}
