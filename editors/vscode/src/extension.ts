// The extension adds only presentation: every answer comes from the language server.

import * as vscode from "vscode";

import { Bitcode } from "./bitcode";
import { Cases } from "./cases";
import { Client, isServed } from "./client";
import { Comparisons } from "./comparisons";
import { showPage } from "./explanations";
import { FramePanel } from "./frame/panel";
import { GraphPanel } from "./graph/panel";
import { chooseLog, offerToReadLogs } from "./logs";
import { showError } from "./messages";
import { PassPicker } from "./passPicker";
import { Previews } from "./previews";
import type * as protocol from "./protocol";
import type { Row } from "./report";
import { Results } from "./results";
import { Steps } from "./steps";
import { Testing } from "./testing";
import { chooseLlvm, showLlvmInStatusBar } from "./toolchain";

type Features = Awaited<ReturnType<typeof start>>;

let running: Client | undefined;

const annotate =
  (analysis: protocol.Analysis) =>
  ({ client }: Features) =>
    client.run("phiscope.annotate", { ...client.cursor(), analysis });

const commands: Record<string, (features: Features, argument: never) => unknown> = {
  runPass: ({ picker }) => picker.run("phiscope.previewPass"),
  stepPipeline: ({ picker }) => picker.run("phiscope.showSteps"),
  stepLog: async ({ client }, resource?: vscode.Uri) => {
    const log = await chooseLog(resource);
    if (log) await client.run("phiscope.readLog", log);
  },
  comparePass: ({ comparisons }) => comparisons.ask(),
  applyPreview: ({ previews }, resource?: vscode.Uri) => previews.apply(resource),
  showScalarEvolution: annotate("scalar-evolution"),
  showDivergence: annotate("divergence"),
  whyNotVectorized: ({ client }) => client.run("phiscope.explainLoop", client.cursor()),
  hideLlvmHints: ({ client }) => client.run("phiscope.hideHints", client.cursor()),
  extractFunction: ({ cases }) => cases.askAndExtract(),
  extractAs: ({ cases }, params: protocol.ExtractParams) => cases.extract(params),
  reduceFinding: ({ client }, { reduce }: Row) => client.run("phiscope.reduce", reduce),
  showGraph: ({ graph }) => graph.show(),
  chooseLlvm: ({ client }) => chooseLlvm(client),
  restart: ({ client }) => client.launch(),
  showLog: ({ client }) => {
    client.outputChannel.show(true);
  },
};

/** Any text file may be a compiler's log. So the server starts only when there is work for it. */
export function activate(context: vscode.ExtensionContext): void {
  let started: Promise<Features> | undefined;
  const features = () => (started ??= start(context));
  const startFor = (document: vscode.TextDocument) => {
    if (isServed(document)) void features();
  };
  for (const [name, run] of Object.entries(commands)) {
    const command = vscode.commands.registerCommand(`phiscope.${name}`, async (argument: never) => {
      try {
        await run(await features(), argument);
      } catch (error) {
        showError(error);
      }
    });
    context.subscriptions.push(command);
  }
  context.subscriptions.push(
    offerToReadLogs(),
    new Bitcode(async () => (await features()).client),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.commands.registerCommand("phiscope.showPage", showPage),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

async function start(context: vscode.ExtensionContext) {
  const client = new Client(context);
  running = client;
  const results = new Results(client);
  const picker = new PassPicker(client, context.globalState);
  const graph = new GraphPanel(client, context.extensionUri);
  const features = {
    client,
    picker,
    graph,
    previews: new Previews(client, results),
    steps: new Steps(client, results),
    comparisons: new Comparisons(client, results, picker),
    cases: new Cases(client, results, picker),
  };
  context.subscriptions.push(
    results,
    graph,
    new Testing(client),
    new FramePanel(client, context.extensionUri),
    showLlvmInStatusBar(client),
  );
  await client.launch();
  return features;
}

export async function deactivate(): Promise<void> {
  if (running?.isRunning()) await running.stop();
}
