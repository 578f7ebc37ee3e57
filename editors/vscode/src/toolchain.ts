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

type Choice = vscode.QuickPickItem & { path?: string };

/** The last `opt` that the user picked as a file. It is on no list otherwise. */
let lastBrowsed: string | undefined;

/** Gives a path. `more` come after the LLVMs that are `available`. */
async function pickOpt(
  { active, available }: protocol.Toolchains,
  more: Choice[],
  placeHolder: string,
): Promise<string | undefined> {
  const choices: Choice[] = [
    ...available.map(({ path, version }) => ({
      label: `LLVM ${version}`,
      description: plain(path),
      iconPath: new vscode.ThemeIcon(path === active?.path ? "check" : "blank"),
      path,
    })),
    { label: "", kind: vscode.QuickPickItemKind.Separator },
    ...more,
    ...(lastBrowsed === undefined
      ? []
      : [
          {
            label: plain(lastBrowsed),
            iconPath: new vscode.ThemeIcon("history"),
            path: lastBrowsed,
          },
        ]),
    { label: "Another opt…", iconPath: new vscode.ThemeIcon("folder-opened") },
  ];
  const choice = await vscode.window.showQuickPick(choices, {
    placeHolder,
    matchOnDescription: true,
  });
  if (!choice || choice.path !== undefined) return choice?.path;
  const browsed = (await vscode.window.showOpenDialog({ title: "Choose opt" }))?.[0]?.fsPath;
  lastBrowsed = browsed ?? lastBrowsed;
  return browsed;
}

/** One to compare with the `opt` of the file `uri`. */
export async function pickOtherOpt(client: Client, uri: string): Promise<string | undefined> {
  const toolchains = await client.sendRequest(protocol.listToolchains, { uri });
  const { active, available, problem } = toolchains;
  if (!active) throw new Error(problem ?? "There is no opt.");
  const others = available.filter(({ path }) => path !== active.path);
  const placeHolder = `The opt to compare LLVM ${active.version} with`;
  return pickOpt({ ...toolchains, available: others }, [], placeHolder);
}

/** Says whether the user made a choice. The server has it by then. */
export async function chooseLlvm(client: Client, uri = activeFile(client)): Promise<boolean> {
  const toolchains = await client.sendRequest(protocol.listToolchains, { uri });
  const automatic = {
    label: "For each file, one on PATH that reads it",
    iconPath: new vscode.ThemeIcon("search"),
    path: "",
  };
  const placeHolder = toolchains.problem ?? "The opt that runs passes";
  const path = await pickOpt(toolchains, [automatic], placeHolder);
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
