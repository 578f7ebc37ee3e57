// The extension adds only presentation: every answer comes from the language server.

import * as vscode from "vscode";

import { Client } from "./client";
import { showPage } from "./explanations";
import { FramePanel } from "./frame/panel";
import { GraphPanel } from "./graph/panel";
import { showError } from "./messages";
import { pickPass } from "./passPicker";
import { Previews } from "./previews";
import { Testing } from "./testing";
import { chooseLlvm, showLlvmInStatusBar } from "./toolchain";

let running: Client | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const client = new Client(context);
  running = client;
  const previews = new Previews(client);
  const graph = new GraphPanel(client, context.extensionUri);

  const commands: Record<string, (resource?: vscode.Uri) => unknown> = {
    runPass: () => pickPass(client, context.globalState, "phiscope.previewPass"),
    stepPipeline: () => pickPass(client, context.globalState, "phiscope.showSteps"),
    applyPreview: (resource) => previews.apply(resource),
    showGraph: () => graph.show(),
    chooseLlvm: () => chooseLlvm(client),
    restart: () => client.launch(),
    showLog: () => {
      client.outputChannel.show(true);
    },
  };
  for (const [name, run] of Object.entries(commands)) {
    const command = vscode.commands.registerCommand(
      `phiscope.${name}`,
      async (resource?: vscode.Uri) => {
        try {
          await run(resource);
        } catch (error) {
          showError(error);
        }
      },
    );
    context.subscriptions.push(command);
  }
  context.subscriptions.push(
    previews,
    new Testing(client),
    graph,
    new FramePanel(client, context.extensionUri),
    showLlvmInStatusBar(client),
    vscode.commands.registerCommand("phiscope.showPage", showPage),
  );
  await client.launch();
}

export async function deactivate(): Promise<void> {
  if (running?.isRunning()) await running.stop();
}
