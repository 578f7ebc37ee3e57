// Shows what a pass did: the diff, the verdict, and the pass's own remarks.

import * as vscode from "vscode";

import { openNewFile } from "./cases";
import type { Client } from "./client";
import { compareWithAnother } from "./comparisons";
import type { Diff } from "./diffs";
import * as protocol from "./protocol";
import { remarkHints, remarkRows } from "./remarks";
import type { Row } from "./report";
import { findingRows, noteRows, type Results, titleOf, worst } from "./results";
import { plain } from "./text";
import { chooseLlvm } from "./toolchain";
import { bitcodeScheme } from "./uris";

/** More would push the rows below them out of sight. */
const mostExpandedRemarks = 10;

export class Previews {
  constructor(
    private readonly client: Client,
    private readonly results: Results,
  ) {
    client.onNotification(protocol.showPreview, (preview) => this.show(preview));
    client.onNotification(protocol.updatePreview, (preview) => {
      const diff = this.diff(preview);
      results.diffs.update(diff);
      results.report.update(this.verdict(preview, diff));
    });
    client.onNotification(protocol.showLoopRemarks, ({ uri, summary, remarks }) =>
      results.report.show([
        { label: summary, icon: "note", children: remarkRows(client, uri, remarks) },
      ]),
    );
  }

  /** Applies the pass that a diff shows: that of `resource`, or else the active one. */
  async apply(resource = activeDiff()): Promise<void> {
    const diff = resource && this.results.diffs.get(resource);
    if (!diff?.apply) throw new Error("This preview is no longer available. Run the pass again.");
    // The file may have been closed since. The server is to compare it as the editor holds it.
    const document = await vscode.workspace.openTextDocument(diff.source);
    const result = await this.client.run<protocol.Applied>("phiscope.applyPass", diff.apply);
    if (!result?.applied) return;
    await vscode.window.showTextDocument(document, { preview: false });
    await this.results.diffs.close(diff.key);
  }

  private async show(preview: protocol.Preview): Promise<void> {
    const diff = this.diff(preview);
    // Both start before the first `await`, since the update may follow at once.
    await Promise.all([
      this.results.report.show([this.verdict(preview, diff)]),
      preview.changed && this.results.diffs.show(diff),
    ]);
  }

  private diff(preview: protocol.Preview): Diff {
    const { id, params, engine } = preview;
    const canApply = this.client.protocol2CodeConverter.asUri(params.uri).scheme !== bitcodeScheme;
    const key = `${canApply ? "result" : "readonly"}-${id}`;
    const diff = this.results.diff(key, titleOf(params, engine), params.uri, preview);
    diff.hints = remarkHints(preview.remarks);
    diff.dimmed = preview.untested.map((block) => {
      const range = this.client.protocol2CodeConverter.asRange(block);
      const message = "No input of the test reached this block.";
      const hint = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Hint);
      return Object.assign(hint, { tags: [vscode.DiagnosticTag.Unnecessary] });
    });
    if (canApply) {
      diff.apply = params;
      const title = preview.broken ? "Apply anyway…" : "Apply";
      diff.lenses.unshift({ title, command: "phiscope.applyPreview" });
    }
    const symbol = preview.broken ? "error" : (worst(diff.diagnostics) ?? "pass");
    diff.lenses.push({
      title: `$(${symbol}) ${plain(preview.summary)}`,
      command: "phiscope.report.focus",
    });
    return diff;
  }

  private verdict(preview: protocol.Preview, diff: Diff): Row {
    const { params, remarks } = preview;
    const { diffs } = this.results;
    const children = findingRows(diff.diagnostics, preview.reduce, (place) =>
      diffs.show(diff, place),
    );
    if (typeof preview.otherAfter === "string") {
      const texts = { before: preview.after, after: preview.otherAfter };
      const runs = this.results.diff(
        `runs-${diff.key}`,
        `Two runs of ${diff.title}`,
        params.uri,
        texts,
      );
      children.push({
        label: "Compare the two outputs",
        icon: "diff",
        open: () => diffs.show(runs),
      });
    }
    if (preview.skippedOptnone)
      children.unshift({
        label: "Run it anyway, taking optnone off",
        icon: "run",
        open: () => this.runAgain({ ...params, ignoreOptnone: true }),
      });
    children.push(...noteRows(preview.notes));
    if (remarks.length > 0)
      children.push({
        label: "Remarks",
        description: String(remarks.length),
        icon: "remarks",
        children: remarkRows(this.client, params.uri, remarks),
        isCollapsed: remarks.length > mostExpandedRemarks,
      });
    children.push(...this.offers(preview));
    const icon = preview.broken
      ? "error"
      : (worst(diff.diagnostics) ?? (preview.changed ? "passed" : "note"));
    const open = preview.changed ? () => diffs.show(diff) : undefined;
    return { key: diff.key, label: preview.summary, icon, open, children };
  }

  private offers(preview: protocol.Preview): Row[] {
    const { id, params, changed, reduce, hasPair, pending } = preview;
    const { client } = this;
    const rows: Row[] = [];
    // A crash has no diff for the button to stand above.
    if (!changed && reduce.length > 0)
      rows.push({
        label: "Reduce",
        icon: "reduced",
        open: async () => {
          await client.run("phiscope.reduce", reduce[0]);
        },
      });
    if (hasPair)
      rows.push({
        label: "Open as @src and @tgt",
        icon: "diff",
        open: async () => {
          const text = await client.run<string>("phiscope.showPair", { id });
          if (text !== undefined) await openNewFile({ language: "llvm", text });
        },
      });
    if (params.engine === "opt")
      rows.push({
        label: "Run it with another LLVM…",
        icon: "llvm",
        open: async () => {
          if (await chooseLlvm(client, params.uri)) await this.runAgain(params);
        },
      });
    if (params.engine === "opt" && !isOfChecks(params))
      rows.push({
        label: "Compare with another LLVM…",
        icon: "diff",
        open: () => compareWithAnother(client, { ...params, version: undefined }),
      });
    if (pending)
      rows.push({
        label: "Checking further: repeated runs, then a proof",
        description: "click to stop",
        icon: "pending",
        open: async () => {
          await client.run("phiscope.stopChecking", { id } satisfies protocol.PreviewId);
        },
      });
    return rows;
  }

  private async runAgain(params: protocol.PassParams): Promise<void> {
    const command = isOfChecks(params) ? "phiscope.updateChecks" : "phiscope.previewPass";
    await this.client.run(command, { ...params, version: undefined });
  }
}

function isOfChecks({ pass }: protocol.PassParams): boolean {
  return pass === "update_test_checks.py";
}

function activeDiff(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
}
