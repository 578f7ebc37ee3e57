// The packaged extension in real VS Code. PHISCOPE_SERVER is the binary to package. With
// PHISCOPE_SCREENSHOTS, a folder, the tour runs in both themes and leaves a picture of each scene.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import type { FrameLocator, Locator, Page } from "playwright-core";

import { Workbench } from "./workbench";

const {
  PHISCOPE_SERVER: server,
  PHISCOPE_SCREENSHOTS: screenshots,
  LLVM_22_BIN: llvm,
} = process.env;
const opt = llvm === undefined ? "opt-22" : join(llvm, "opt");
const tour = readFileSync(join(__dirname, "../../../tests/fixtures/tour.ll"), "utf8");
const themes = {
  dark: "Dark Modern",
  ...(screenshots === undefined ? {} : { light: "Light Modern" }),
};
const trusted = { "security.workspace.trust.enabled": false };
const workbench = new Workbench();

before(() => workbench.start(server ?? assert.fail("PHISCOPE_SERVER is not set")));
after(() => workbench.stop());

/** Types into the quick input, and takes the entry that has `label`. */
async function choose(page: Page, typed: string, label = typed): Promise<void> {
  await page.locator(".quick-input-box input").fill(typed);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
}

async function command(page: Page, name: string): Promise<void> {
  await page.keyboard.press("F1");
  await choose(page, `>${name}`, name);
}

async function closeTab(page: Page): Promise<void> {
  await page.locator(".tab.active").click({ button: "middle" });
  await page.locator(".tab.active", { hasText: "tour.ll" }).click();
}

/** Puts the cursor where `needle` starts in the tour, whose lines must not have moved. */
async function goTo(page: Page, needle: string): Promise<void> {
  const lines = tour.slice(0, tour.indexOf(needle)).split("\n");
  await page.keyboard.press("F1");
  await choose(page, `:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`, `line ${lines.length}`);
}

async function codeAction(
  page: Page,
  title: string,
  beforeChoosing?: () => Promise<void>,
): Promise<void> {
  await page.keyboard.press("Control+.");
  const row = page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
  await row.waitFor();
  // The list ignores the mouse until it has moved.
  const box = (await row.boundingBox()) ?? assert.fail();
  await page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 4 });
  await beforeChoosing?.();
  await row.click();
}

async function runPass(page: Page, name: string, pass: string): Promise<void> {
  await command(page, name);
  await page.getByPlaceholder("A pass, or a pipeline").waitFor();
  await choose(page, pass);
}

function editorLine(page: Page, text: string | RegExp): Locator {
  return page.locator(".editor-instance .view-line", { hasText: text }).first();
}

function listRow(page: Page, text: string | RegExp): Locator {
  return page.locator(".part.panel .monaco-list-row", { hasText: text }).first();
}

function statusItem(page: Page, text: string | RegExp): Locator {
  return page.locator(".statusbar-item", { hasText: text });
}

function graphOf(page: Page): FrameLocator {
  return page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
}

for (const [shade, theme] of Object.entries(themes)) {
  void describe(`the tour, in a ${shade} theme`, () => {
    let page: Page;
    const picture = async (scene: string) => {
      if (screenshots === undefined) return;
      await page.waitForTimeout(1500);
      await page.screenshot({ path: join(screenshots, `${scene}-${shade}.png`) });
    };

    before(async () => {
      const settings = { ...trusted, "workbench.colorTheme": theme, "phiscope.opt": opt };
      page = await workbench.open({ "tour.ll": tour }, settings);
    });
    after(() => page.close());

    void it("shows the three diagnostics and the LLVM in use", async () => {
      await page.locator(".squiggly-error").first().waitFor();
      await statusItem(page, "LLVM 22.").waitFor();
      await page.keyboard.press("Control+B");
      await page.keyboard.press("Control+Shift+M");
      for (const code of ["phi-stale-entry", "undef-flow-phi", "spill-order"])
        await listRow(page, code).waitFor();
      await picture("diagnostics");
    });

    void it("links a diagnostic to its page", async () => {
      await listRow(page, "phi-stale-entry").getByText("phi-stale-entry").click();
      await page.locator(".tab.active", { hasText: "phi-stale-entry.md" }).waitFor();
      await closeTab(page);
      await command(page, "View: Toggle Panel Visibility");
    });

    void it("fixes the PHI", async () => {
      await goTo(page, "%raise ]");
      await codeAction(page, "%raised");
      await page.locator(".squiggly-error").waitFor({ state: "detached" });
    });

    void it("shows a coroutine's frame on hover", async () => {
      await goTo(page, "@counter");
      await command(page, "Show or Focus Hover");
      await page.locator(".monaco-hover:visible table", { hasText: "%total" }).waitFor();
      await picture("frame");
      await page.keyboard.press("Escape");
    });

    void it("applies structurize-cfg, and one undo restores the text", async () => {
      await command(page, "File: Save");
      await goTo(page, "br i1 %hit");
      await codeAction(page, "Apply structurize-cfg", () => picture("quick-fix"));
      await editorLine(page, /br.i1.%more,.label.%head,.label.%missing/).waitFor({
        state: "detached",
      });
      await page.locator(".tab.dirty").waitFor();
      await page.keyboard.press("Control+Z");
      // A tab is clean again only when its text is the saved one.
      await page.locator(".tab.dirty").waitFor({ state: "detached" });
    });

    void it("draws the CFG, which follows the cursor and moves it", async () => {
      await goTo(page, "br i1 %hit");
      await command(page, "LLVM: Show CFG");
      const graph = graphOf(page);
      await graph.locator(".node.cursor", { hasText: "head" }).waitFor();
      assert.equal(await graph.locator("svg .edge.back").count(), 1);
      await graph.locator(".node", { hasText: "%following = add" }).click();
      await statusItem(page, `Ln ${tour.split("\n").indexOf("advance:") + 1}, Col 1`).waitFor();

      await goTo(page, "%state = call");
      await graph.locator("svg .node.suspend.cursor").waitFor();
      await picture("graph-coroutine");
      await goTo(page, "poison, %entry");
      await graph.locator("svg .node.flow.path").waitFor();
      await command(page, "Show or Focus Hover");
      await picture("graph");
      await command(page, "View: Close Editors in Other Groups");
    });

    void it("previews a built-in pass as a diff with its verdict, and applies it from there", async () => {
      await goTo(page, "br i1 %hit");
      await codeAction(page, "Preview structurize-cfg");
      await page
        .locator(".tab.active", { hasText: "structurize-cfg on @search (built in)" })
        .waitFor();
      await page.locator(".monaco-diff-editor .line-delete").first().waitFor();
      await listRow(page, /no difference on \d+ inputs/i).waitFor();
      await picture("preview");
      await page
        .locator(".monaco-diff-editor .codelens-decoration a", { hasText: "Apply" })
        .click();
      await page.locator(".monaco-diff-editor").waitFor({ state: "detached" });
      await page.locator(".tab.dirty").waitFor();
      await command(page, "File: Revert File");
    });

    void it("shows what a pass of opt broke, on the result", async () => {
      await goTo(page, "br i1 %empty");
      await runPass(page, "LLVM: Run Pass", "structurizecfg");
      await page
        .locator(".tab.active", { hasText: "structurizecfg on @drain (LLVM 22." })
        .waitFor();
      await page.locator(".codelens-decoration a", { hasText: /Apply.anyway/ }).waitFor();
      await listRow(page, "behaves differently").click();
      await page.locator(".monaco-diff-editor .squiggly-error").first().waitFor();
      await picture("verdict");
      await closeTab(page);
    });

    void it("lists a free pipeline's steps, and names the one that broke the function", async () => {
      await goTo(page, "br i1 %empty");
      await runPass(page, "LLVM: Step Through Pipeline", "instcombine,structurizecfg,simplifycfg");
      await listRow(page, /structurizecfg.*the first with a finding/i).waitFor();
      await page.locator(".tab.active", { hasText: /Step \d: structurizecfg/i }).waitFor();
      await picture("steps");
      await closeTab(page);
    });

    void it("offers recent passes first", async () => {
      await command(page, "LLVM: Run Pass");
      const first = page.locator(".quick-input-list .monaco-list-row[data-index='0']");
      await first.getByText("instcombine,structurizecfg,simplifycfg").waitFor();
      await picture("passes");
      await page.keyboard.press("Escape");
    });

    void it("has diagnostics again after a restart", async () => {
      await command(page, "LLVM: Restart Language Server");
      await goTo(page, "%same = add");
      await page.keyboard.type("? ");
      await page.locator(".squiggly-error").first().waitFor();
    });
  });
}

void describe("a folder that names its own opt, and has markup in its names", () => {
  const markup = "<img src=x> [a](command:b) $(bug) {c|d}";
  const files = {
    "markup.ll": `define void @"${markup}"() {\n"${markup}":\n  ret void\n}\n`,
    opt: "#!/bin/sh\necho 'LLVM version 99.0.0'\n",
    ".vscode/settings.json": JSON.stringify({ "phiscope.opt": "./opt" }),
  };

  void it("is obeyed when trusted, and its markup stays text", async () => {
    const page = await workbench.open(files, trusted);
    await statusItem(page, "LLVM 99.0.0").waitFor();
    await command(page, "LLVM: Show CFG");
    await graphOf(page).locator(".node", { hasText: markup }).waitFor();
    assert.equal(await graphOf(page).locator("main :is(img, image, a)").count(), 0);
    await page.close();
  });

  void it("chooses no program when it is not trusted", async () => {
    const page = await workbench.open(files, {
      "security.workspace.trust.startupPrompt": "never",
      "phiscope.opt": opt,
    });
    await statusItem(page, "Restricted Mode").waitFor();
    await statusItem(page, "LLVM 22.").waitFor();
    await page.close();
  });
});
