// Offers to step through a file that looks like a compiler's log.

import { open } from "node:fs/promises";
import { posix } from "node:path";

import * as vscode from "vscode";

import type { LogParams } from "./protocol";
import { plain } from "./text";

/** The server is not running yet, so the extension has to know this much of a log itself. */
const banner = /^(?:; )?\*\*\* IR Dump /m;
/** A build's own messages may come first. */
const headLength = 1 << 20;
/** VS Code gives extensions no document for a longer file, so it can have no lens. */
const longestDocument = 50 << 20;

const offer = "Step through this log";
const selector = ["file", "untitled"].flatMap((scheme) =>
  ["log", "plaintext"].map((language) => ({ scheme, language })),
);

export function offerToReadLogs(): vscode.Disposable {
  const offered = new Set<string>();
  const offerForLongFile = async (tab: vscode.Tab | undefined) => {
    const file = fileIn(tab);
    if (file?.scheme !== "file" || offered.has(file.toString())) return;
    const head = await headOfLongFile(file);
    if (head === undefined || !banner.test(head) || offered.has(file.toString())) return;
    offered.add(file.toString());
    const message = plain(`${posix.basename(file.path)} holds LLVM's IR dumps.`);
    if ((await vscode.window.showInformationMessage(message, offer)) === offer)
      await vscode.commands.executeCommand("phiscope.stepLog", file);
  };
  void offerForLongFile(vscode.window.tabGroups.activeTabGroup.activeTab);
  return vscode.Disposable.from(
    vscode.languages.registerCodeLensProvider(selector, { provideCodeLenses: lenses }),
    vscode.window.tabGroups.onDidChangeTabs(({ opened }) => {
      opened.forEach((tab) => void offerForLongFile(tab));
    }),
  );
}

/** `resource`, or else the active file if it is a log, or else one that the user picks. */
export async function chooseLog(resource?: vscode.Uri): Promise<LogParams | undefined> {
  const title = "Choose what -print-changed or -print-after-all wrote";
  const uri =
    resource ?? (await activeLog()) ?? (await vscode.window.showOpenDialog({ title }))?.[0];
  if (!uri) return undefined;
  const document = documentOf(uri);
  const isUnsaved = document && (document.isDirty || uri.scheme !== "file");
  return { uri: uri.toString(), text: isUnsaved ? document.getText() : undefined };
}

function lenses(document: vscode.TextDocument): vscode.CodeLens[] {
  const command = { title: offer, command: "phiscope.stepLog", arguments: [document.uri] };
  const lens = new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), command);
  return banner.test(headOf(document)) ? [lens] : [];
}

async function activeLog(): Promise<vscode.Uri | undefined> {
  const file = fileIn(vscode.window.tabGroups.activeTabGroup.activeTab);
  if (!file) return undefined;
  const document = documentOf(file);
  const head = document ? headOf(document) : await headOfLongFile(file);
  return banner.test(head ?? "") ? file : undefined;
}

function fileIn(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  return tab?.input instanceof vscode.TabInputText ? tab.input.uri : undefined;
}

function documentOf(uri: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find((it) => it.uri.toString() === uri.toString());
}

function headOf(document: vscode.TextDocument): string {
  return document.getText(
    new vscode.Range(document.positionAt(0), document.positionAt(headLength)),
  );
}

/** `undefined` for a file that cannot be read, or that is short enough to have a document. */
async function headOfLongFile(uri: vscode.Uri): Promise<string | undefined> {
  try {
    if ((await vscode.workspace.fs.stat(uri)).size <= longestDocument) return undefined;
    const file = await open(uri.fsPath);
    const { buffer } = await file.read(Buffer.alloc(headLength)).finally(() => file.close());
    return buffer.toString();
  } catch {
    return undefined;
  }
}
