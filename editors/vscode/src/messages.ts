// Notifications. A message may quote the file, so it must stay text.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import type { FailureData } from "./protocol";
import { messageOf, plain } from "./text";

/** The server spells its offer the same. */
const chooseLlvm = "Choose LLVM…";

export function showError(error: unknown): void {
  const data =
    error instanceof lsp.ResponseError ? (error.data as FailureData | undefined) : undefined;
  const actions = data?.fromLlvm ? [{ title: chooseLlvm }] : [];
  void showMessage({ type: lsp.MessageType.Error, message: messageOf(error), actions });
}

/** Gives the user's answer. The choice of an LLVM is made here, where it can be saved. */
export async function showMessage({
  type,
  message,
  actions = [],
}: lsp.ShowMessageRequestParams): Promise<lsp.MessageActionItem | null> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const notify =
    type === lsp.MessageType.Error
      ? showErrorMessage
      : type === lsp.MessageType.Warning
        ? showWarningMessage
        : showInformationMessage;
  const modal = actions.some(({ title }) => title !== chooseLlvm);
  const answer = await notify(plain(message), { modal }, ...actions);
  if (answer?.title !== chooseLlvm) return answer ?? null;
  await vscode.commands.executeCommand("phiscope.chooseLlvm");
  return null;
}
