// Shows what two builds of opt make of one function.

import type { Client } from "./client";
import type { PassPicker } from "./passPicker";
import * as protocol from "./protocol";
import { multiline, type Row } from "./report";
import { noteRows, type Results } from "./results";
import { pickOtherOpt } from "./toolchain";

export class Comparisons {
  private shown = 0;

  constructor(
    private readonly client: Client,
    private readonly results: Results,
    private readonly picker: PassPicker,
  ) {
    client.onNotification(protocol.showComparison, (comparison) => this.show(comparison));
  }

  /** Asks for a pass and for the other build, for the function at the cursor. */
  async ask(): Promise<void> {
    const cursor = this.client.cursor();
    const choice = await this.picker.pick(cursor.uri, { ofOpt: true });
    if (choice) await compareWithAnother(this.client, { ...choice, ...cursor });
  }

  private async show(comparison: protocol.Comparison): Promise<void> {
    const { params, summary, differs, theirs, ours } = comparison;
    const [left, right] = [theirs, ours].map((it) =>
      theirs.engine === ours.engine ? it.path : it.engine,
    );
    const title = `${params.pass}: ${left ?? ""} ↔ ${right ?? ""}`;
    const diff = this.results.diff(`builds-${++this.shown}`, title, params.uri, comparison);
    const open = differs ? () => this.results.diffs.show(diff) : undefined;
    const children = [buildRow(theirs), buildRow(ours)];
    await Promise.all([
      this.results.report.show([
        { label: summary, icon: differs ? "diff" : "note", open, children },
      ]),
      open?.(),
    ]);
  }
}

export async function compareWithAnother(client: Client, run: protocol.PassParams): Promise<void> {
  const against = await pickOtherOpt(client, run.uri);
  if (against === undefined) return;
  await client.run("phiscope.compareBuilds", { ...run, against } satisfies protocol.CompareParams);
}

function buildRow({ summary, path, findings, notes }: protocol.Build): Row {
  const faults = findings.map((label) => multiline({ label, icon: "error" }));
  return {
    label: summary,
    description: path,
    icon: faults.length > 0 ? "error" : "llvm",
    children: [...faults, ...noteRows(notes)],
    isCollapsed: faults.length === 0,
  };
}
