// Lists the steps of a pipeline or of a compiler's log, and opens the diff of each.

import { posix } from "node:path";

import * as vscode from "vscode";

import type { Client } from "./client";
import * as protocol from "./protocol";
import type { Row } from "./report";
import { findingRows, noteRows, type Results, titleOf, worst } from "./results";
import { plain } from "./text";

/** In a longer list, a step shows its verdict only when asked, unless it has a finding. */
const mostExpanded = 20;
/** VS Code is sent all the children of a row at once, and stalls on tens of thousands. */
const groupLength = 500;

/** Steps from either source. */
interface Run extends Pick<protocol.Log, "uri" | "summary" | "steps"> {
  /** Tells its diffs from those of other runs. */
  key: string;
  blamed?: number | null;
  title: string;
  /** For the title of a step's diff. */
  engine: string;
  /** The icon if no step has a finding. */
  whenClean: Row["icon"];
  texts: (index: number) => Promise<protocol.Step | undefined>;
}

export class Steps {
  private pipelinesShown = 0;

  constructor(
    private readonly client: Client,
    private readonly results: Results,
  ) {
    client.onNotification(protocol.showSteps, (steps) => this.show(this.ofPipeline(steps)));
    client.onNotification(protocol.showLogSteps, (log) => this.show(this.ofLog(log)));
  }

  private ofPipeline(pipeline: protocol.Steps): Run {
    const { params, engine, steps } = pipeline;
    return {
      ...pipeline,
      key: `step-${++this.pipelinesShown}`,
      uri: params.uri,
      title: titleOf(params, engine),
      whenClean: "passed",
      texts: (index) => Promise.resolve(steps[index]),
    };
  }

  /** A log can have tens of thousands of steps, so the texts of each are fetched when it opens. */
  private ofLog(log: protocol.Log): Run {
    const name = posix.basename(vscode.Uri.parse(log.uri).path);
    return {
      ...log,
      key: `log-${log.id}`,
      title: name,
      engine: name,
      // A log may lack what a verdict needs.
      whenClean: "note",
      texts: (index) => this.client.sendRequest(protocol.getLogStep, { log: log.id, index }),
    };
  }

  /** With `only`, the steps on other functions are left out. */
  private async show(run: Run, only?: string): Promise<void> {
    const shown = [...run.steps.entries()].filter(
      ([, step]) => only === undefined || (step.function ?? only) === only,
    );
    const rows = shown.map(([index, step]) => this.row(run, index, step));
    const first = rows.find(({ icon }) => icon !== "diff");
    const { report } = this.results;
    await report.show([
      {
        label: run.summary,
        description: run.title,
        icon: typeof run.blamed === "number" ? "error" : run.whenClean,
        children: [...this.filterRow(run, only), ...grouped(rows)],
      },
    ]);
    await Promise.all([first && report.select(first), (first ?? rows[0])?.open?.()]);
  }

  private row(run: Run, index: number, step: protocol.LogEntry): Row {
    const open = async (place?: vscode.Range) => {
      const texts = await run.texts(index);
      if (!texts) return;
      const title = `Step ${index + 1}: ${step.pass} (${run.engine})`;
      const diff = this.results.diff(`${run.key}-${index}`, title, run.uri, texts);
      await this.results.diffs.show(diff, place);
    };
    const findings = this.results.diagnostics(step.findings);
    return {
      label: `${index + 1}. ${step.pass}`,
      description: [
        step.function && `@${step.function}`,
        index === run.blamed && "the first with a finding",
      ]
        .filter(Boolean)
        .join(" · "),
      icon: worst(findings) ?? "diff",
      open: () => open(),
      children: [...findingRows(findings, step.reduce, open), ...noteRows(step.notes)],
      isCollapsed: findings.length === 0 && run.steps.length > mostExpanded,
    };
  }

  private filterRow(run: Run, only?: string): Row[] {
    const names = [...new Set(run.steps.flatMap((step) => step.function ?? []))].sort();
    const open = async () => {
      const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { name?: string }>([
        { label: "All functions" },
        ...names.map((name) => ({ label: plain(`@${name}`), name })),
      ]);
      if (choice) await this.show(run, choice.name);
    };
    const label = only === undefined ? "Follow one function…" : `Following @${only}…`;
    return names.length > 1 ? [{ label, icon: "filter", open }] : [];
  }
}

function grouped(steps: Row[]): Row[] {
  if (steps.length <= groupLength) return steps;
  return Array.from({ length: Math.ceil(steps.length / groupLength) }, (_, index) => {
    const children = steps.slice(index * groupLength, (index + 1) * groupLength);
    const [from, to] = [children[0], children.at(-1)].map((step) => parseInt(step?.label ?? ""));
    const label = `Steps ${String(from)} to ${String(to)}`;
    const icon = children.find((step) => step.icon !== "diff")?.icon ?? "group";
    return { label, icon, children, isCollapsed: true };
  });
}
