// Apply writes what was shown. The file is opened by a single click.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach, describe, it } from "node:test";

import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const input = `define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, i32* %slot
  %same = load i32, i32* %slot
  %twice = mul i32 %same, 2
  ret i32 %twice
}
`;
/** Stands in for a pass whose output varies: it names the value after its process. */
const varyingOpt = `#!/bin/sh
case "$*" in
  *-version*) echo "LLVM version 22.0.0"; exit;;
  *my-pass*) ;;
  *) exec cat;;
esac
echo "define i32 @f(i32 %x) {
  %run$$ = shl i32 %x, 1
  ret i32 %run$$
}"
`;
const names = ["single", "closed", "changed", "again", "setting", "varies", "failing"];
const workbench = useWorkbench();

void describe("applying a preview", () => {
  let code: Window;
  const diffTab = () => code.page.locator(".tab", { hasText: " on @f " });
  const preview = async (pass: string) => {
    await code.goTo("ret i32");
    await code.runPass(pass);
    await code.activeTab(`${pass} on @f (`).waitFor();
    await code.lens(/^Apply/).waitFor();
  };
  const apply = async () => {
    await code.clickLens(/^Apply/);
    await diffTab().waitFor({ state: "detached" });
    return code.save();
  };
  const closeFile = (name: string) =>
    code.page.locator(".tab", { hasText: name }).click({ button: "middle" });

  before(async () => {
    const files = Object.fromEntries(names.map((name) => [`${name}.ll`, input]));
    code = await workbench.open({ ...files, "varying-opt": varyingOpt });
  });
  beforeEach(async () => {
    await code.page.keyboard.press("Escape");
    await code.command("View: Close All Editors");
  });
  after(() => code.page.close());

  void it("works on a file whose tab the diff would replace", async () => {
    await code.open("single.ll");
    await preview("sroa,instcombine,dce");
    assert.match(await apply(), /shl i32 %x, 1/);
  });

  void it("runs the pipeline that was typed, not a longer recent one", async () => {
    await code.open("closed.ll");
    await preview("sroa,instcombine");
  });

  void it("works after the file has been closed", async () => {
    await code.open("closed.ll");
    await preview("sroa");
    await closeFile("closed.ll");
    assert.match(await apply(), /mul i32 %x, 2/);
  });

  void it("is refused after the file was closed, changed and opened again", async () => {
    await code.open("changed.ll");
    await preview("sroa");
    await closeFile("changed.ll");
    writeFileSync(join(code.folder, "changed.ll"), input.replace(", 2", ", 3"));
    await code.page.locator(".explorer-folders-view").getByText("changed.ll").dblclick();
    await code.editorLine(/mul.i32.%same,.3/).waitFor();
    await code.panelRow("sroa (").click();
    await code.clickLens(/^Apply/);
    await code.notification("The file has changed").waitFor();
    assert.equal(await code.page.locator(".tab.dirty").count(), 0);
  });

  void it("opens each of several previews when the update follows at once", async () => {
    await code.open("again.ll");
    code.configure({ "phiscope.runs": 2, "phiscope.opt": "opt-22" });
    await code.statusItem("LLVM 22.").waitFor();
    for (const pass of ["sroa", "mem2reg", "instcombine"]) {
      await code.open("again.ll");
      await preview(pass);
      await code.panelRow("the same in 2 runs").waitFor();
      await code.page.locator(".monaco-diff-editor .line-delete").first().waitFor();
    }
  });

  void it("writes the previewed text after the LLVM was switched", async () => {
    await code.open("setting.ll");
    code.configure({});
    await code.statusItem("LLVM 14.").waitFor();
    await preview("instcombine");
    await code.command("LLVM: Choose LLVM");
    await code.quickRow("LLVM 22.").click();
    await code.page.locator(".tab", { hasText: "setting.ll" }).click();
    await code.statusItem("LLVM 22.").waitFor();
    await diffTab().click();
    assert.match(await apply(), /shl i32 %x, 1/);
  });

  void it("writes the previewed run of a pass that varies", async () => {
    await code.open("varies.ll");
    code.configure({ "phiscope.opt": "./varying-opt", "phiscope.runs": 1 });
    await code.statusItem("LLVM 22.0.0").waitFor();
    await preview("my-pass");
    const shown = /%run\d+/.exec(await code.editorLine(/%run\d+.=/).innerText())?.[0];
    assert.equal(/%run\d+/.exec(await apply())?.[0], shown ?? assert.fail());
  });

  void it("says why an action failed", async () => {
    await code.open("failing.ll");
    code.configure({ "phiscope.opt": "no-such-opt" });
    await code.statusItem("No LLVM").waitFor();
    await code.goTo("ret i32");
    await code.codeAction("Apply instcombine with opt", code.notification("no-such-opt"));
  });
});
