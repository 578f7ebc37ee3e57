// The panel that lists the latest verdict with its findings, or the steps of a pipeline.

import * as vscode from "vscode";

import { showError } from "./messages";
import type { ReduceParams } from "./protocol";

export interface Row {
  /** For a top row that {@link Report.update} may replace. */
  key?: string;
  label: string;
  description?: string;
  icon: keyof typeof icons;
  open?: () => Promise<void>;
  /** Gives the row a Reduce button. */
  reduce?: ReduceParams;
  children?: Row[];
  isCollapsed?: boolean;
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
  filter: icon("filter"),
  remarks: icon("comment-discussion"),
  missed: icon("circle-slash", "problemsWarningIcon.foreground"),
  reduced: icon("fold"),
  report: icon("report"),
  file: icon("file-code"),
  copy: icon("copy"),
  group: icon("list-ordered"),
  none: icon("blank"),
};

export class Report implements vscode.Disposable {
  private rows: Row[] = [];
  private readonly parents = new WeakMap<Row, Row>();
  private readonly changed = new vscode.EventEmitter<undefined>();
  private readonly view = vscode.window.createTreeView<Row>("phiscope.report", {
    treeDataProvider: {
      onDidChangeTreeData: this.changed.event,
      getChildren: (row) => (row ? row.children : this.rows),
      getParent: (row) => this.parents.get(row),
      getTreeItem: itemOf,
    },
  });
  private readonly registrations = vscode.Disposable.from(
    this.changed,
    this.view,
    vscode.commands.registerCommand("phiscope.openRow", (row: Row) =>
      row.open?.().catch(showError),
    ),
  );

  async show(rows: Row[]): Promise<void> {
    this.set(rows);
    await vscode.commands.executeCommand("setContext", "phiscope.hasReport", true);
    await vscode.commands.executeCommand("phiscope.report.focus", { preserveFocus: true });
  }

  /** Keeps the other rows, from which `row` came. */
  async showOnTop(row: Row): Promise<void> {
    await this.show([row, ...this.rows]);
    await this.select(row);
  }

  /** Replaces the top row that has the same key, if that is still shown. */
  update(row: Row): void {
    if (this.rows.some(({ key }) => key === row.key))
      this.set(this.rows.map((old) => (old.key === row.key ? row : old)));
  }

  /** Scrolls to a row and to its first child, and expands those above it. */
  async select(row: Row): Promise<void> {
    const child = row.children?.[0];
    if (child) await this.view.reveal(child, { select: false, focus: false });
    await this.view.reveal(row, { select: true, focus: false });
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private set(rows: Row[]): void {
    this.rows = rows;
    const adopt = (row: Row) => {
      for (const child of row.children ?? []) {
        this.parents.set(child, row);
        adopt(child);
      }
    };
    rows.forEach(adopt);
    this.changed.fire(undefined);
  }
}

/** A row has one line, so a label's further lines become rows under it. */
export function multiline(row: Row): Row {
  const [label = "", ...rest] = row.label.trimEnd().split("\n");
  const lines = rest.map((line): Row => ({ label: line, icon: "none", open: row.open }));
  return { ...row, label, children: lines };
}

function itemOf(row: Row): vscode.TreeItem {
  const { Collapsed, Expanded, None } = vscode.TreeItemCollapsibleState;
  const state = row.isCollapsed ? Collapsed : Expanded;
  const item = new vscode.TreeItem(row.label, row.children?.length ? state : None);
  if (row.reduce) item.contextValue = "reducible";
  item.description = row.description;
  item.tooltip = row.label;
  item.iconPath = icons[row.icon];
  if (row.open) item.command = { command: "phiscope.openRow", title: "Open", arguments: [row] };
  return item;
}
