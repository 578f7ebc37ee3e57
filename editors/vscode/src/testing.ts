// The Testing view. The server finds and runs the tests; this shows them as a tree of folders.

import { relative, sep } from "node:path";

import * as vscode from "vscode";

import { type Client, isServed } from "./client";
import { showError } from "./messages";
import * as protocol from "./protocol";
import { messageOf } from "./text";

/** How long typing has to pause before a document is asked whether it is a test. */
const typingPauseMs = 1000;

export class Testing implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("phiscope", "LLVM lit");
  private readonly profiles = [false, true].map((verdicts) =>
    this.controller.createRunProfile(
      verdicts ? "Run, and judge what opt does" : "Run",
      vscode.TestRunProfileKind.Run,
      (request, token) => this.run(request, verdicts, token),
      !verdicts,
    ),
  );
  /** Every file and folder in the tree, by its URI. */
  private readonly items = new Map<string, vscode.TestItem>();
  private readonly listeners = new Map<number, (report: protocol.TestReport) => void>();
  private readonly disposables: { dispose(): unknown }[] = [this.controller];
  private runsStarted = 0;
  private watchesFolders = false;
  private typing?: NodeJS.Timeout;

  constructor(private readonly client: Client) {
    // A checkout of LLVM has tens of thousands, so all are looked for only once the view opens.
    this.controller.resolveHandler = this.controller.refreshHandler = () => this.discoverAll();
    client.onNotification(protocol.testEnded, (report) => {
      this.listeners.get(report.run ?? 0)?.(report);
    });
    const discoverOpen = (document: vscode.TextDocument) => {
      if (isServed(document)) void this.discover(document.uri);
    };
    this.disposables.push(
      vscode.commands.registerCommand("phiscope.runInTestingView", this.runFiles.bind(this)),
      client.onDidConfigure(() => {
        vscode.workspace.textDocuments.forEach(discoverOpen);
      }),
      vscode.workspace.onDidOpenTextDocument(discoverOpen),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (!isServed(document)) return;
        clearTimeout(this.typing);
        this.typing = setTimeout(discoverOpen, typingPauseMs, document);
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (this.watchesFolders) void this.discoverAll();
      }),
    );
  }

  /** For a lens or a code action. */
  private async runFiles({ uris, verdicts }: protocol.RunTestsParams): Promise<void> {
    const files = uris.map((uri) => this.client.protocol2CodeConverter.asUri(uri));
    await Promise.all(files.map((file) => this.discover(file)));
    const tests = files.map((file) => this.item(file));
    const request = new vscode.TestRunRequest(tests, [], this.profiles[Number(verdicts)]);
    await this.run(request, verdicts);
  }

  dispose(): void {
    clearTimeout(this.typing);
    for (const disposable of this.disposables) disposable.dispose();
  }

  private async discoverAll(): Promise<void> {
    if (!this.watchesFolders) {
      this.watchesFolders = true;
      const files = vscode.workspace.createFileSystemWatcher("**/*.ll", false, false, true);
      // A deleted folder is reported without its files.
      const anything = vscode.workspace.createFileSystemWatcher("**", true, true, false);
      files.onDidCreate((uri) => this.discover(uri));
      files.onDidChange((uri) => this.discover(uri));
      anything.onDidDelete((uri) => {
        this.remove(this.items.get(uri.toString()));
      });
      this.disposables.push(files, anything);
    }
    const folders = vscode.workspace.workspaceFolders ?? [];
    await Promise.all(folders.map(({ uri }) => this.discover(uri)));
  }

  /** Makes the tree agree with the tests that a file or a folder holds. */
  private async discover(place: vscode.Uri): Promise<void> {
    const uri = this.client.code2ProtocolConverter.asUri(place);
    // The server may be restarting. Once it is back, it is asked again.
    const found = await this.client.sendRequest(protocol.findTests, { uri }).catch(() => undefined);
    if (!found) return;
    const gone = new Set(testsIn(this.items.get(place.toString())));
    for (const { uri, line } of found) {
      const test = this.item(this.client.protocol2CodeConverter.asUri(uri));
      test.range = new vscode.Range(line, 0, line, 0);
      gone.delete(test);
    }
    for (const test of gone) this.remove(test);
  }

  /** Adds it if it is new, under its folders up to the workspace's. */
  private item(uri: vscode.Uri): vscode.TestItem {
    const known = this.items.get(uri.toString());
    if (known) return known;
    const root = vscode.workspace.getWorkspaceFolder(uri);
    const isTop = !root || relative(root.uri.fsPath, uri.fsPath) === "";
    const parent = isTop ? undefined : this.item(vscode.Uri.joinPath(uri, ".."));
    const item = this.controller.createTestItem(
      uri.toString(),
      uri.fsPath.split(sep).at(-1) ?? "",
      uri,
    );
    (parent?.children ?? this.controller.items).add(item);
    this.items.set(item.id, item);
    return item;
  }

  private remove(item: vscode.TestItem | undefined): void {
    if (!item || !this.items.delete(item.id)) return;
    const { parent } = item;
    for (const [, child] of [...item.children]) this.remove(child);
    (parent?.children ?? this.controller.items).delete(item.id);
    if (parent?.children.size === 0) this.remove(parent);
  }

  private async run(
    request: vscode.TestRunRequest,
    verdicts: boolean,
    token?: vscode.CancellationToken,
  ): Promise<void> {
    // Until all have been looked for, a folder shows only the tests that are open.
    const isWhole = request.include?.every((item) => item.children.size === 0) ?? false;
    if (!isWhole && !this.watchesFolders) await this.discoverAll();
    const excluded = new Set(request.exclude?.flatMap(testsIn));
    const included = request.include ?? [...this.controller.items].map(([, item]) => item);
    const tests = [...new Set(included.flatMap(testsIn))].filter((test) => !excluded.has(test));
    const [run, id] = [this.controller.createTestRun(request), ++this.runsStarted];
    const pending = new Set(tests);
    const cancel = new vscode.CancellationTokenSource();
    for (const source of [token, run.token])
      source?.onCancellationRequested(() => {
        cancel.cancel();
      });
    this.listeners.set(id, (report) => {
      const test = tests[report.index];
      if (test && pending.delete(test)) show(run, test, report);
    });
    try {
      for (const test of tests) {
        if (tests.length === 1) run.started(test);
        else run.enqueued(test);
      }
      const ids = new Set(tests.map((test) => test.id));
      const unsaved = vscode.workspace.textDocuments.filter(
        (it) => it.isDirty && ids.has(it.uri.toString()),
      );
      await Promise.all(unsaved.map(async (document) => document.save()));
      const uris = tests.flatMap(({ uri }) =>
        uri ? [this.client.code2ProtocolConverter.asUri(uri)] : [],
      );
      await this.client.sendRequest(protocol.runTests, { uris, verdicts, run: id }, cancel.token);
    } catch (error) {
      if (!cancel.token.isCancellationRequested) {
        showError(error);
        for (const test of pending) run.errored(test, new vscode.TestMessage(messageOf(error)));
      }
    } finally {
      this.listeners.delete(id);
      run.end();
    }
  }
}

/** The files at or under `item`. No folder is in the tree without one. */
function testsIn(item: vscode.TestItem | undefined): vscode.TestItem[] {
  if (!item) return [];
  return item.children.size === 0 ? [item] : [...item.children].flatMap(([, it]) => testsIn(it));
}

function show(run: vscode.TestRun, test: vscode.TestItem, report: protocol.TestReport): void {
  const reason = report.reason === undefined ? "" : `: ${report.reason}`;
  const output = `${report.result.toUpperCase()} ${test.label}${reason}\n${report.output}\n`;
  // The output goes to a terminal, which a test must not steer.
  run.appendOutput(output.replace(/[^\P{Cc}\n\t]/gu, "").replaceAll("\n", "\r\n"), undefined, test);
  const messages = report.failures.map(({ line, message }) => {
    const shown = new vscode.TestMessage(message);
    if (test.uri) shown.location = new vscode.Location(test.uri, new vscode.Position(line, 0));
    return shown;
  });
  switch (report.result) {
    case "pass":
    case "xfail":
      run.passed(test);
      break;
    case "fail":
    case "xpass":
      run.failed(test, messages);
      break;
    case "unsupported":
      run.skipped(test);
      break;
    case "not-run":
      run.errored(test, new vscode.TestMessage(`Not run${reason}`));
  }
}
