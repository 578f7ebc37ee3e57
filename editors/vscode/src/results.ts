// What previews, steps and comparisons share: the panel, the diffs, and rows for findings.

import * as vscode from "vscode";

import type { Client } from "./client";
import { type Diff, Diffs } from "./diffs";
import { withRenderedPage } from "./explanations";
import type * as protocol from "./protocol";
import { multiline, Report, type Row } from "./report";

type Texts = Pick<protocol.Step, "before" | "after" | "findings">;

export class Results implements vscode.Disposable {
  readonly diffs = new Diffs();
  readonly report = new Report();

  constructor(private readonly client: Client) {}

  /** With a Reduce button for its first finding, if `origin` says where the findings come from. */
  diff(key: string, title: string, uri: string, texts: Texts, origin?: protocol.FindingSource): Diff {
    const { before, after } = texts;
    const diagnostics = this.diagnostics(texts.findings);
    const [first] = diagnostics;
    const reduce = first && reduction(first, origin);
    const lenses = reduce ? [{ title: "Reduce", command: "phiscope.reduce", arguments: [reduce] }] : [];
    const source = this.client.protocol2CodeConverter.asUri(uri);
    return { key, title, source, before, after, diagnostics, lenses };
  }

  diagnostics(findings: Texts["findings"]): vscode.Diagnostic[] {
    return findings.map((it) => withRenderedPage(this.client.protocol2CodeConverter.asDiagnostic(it)));
  }

  dispose(): void {
    this.diffs.dispose();
    this.report.dispose();
  }
}

export function findingRows(
  findings: vscode.Diagnostic[],
  open: (place: vscode.Range) => Promise<void>,
  origin?: protocol.FindingSource,
): Row[] {
  return findings.map((finding) =>
    multiline({
      label: finding.message,
      description: codeOf(finding),
      icon: worst([finding]) ?? "note",
      open: () => open(finding.range),
      reduce: reduction(finding, origin),
    }),
  );
}

export function noteRows(notes: string[]): Row[] {
  return notes.map((label) => multiline({ label, icon: "note" }));
}

/** Only a run of `opt` can be reduced. */
export function originOf(run: protocol.PassParams): protocol.FindingSource | undefined {
  return run.engine === "opt" ? { run: { ...run, version: undefined } } : undefined;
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

function reduction(
  finding: vscode.Diagnostic,
  source?: protocol.FindingSource,
): protocol.ReduceParams | undefined {
  return source && { source, code: codeOf(finding) };
}

function codeOf({ code }: vscode.Diagnostic): string {
  return String(typeof code === "object" ? code.value : code);
}
