// What previews, steps and comparisons share: the panel, the diffs, and rows for findings.

import * as vscode from "vscode";

import type { Client } from "./client";
import { type Diff, Diffs } from "./diffs";
import { withRenderedPage } from "./explanations";
import type * as protocol from "./protocol";
import { multiline, Report, type Row } from "./report";

type Findings = Pick<protocol.Step, "findings" | "reduce">;
type Texts = Pick<protocol.Step, "before" | "after"> & Partial<Findings>;

export class Results implements vscode.Disposable {
  readonly diffs = new Diffs();
  readonly report = new Report();

  constructor(private readonly client: Client) {}

  /** With a Reduce button for its first finding. */
  diff(key: string, title: string, uri: string, texts: Texts): Diff {
    const { before, after, findings = [], reduce = [] } = texts;
    const lenses = reduce
      .slice(0, 1)
      .map((params) => ({ title: "Reduce", command: "phiscope.reduce", arguments: [params] }));
    const source = this.client.protocol2CodeConverter.asUri(uri);
    return { key, title, source, before, after, diagnostics: this.diagnostics(findings), lenses };
  }

  diagnostics(findings: Findings["findings"]): vscode.Diagnostic[] {
    return findings.map((it) =>
      withRenderedPage(this.client.protocol2CodeConverter.asDiagnostic(it)),
    );
  }

  dispose(): void {
    this.diffs.dispose();
    this.report.dispose();
  }
}

export function findingRows(
  findings: vscode.Diagnostic[],
  reduce: protocol.ReduceParams[],
  open: (place: vscode.Range) => Promise<void>,
): Row[] {
  return findings.map((finding, index) =>
    multiline({
      label: finding.message,
      description: codeOf(finding),
      icon: worst([finding]) ?? "note",
      open: () => open(finding.range),
      reduce: reduce[index],
    }),
  );
}

export function noteRows(notes: string[]): Row[] {
  return notes.map((label) => multiline({ label, icon: "note" }));
}

export function titleOf(params: protocol.PassParams, engine: string): string {
  const target = typeof params.function === "string" ? ` on @${params.function}` : "";
  return `${params.pass}${target} (${engine === "builtin" ? "built in" : engine})`;
}

export function worst(diagnostics: vscode.Diagnostic[]): "error" | "warning" | undefined {
  const has = (wanted: vscode.DiagnosticSeverity) =>
    diagnostics.some(({ severity }) => severity === wanted);
  if (has(vscode.DiagnosticSeverity.Error)) return "error";
  return has(vscode.DiagnosticSeverity.Warning) ? "warning" : undefined;
}

function codeOf({ code }: vscode.Diagnostic): string {
  return String(typeof code === "object" ? code.value : code);
}
