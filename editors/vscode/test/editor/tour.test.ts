// Each view of the extension, on the tour. With PHISCOPE_SCREENSHOTS, a folder, it leaves pictures.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import type { Page } from "playwright-core";

import { fixture } from "../support/tools";
import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const tour = fixture("tour.ll");
const workbench = useWorkbench();

void describe("the tour", () => {
  let code: Window;
  let page: Page;
  before(async () => {
    code = await workbench.open({ "tour.ll": tour }, { "phiscope.opt": "opt-22" });
    ({ page } = code);
  });
  after(() => page.close());

  void it("shows the three diagnostics and the LLVM in use", async () => {
    await page.locator(".squiggly-error").first().waitFor();
    await code.statusItem("LLVM 22.").waitFor();
    await page.keyboard.press("Control+B");
    await page.keyboard.press("Control+Shift+M");
    for (const rule of ["phi-stale-entry", "undef-flow-phi", "spill-order"])
      await code.panelRow(rule).waitFor();
    await code.picture("diagnostics");
  });

  void it("links a diagnostic to its page, rendered", async () => {
    await code.panelRow("phi-stale-entry").getByText("phi-stale-entry").click();
    await code.view().locator("pre", { hasText: "phi i" }).waitFor();
    await code.closeTab();
    await code.command("View: Toggle Panel Visibility");
  });

  void it("fixes the PHI", async () => {
    await code.goTo("%raise ]");
    await code.codeAction("%raised", page.locator(".tab.dirty"));
    await page.locator(".squiggly-error").waitFor({ state: "detached" });
  });

  void it("shows a coroutine's frame on hover", async () => {
    await code.goTo("@counter");
    await code.command("Show or Focus Hover");
    await page.locator(".monaco-hover:visible table", { hasText: "%total" }).waitFor();
    await code.picture("frame");
    await page.keyboard.press("Escape");
  });

  void it("applies structurize-cfg, and one undo restores the text", async () => {
    await code.save();
    await code.goTo("br i1 %hit");
    await code.codeAction("Apply structurize-cfg", page.locator(".tab.dirty"));
    await code.editorLine(/br.i1.%more,.label.%head,.label.%missing/).waitFor({
      state: "detached",
    });
    await page.keyboard.press("Control+Z");
    // A tab is clean again only when its text is the saved one.
    await page.locator(".tab.dirty").waitFor({ state: "detached" });
  });

  void it("draws the CFG, which follows the cursor and moves it", async () => {
    await code.goTo("br i1 %hit");
    await code.command("LLVM: Show CFG");
    const graph = code.view();
    await graph.locator(".node.cursor", { hasText: "head" }).waitFor();
    assert.equal(await graph.locator("svg .edge.back").count(), 1);
    await graph.locator(".node", { hasText: "%following = add" }).click();
    await code.statusItem(`Ln ${tour.split("\n").indexOf("advance:") + 1}, Col 1`).waitFor();

    await code.goTo("%state = call");
    await graph.locator("svg .node.suspend.cursor").waitFor();
    await code.picture("graph-coroutine");
    await code.goTo("poison, %entry");
    await graph.locator("svg .node.flow.path").waitFor();
    await code.command("Show or Focus Hover");
    await code.picture("graph");
    await code.command("View: Close Editors in Other Groups");
  });

  void it("previews a built-in pass as a diff with its verdict, and applies it from there", async () => {
    await code.goTo("br i1 %hit");
    const diff = code.activeTab("structurize-cfg on @search (built in)");
    await code.codeAction("Preview structurize-cfg", diff);
    await page.locator(".monaco-diff-editor .line-delete").first().waitFor();
    await code.panelRow("@search: no difference").waitFor();
    await code.picture("preview");
    await page.locator(".monaco-diff-editor .codelens-decoration a", { hasText: "Apply" }).click();
    await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
    await page.locator(".tab.dirty").waitFor();
    await code.revert();
  });

  void it("shows what a pass of opt broke, on the result", async () => {
    await code.goTo("br i1 %empty");
    await code.runPass("structurizecfg");
    await page.locator(".tab.active", { hasText: "structurizecfg on @drain (LLVM 22." }).waitFor();
    await page.locator(".codelens-decoration a", { hasText: /Apply.anyway/ }).waitFor();
    await code.panelRow("behaves differently").click();
    await page.locator(".monaco-diff-editor .squiggly-error").first().waitFor();
    await code.picture("verdict");
    await code.closeTab();
  });

  void it("lists a free pipeline's steps, and names the one that broke the function", async () => {
    await code.goTo("br i1 %empty");
    await code.runPass("instcombine,structurizecfg,simplifycfg", "LLVM: Step Through Pipeline");
    await code.panelRow(/structurizecfg.*the first with a finding/i).waitFor();
    await page.locator(".tab.active", { hasText: /Step \d: structurizecfg/i }).waitFor();
    await code.picture("steps");
    await code.closeTab();
  });

  void it("offers recent passes first", async () => {
    await code.command("LLVM: Run Pass");
    const first = page.locator(".quick-input-list .monaco-list-row[data-index='0']");
    await first.getByText("instcombine,structurizecfg,simplifycfg").waitFor();
    await code.picture("passes");
    await page.keyboard.press("Escape");
  });

  void it("has diagnostics again after a restart", async () => {
    await code.command("LLVM: Restart Language Server");
    await code.goTo("%same = add");
    await page.keyboard.type("? ");
    await page.locator(".squiggly-error").first().waitFor();
  });
});

void describe("a folder that names its own opt, and has markup in its names", () => {
  const markup = "<img src=x> [a](command:b) $(bug) {c|d}";
  const files = {
    "markup.ll": `define void @"${markup}"() {\n"${markup}":\n  ret void\n}\n`,
    opt: "#!/bin/sh\necho 'LLVM version 99.0.0'\n",
    ".vscode/settings.json": JSON.stringify({ "phiscope.opt": "./opt" }),
  };

  void it("is obeyed when trusted, and its markup stays text", async () => {
    const code = await workbench.open(files);
    await code.statusItem("LLVM 99.0.0").waitFor();
    await code.command("LLVM: Show CFG");
    await code.view().locator(".node", { hasText: markup }).waitFor();
    assert.equal(await code.view().locator("main :is(img, image, a)").count(), 0);
    await code.page.close();
  });

  void it("chooses no program when it is not trusted", async () => {
    const code = await workbench.open(files, {
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
      "phiscope.opt": "opt-22",
    });
    await code.statusItem("Restricted Mode").waitFor();
    await code.statusItem("LLVM 22.").waitFor();
    await code.page.close();
  });
});
