// Small cases for a bug report: an extracted function, or a reduced finding. Each opens as a new file.

import * as vscode from "vscode";

import type { Client } from "./client";
import type { PassPicker } from "./passPicker";
import * as protocol from "./protocol";
import { multiline } from "./report";
import type { Results } from "./results";

export class Cases {
  constructor(
    private readonly client: Client,
    private readonly results: Results,
    private readonly picker: PassPicker,
  ) {
    client.onNotification(protocol.showNewFile, openNewFile);
    client.onNotification(protocol.showReduction, (reduction) => this.showReduction(reduction));
  }

  /** For the command palette, since a read-only file has no code actions. */
  async askAndExtract(): Promise<void> {
    const cursor = this.client.cursor();
    const choice = await vscode.window.showQuickPick([
      { label: "The function, with what it needs", form: {} },
      { label: "Without debug information", form: { stripDebug: true } },
      { label: "As a lit test…", form: { asTest: true } },
    ]);
    if (choice) await this.extract({ ...cursor, ...choice.form });
  }

  /** The server would ask for a test's pass too, but could offer only a few. */
  async extract(params: protocol.ExtractParams): Promise<void> {
    let { pass } = params;
    if (params.asTest && pass === undefined) {
      pass = (await this.picker.pick(params.uri, { ofOpt: true }))?.pass;
      if (pass === undefined) return;
    }
    await this.client.run("phiscope.extract", { ...params, pass });
  }

  private async showReduction(reduction: protocol.Reduction): Promise<void> {
    const { id, summary, message, output, command } = reduction;
    const open = () => openNewFile({ language: "llvm", text: output });
    const copy = async () => vscode.env.clipboard.writeText(command);
    const writeReport = async () => {
      await this.client.run("phiscope.writeReport", { id } satisfies protocol.ReductionId);
    };
    await this.results.report.showOnTop({
      label: summary,
      icon: "reduced",
      children: [
        { label: "Write the bug report", icon: "report", open: writeReport },
        { label: "Open the reduced case again", icon: "file", open },
        { label: "Copy the command", description: command, icon: "copy", open: copy },
        { ...multiline({ label: message, icon: "note" }), isCollapsed: true },
      ],
    });
    await open();
  }
}

export async function openNewFile({ language, text }: protocol.NewFile): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language, content: text });
  await vscode.window.showTextDocument(document, { preview: false });
}
