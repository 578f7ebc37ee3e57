// The searchable list of passes, which also takes a pipeline typed freely.

import * as vscode from "vscode";

import type { Client } from "./client";
import * as protocol from "./protocol";
import { plain } from "./text";

type Choice = Pick<protocol.PassParams, "pass" | "engine">;
type Item = vscode.QuickPickItem & { choice?: Choice; isTyped?: boolean };

const recentKey = "recentPasses";
const recentCount = 8;

export class PassPicker {
  constructor(
    private readonly client: Client,
    private readonly memory: vscode.Memento,
  ) {}

  /** Asks for a pass, and runs `command` with it on the function at the cursor. */
  async run(command: "phiscope.previewPass" | "phiscope.showSteps"): Promise<void> {
    const cursor = this.client.cursor();
    // Only opt can be stepped through.
    const choice = await this.pick(cursor.uri, { ofOpt: command === "phiscope.showSteps" });
    if (choice)
      await this.client.run(command, { ...choice, ...cursor } satisfies protocol.PassParams);
  }

  /** Lists the passes of the LLVM for the file `uri`. With `ofOpt`, no built-in ones. */
  async pick(uri: string, { ofOpt }: { ofOpt: boolean }): Promise<Choice | undefined> {
    const passes = await this.client.sendRequest(protocol.listPasses, { uri });
    const recent = this.memory.get<Choice[]>(recentKey, []);
    const items = itemsFor(passes, recent);
    const choice = await ask(items.filter((item) => !ofOpt || item.choice?.engine === "opt"));
    if (!choice) return undefined;
    const others = recent.filter((other) => !isSame(other, choice));
    await this.memory.update(recentKey, [choice, ...others].slice(0, recentCount));
    return choice;
  }
}

function isSame(one: Choice, other: Choice): boolean {
  return one.pass === other.pass && one.engine === other.engine;
}

function itemsFor(passes: protocol.Pass[], recent: Choice[]): Item[] {
  const listed = passes.map(({ name, engine, description }) => ({
    label: name,
    description: [engine === "builtin" ? "built in" : engine, description]
      .filter(Boolean)
      .join(" · "),
    choice: engine === "builtin" ? { pass: name } : { pass: name, engine: "opt" as const },
  }));
  const used = recent.map(
    (choice) => listed.find((item) => isSame(item.choice, choice)) ?? pipeline(choice.pass),
  );
  const heading = (label: string) => ({ label, kind: vscode.QuickPickItemKind.Separator });
  return [
    heading("recent"),
    ...used,
    heading("passes"),
    ...listed.filter((item) => !used.includes(item)),
  ];
}

function pipeline(pass: string): Item {
  return {
    label: plain(pass),
    description: "pipeline for opt",
    choice: { pass, engine: "opt" },
    isTyped: true,
  };
}

/** What Enter takes for `typed`, unless that is only the start of a search for a listed pass. */
function meant(items: Item[], typed: string): Item | undefined {
  const exact = items.find((item) => item.choice?.pass === typed);
  const isSearch = items.some((item) => !item.isTyped && item.choice?.pass.includes(typed));
  return exact ?? (isSearch ? undefined : pipeline(typed));
}

function ask(items: Item[]): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = "A pass, or a pipeline such as sroa,instcombine or default<O2>";
  picker.items = items;
  // Set until the list on screen has caught up with the typing, which a quick Enter can outrun.
  let awaited: Item | undefined;
  picker.onDidChangeValue((value) => {
    const first = meant(items, value.trim());
    awaited = first && { ...first, alwaysShow: true };
    picker.items = awaited ? [awaited, ...items.filter((item) => item !== first)] : items;
    if (awaited) picker.activeItems = [awaited];
  });
  picker.onDidChangeActive(([active]) => {
    if (active === awaited) awaited = undefined;
  });
  picker.show();
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve((awaited ?? picker.selectedItems[0])?.choice);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
  });
}
