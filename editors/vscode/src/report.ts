// The panel that lists the latest verdict with its findings, or the steps of a pipeline.

import * as vscode from "vscode";

export interface Row {
  label: string;
  description?: string;
  icon: keyof typeof icons;
  open?: () => Promise<void>;
  children?: Row[];
}

function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(
    name,
    colour === undefined ? undefined : new vscode.ThemeColor(colour),
  );
}

const icons = {
  passed: icon("pass", "testing.iconPassed"),
  error: icon("error", "problemsErrorIcon.foreground"),
  warning: icon("warning", "problemsWarningIcon.foreground"),
  pending: icon("loading~spin"),
  note: icon("info"),
  diff: icon("diff"),
  run: icon("play"),
  llvm: icon("chip"),
  none: icon("blank"),
};

export class Report implements vscode.Disposable {
  private rows: Row[] = [];
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    vscode.commands.registerCommand("phiscope.openRow", (row: Row) => row.open?.()),
    vscode.window.registerTreeDataProvider<Row>("phiscope.report", {
      onDidChangeTreeData: this.changed.event,
      getChildren: (row) => (row ? row.children : this.rows),
      getTreeItem: itemOf,
    }),
  );

  async set(rows: Row[]): Promise<void> {
    this.rows = rows;
    this.changed.fire(undefined);
    await vscode.commands.executeCommand("setContext", "phiscope.hasReport", true);
  }

  async reveal(): Promise<void> {
    await vscode.commands.executeCommand("phiscope.report.focus", { preserveFocus: true });
  }

  dispose(): void {
    this.registrations.dispose();
  }
}

/** A row has one line, so a label's further lines become rows under it. */
export function multiline(row: Row): Row {
  const [label = "", ...rest] = row.label.trimEnd().split("\n");
  const lines = rest.map((line): Row => ({ label: line, icon: "none", open: row.open }));
  return { ...row, label, children: lines };
}

function itemOf(row: Row): vscode.TreeItem {
  const { Expanded, None } = vscode.TreeItemCollapsibleState;
  const item = new vscode.TreeItem(row.label, row.children?.length ? Expanded : None);
  item.description = row.description;
  item.tooltip = row.label;
  item.iconPath = icons[row.icon];
  if (row.open) item.command = { command: "phiscope.openRow", title: "Open", arguments: [row] };
  return item;
}
