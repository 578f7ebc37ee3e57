// Which LLVM runs the passes: shown in the status bar, and switched from there.

import * as vscode from "vscode";

import { type Client, isServed } from "./client";
import * as protocol from "./protocol";
import { plain } from "./text";

export function showLlvmInStatusBar(client: Client): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("llvm", vscode.StatusBarAlignment.Right, 100);
  item.name = "LLVM in use";
  item.command = "phiscope.chooseLlvm";

  let request: vscode.CancellationTokenSource | undefined;
  const refresh = async () => {
    request?.cancel();
    const { token } = (request = new vscode.CancellationTokenSource());
    const uri = activeFile(client);
    if (uri === undefined || !client.isRunning()) {
      item.hide();
      return;
    }
    const answer = await client
      .sendRequest(protocol.listToolchains, { uri }, token)
      .catch(() => undefined);
    if (!answer || token.isCancellationRequested) return;
    const { active, problem, target } = answer;
    item.text = active ? `$(chip) LLVM ${plain(active.version)}` : "$(chip) No LLVM";
    if (target !== null) item.text += `, checked for ${target}`;
    item.tooltip = active?.path ?? problem ?? undefined;
    item.show();
  };
  // With no `opt` set, the choice depends on what the file holds.
  return vscode.Disposable.from(
    item,
    client.onDidConfigure(refresh),
    vscode.window.onDidChangeActiveTextEditor(refresh),
    vscode.workspace.onDidSaveTextDocument(refresh),
  );
}

function activeFile(client: Client): string | undefined {
  const document = vscode.window.activeTextEditor?.document;
  if (!document || !isServed(document)) return undefined;
  return client.code2ProtocolConverter.asUri(document.uri);
}

/** Says whether the user made a choice. The server has it by then. */
export async function chooseLlvm(client: Client, uri = activeFile(client)): Promise<boolean> {
  const { active, problem, available } = await client.sendRequest(protocol.listToolchains, { uri });
  const choices: (vscode.QuickPickItem & { path?: string })[] = [
    ...available.map(({ path, version }) => ({
      label: `LLVM ${version}`,
      description: plain(path),
      iconPath: new vscode.ThemeIcon(path === active?.path ? "check" : "blank"),
      path,
    })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    {
      label: "For each file, one on PATH that reads it",
      iconPath: new vscode.ThemeIcon("search"),
      path: "",
    },
    { label: "Another opt…", iconPath: new vscode.ThemeIcon("folder-opened") },
  ];
  const placeHolder = problem ?? "The opt that runs passes";
  const choice = await vscode.window.showQuickPick(choices, {
    placeHolder,
    matchOnDescription: true,
  });
  if (!choice) return false;
  const path =
    choice.path ?? (await vscode.window.showOpenDialog({ title: "Choose opt" }))?.[0]?.fsPath;
  if (path === undefined) return false;

  // A workspace's value would hide the user's.
  const settings = vscode.workspace.getConfiguration("phiscope");
  const inWorkspace =
    vscode.workspace.isTrusted && settings.inspect("opt")?.workspaceValue !== undefined;
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await settings.update("opt", path, inWorkspace ? Workspace : Global);
  await client.sendSettings();
  return true;
}
