// Shows what a pass did: the diff, the verdict, and a pipeline's steps.

import * as vscode from "vscode";

import type { Client } from "./client";
import { type Diff, Diffs } from "./diffs";
import { withRenderedPage } from "./explanations";
import * as protocol from "./protocol";
import { multiline, Report, type Row } from "./report";
import { plain } from "./text";
import { chooseLlvm } from "./toolchain";

type Texts = Pick<protocol.Preview, "before" | "after" | "findings">;

export class Previews implements vscode.Disposable {
  private readonly diffs = new Diffs();
  private readonly report = new Report();
  /** The preview that the report is about. */
  private reported?: number;
  private pipelinesShown = 0;

  constructor(private readonly client: Client) {
    client.onNotification(protocol.showPreview, (preview) => this.showPreview(preview));
    client.onNotification(protocol.updatePreview, (preview) => this.updatePreview(preview));
    client.onNotification(protocol.showSteps, (steps) => this.showSteps(steps));
  }

  /** Applies the pass that a diff shows: that of `resource`, or else the active one. */
  async apply(resource = activeDiff()): Promise<void> {
    const diff = resource && this.diffs.get(resource);
    if (!diff?.apply) throw new Error("This preview is no longer available. Run the pass again.");
    // The file may have been closed since. The server is to compare it as the editor holds it.
    const document = await vscode.workspace.openTextDocument(diff.source);
    const result = await vscode.commands.executeCommand<protocol.Applied | undefined>(
      "phiscope.applyPass",
      diff.apply,
    );
    if (!result?.applied) return;
    await vscode.window.showTextDocument(document, { preview: false });
    await this.diffs.close(diff.key);
  }

  dispose(): void {
    this.diffs.dispose();
    this.report.dispose();
  }

  private async showPreview(preview: protocol.Preview): Promise<void> {
    this.reported = preview.id;
    const diff = this.previewDiff(preview);
    // Both start before the first `await`, since the update may follow at once.
    await Promise.all([
      this.report.set([this.verdict(preview, diff)]).then(() => this.report.reveal()),
      preview.changed && this.diffs.show(diff),
    ]);
  }

  private async updatePreview(preview: protocol.Preview): Promise<void> {
    const diff = this.previewDiff(preview);
    this.diffs.update(diff);
    if (this.reported === preview.id) await this.report.set([this.verdict(preview, diff)]);
  }

  private async showSteps({
    params,
    engine,
    summary,
    blamed,
    steps,
  }: protocol.Steps): Promise<void> {
    this.reported = undefined;
    const run = ++this.pipelinesShown;
    const children = steps.map((step, index): Row => {
      const diff = this.diff(
        `step-${run}-${index}`,
        `Step ${index + 1}: ${step.pass} (${engine})`,
        params,
        step,
      );
      return {
        label: `${index + 1}. ${step.pass}`,
        description: [
          step.function && `@${step.function}`,
          index === blamed && "the first with a finding",
        ]
          .filter(Boolean)
          .join(" · "),
        icon: worst(diff.diagnostics) ?? "diff",
        open: () => this.diffs.show(diff),
        children: [
          ...this.findings(diff),
          ...step.notes.map((label) => multiline({ label, icon: "note" })),
        ],
      };
    });
    const icon = typeof blamed === "number" ? "error" : "passed";
    await this.report.set([
      { label: summary, description: titleOf(params, engine), icon, children },
    ]);
    await Promise.all([this.report.reveal(), children[blamed ?? 0]?.open?.()]);
  }

  private previewDiff(preview: protocol.Preview): Diff {
    const key = `result-${preview.id}`;
    const diff = this.diff(key, titleOf(preview.params, preview.engine), preview.params, preview);
    const symbol = preview.broken ? "error" : (worst(diff.diagnostics) ?? "pass");
    diff.apply = preview.params;
    diff.dimmed = preview.untested.map((block) => {
      const range = this.client.protocol2CodeConverter.asRange(block);
      const message = "No input of the test reached this block.";
      const hint = new vscode.Diagnostic(range, message, vscode.DiagnosticSeverity.Hint);
      return Object.assign(hint, { tags: [vscode.DiagnosticTag.Unnecessary] });
    });
    diff.lenses = [
      { title: preview.broken ? "Apply anyway…" : "Apply", command: "phiscope.applyPreview" },
      { title: `$(${symbol}) ${plain(preview.summary)}`, command: "phiscope.report.focus" },
    ];
    return diff;
  }

  private diff(key: string, title: string, params: protocol.PassParams, texts: Texts): Diff {
    const convert = this.client.protocol2CodeConverter;
    const diagnostics = texts.findings.map((finding) =>
      withRenderedPage(convert.asDiagnostic(finding)),
    );
    const { before, after } = texts;
    return {
      key,
      title,
      source: convert.asUri(params.uri),
      before,
      after,
      diagnostics,
      lenses: [],
    };
  }

  private verdict(preview: protocol.Preview, diff: Diff): Row {
    const children = this.findings(diff);
    if (typeof preview.otherAfter === "string") {
      const texts = { before: preview.after, after: preview.otherAfter, findings: [] };
      const runs = this.diff(
        `runs-${diff.key}`,
        `Two runs of ${diff.title}`,
        preview.params,
        texts,
      );
      children.push({
        label: "Compare the two outputs",
        icon: "diff",
        open: () => this.diffs.show(runs),
      });
    }
    children.push(...preview.notes.map((label) => multiline({ label, icon: "note" })));
    const isOfChecks = preview.params.pass === "update_test_checks.py";
    const command = isOfChecks ? "phiscope.updateChecks" : "phiscope.previewPass";
    const rerun = (changes?: Partial<protocol.PassParams>) =>
      vscode.commands.executeCommand(command, {
        ...preview.params,
        version: undefined,
        ...changes,
      });
    const id: protocol.PreviewId = { id: preview.id };
    if (preview.hasPair)
      children.push({ label: "Open as @src and @tgt", icon: "diff", open: () => openPair(id) });
    if (preview.skippedOptnone)
      children.unshift({
        label: "Run it anyway, taking optnone off",
        icon: "run",
        open: async () => {
          await rerun({ ignoreOptnone: true });
        },
      });
    if (preview.engine !== "builtin")
      children.push({
        label: "Run it with another LLVM…",
        icon: "llvm",
        open: async () => {
          if (await chooseLlvm(this.client, preview.params.uri)) await rerun();
        },
      });
    if (preview.pending)
      children.push({
        label: "Checking further: repeated runs, then a proof",
        description: "click to stop",
        icon: "pending",
        open: async () => {
          await vscode.commands.executeCommand("phiscope.stopChecking", id);
        },
      });
    const icon = preview.broken
      ? "error"
      : (worst(diff.diagnostics) ?? (preview.changed ? "passed" : "note"));
    const open = preview.changed ? () => this.diffs.show(diff) : undefined;
    return { label: preview.summary, icon, open, children };
  }

  private findings(diff: Diff): Row[] {
    return diff.diagnostics.map((finding) =>
      multiline({
        label: finding.message,
        description: String(typeof finding.code === "object" ? finding.code.value : finding.code),
        icon: worst([finding]) ?? "note",
        open: () => this.diffs.show(diff, finding.range),
      }),
    );
  }
}

async function openPair(id: protocol.PreviewId): Promise<void> {
  const content = await vscode.commands.executeCommand<string | undefined>("phiscope.showPair", id);
  if (content === undefined) return;
  const document = await vscode.workspace.openTextDocument({ language: "llvm", content });
  await vscode.window.showTextDocument(document);
}

function activeDiff(): vscode.Uri | undefined {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  return input instanceof vscode.TabInputTextDiff ? input.modified : undefined;
}

function titleOf(params: protocol.PassParams, engine: string): string {
  const target = typeof params.function === "string" ? ` on @${params.function}` : "";
  return `${params.pass}${target} (${engine === "builtin" ? "built in" : engine})`;
}

function worst(diagnostics: vscode.Diagnostic[]): "error" | "warning" | undefined {
  const has = (wanted: vscode.DiagnosticSeverity) =>
    diagnostics.some(({ severity }) => severity === wanted);
  if (has(vscode.DiagnosticSeverity.Error)) return "error";
  return has(vscode.DiagnosticSeverity.Warning) ? "warning" : undefined;
}
