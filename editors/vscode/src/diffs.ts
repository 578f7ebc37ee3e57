// Side-by-side diffs of texts that exist only in memory, with diagnostics on the right.

import { posix } from "node:path";

import * as vscode from "vscode";

import type { PassParams } from "./protocol";

const scheme = "phiscope";
/** A diff whose tab is gone can be reopened until this many others have been shown. */
const keptCount = 16;

export interface Diff {
  /** Tells this diff from the others. One that starts with `result` gets the Apply button. */
  key: string;
  title: string;
  /** The file that the texts were made from. */
  source: vscode.Uri;
  before: string;
  after: string;
  diagnostics: vscode.Diagnostic[];
  /** Parts of `after` to dim, with the reason as a hint. */
  dimmed?: vscode.Diagnostic[];
  /** Shown at the ends of lines of `before`. */
  hints?: Hint[];
  /** Shown above the first change. */
  lenses: vscode.Command[];
  /** What Apply sends to the server. */
  apply?: PassParams;
}

export interface Hint {
  line: number;
  text: string;
  tooltip: string;
}

function keyOf(uri: vscode.Uri): string | undefined {
  return uri.scheme === scheme ? uri.path.split("/")[1] : undefined;
}

export class Diffs implements vscode.Disposable {
  /** The one that was shown last comes last. */
  private readonly open = new Map<string, Diff>();
  private readonly diagnostics = vscode.languages.createDiagnosticCollection("phiscope previews");
  private readonly lensesChanged = new vscode.EventEmitter<void>();
  private readonly registrations = vscode.Disposable.from(
    this.diagnostics,
    this.lensesChanged,
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      provideTextDocumentContent: (uri) => this.get(uri)?.[isAfter(uri) ? "after" : "before"],
    }),
    vscode.languages.registerCodeLensProvider(
      { scheme },
      {
        onDidChangeCodeLenses: this.lensesChanged.event,
        provideCodeLenses: ({ uri }) => this.lenses(uri),
      },
    ),
    vscode.languages.registerInlayHintsProvider(
      { scheme },
      { provideInlayHints: (document, range) => this.hints(document, range) },
    ),
    vscode.window.tabGroups.onDidChangeTabs(() => {
      this.markOpenTabs();
    }),
  );

  async show(diff: Diff, selection?: vscode.Range): Promise<void> {
    this.open.delete(diff.key);
    this.open.set(diff.key, diff);
    this.forgetOld();
    await keepOpen(diff.source);
    const options = { preview: true, selection, preserveFocus: false };
    await vscode.commands.executeCommand(
      "vscode.diff",
      uriOf(diff, "before"),
      uriOf(diff, "after"),
      diff.title,
      options,
    );
    this.markOpenTabs();
  }

  get(uri: vscode.Uri): Diff | undefined {
    return this.open.get(keyOf(uri) ?? "");
  }

  /** Gives a diff that is open new diagnostics and lenses. */
  update(diff: Diff): void {
    if (!this.open.has(diff.key)) return;
    this.open.set(diff.key, diff);
    this.markOpenTabs();
    this.lensesChanged.fire();
  }

  async close(key: string): Promise<void> {
    await vscode.window.tabGroups.close(tabsOf(key));
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private lenses(uri: vscode.Uri): vscode.CodeLens[] {
    const diff = this.get(uri);
    if (!diff || !isAfter(uri)) return [];
    const before = diff.before.split("\n");
    const line = Math.max(
      0,
      diff.after.split("\n").findIndex((text, index) => text !== before[index]),
    );
    return diff.lenses.map(
      (command) => new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command),
    );
  }

  private hints(document: vscode.TextDocument, { start, end }: vscode.Range): vscode.InlayHint[] {
    const all = isAfter(document.uri) ? [] : (this.get(document.uri)?.hints ?? []);
    return all
      .filter(({ line }) => start.line <= line && line <= end.line)
      .map(({ line, text, tooltip }) => {
        const hint = new vscode.InlayHint(document.lineAt(line).range.end, text);
        return Object.assign(hint, { paddingLeft: true, tooltip });
      });
  }

  /** The Problems panel lists the findings of a diff only while it has a tab. */
  private markOpenTabs(): void {
    for (const diff of this.open.values()) {
      const findings =
        tabsOf(diff.key).length > 0 ? [...diff.diagnostics, ...(diff.dimmed ?? [])] : undefined;
      this.diagnostics.set(
        uriOf(diff, "after"),
        findings?.map((found) => relocate(found, diff)),
      );
    }
  }

  /** Not on a change of tabs: one may come between asking for a diff and its opening. */
  private forgetOld(): void {
    for (const key of [...this.open.keys()].slice(0, -keptCount))
      if (tabsOf(key).length === 0) this.open.delete(key);
  }
}

/** A file that was opened by a single click would give its tab to the diff. */
async function keepOpen(file: vscode.Uri): Promise<void> {
  const { activeTabGroup } = vscode.window.tabGroups;
  const isTransient = ({ input, isPreview }: vscode.Tab) =>
    isPreview && input instanceof vscode.TabInputText && input.uri.toString() === file.toString();
  if (activeTabGroup.tabs.some(isTransient))
    // Unlike `showTextDocument`, this takes a file of any size.
    await vscode.commands.executeCommand("vscode.open", file, { preview: false });
}

function uriOf({ key, source }: Diff, side: "before" | "after"): vscode.Uri {
  const name = posix.basename(source.path, ".ll");
  return vscode.Uri.from({ scheme, path: `/${key}/${name}.${side}.ll` });
}

function isAfter(uri: vscode.Uri): boolean {
  return uri.path.endsWith(".after.ll");
}

function tabsOf(key: string): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(
    ({ input }) => input instanceof vscode.TabInputTextDiff && keyOf(input.modified) === key,
  );
}

/** A finding's related places are in the result too, which has no URI that the server knows. */
function relocate(diagnostic: vscode.Diagnostic, diff: Diff): vscode.Diagnostic {
  for (const { location } of diagnostic.relatedInformation ?? [])
    location.uri = uriOf(diff, "after");
  return diagnostic;
}
