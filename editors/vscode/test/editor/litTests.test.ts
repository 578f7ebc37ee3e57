// LLVM's tests: previewing a RUN line, running, regenerating and editing CHECK lines.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const fixture = (name: string) =>
  readFileSync(join(__dirname, "../../../../tests/fixtures/lit", name), "utf8");
/** Its sixth line is wrong. */
const stale = fixture("stale.ll");
const passing = stale.replace("i64", "i32");
const withFlag = fixture("run-line-flag.ll");
const workbench = useWorkbench();

void describe("a lit test", () => {
  let code: Window;

  before(async () => {
    code = await workbench.open({
      "flag.ll": withFlag,
      "stages.ll": `; RUN: opt-22 -sroa -hoist-common-insts -load x.so %s | opt-22 -passes=instsimplify
define i32 @f(i32 %x) {
  %slot = alloca i32
  store i32 %x, i32* %slot
  %copy = load i32, i32* %slot
  %none = sub i32 %copy, %x
  ret i32 %none
}
`,
      "run.ll": stale,
      "update.ll": stale,
      "edit.ll": passing,
      "utils/update_test_checks.py": fixture("update_test_checks.py"),
    });
  });
  after(() => code.page.close());

  void it("previews its RUN line with the line's flags", async () => {
    await code.clickLens("Preview gvn");
    await code.panelRow(/gvn \(LLVM 22.*changed nothing/).waitFor();
  });

  void it("previews every stage in the line's own LLVM, and names what it leaves out", async () => {
    await code.open("stages.ll");
    await code.clickLens(/Preview.*instsimplify/);
    await code.lens(/LLVM.22.*without.-load=x\.so/).waitFor();
    await code.editorLine(/ret.i32.0/).waitFor();
    await code.command("View: Close All Editors");
  });

  void it("marks the CHECK line that failed, and saves before the next run", async () => {
    await code.open("run.ll");
    await code.clickLens("Run test");
    const editor = code.page.locator(".editor-instance");
    await editor.getByText(/nearest.line.is..ret.i32.%tw/).waitFor();
    await code.page.locator(".squiggly-error").first().waitFor();
    await code.picture("lit-failure");

    await code.goTo("64 [[TWICE]]");
    for (const key of ["Delete", "Delete", "3", "2"]) await code.page.keyboard.press(key);
    await code.clickLens("Run test");
    await code.page.locator(".testing-run-glyph.codicon-testing-passed-icon").waitFor();
    assert.equal(code.read(), passing);
  });

  void it("regenerates one function as one edit, after asking", async () => {
    await code.open("update.ll");
    await code.goTo("%twice = shl");
    const question = code.lens(/2.CHECK.lines.that.a.person.wrote/);
    await code.codeAction("Regenerate the CHECK lines of @first", question);
    await code.picture("lit-regenerate");
    await code.clickLens(/^Apply/);
    await code.page.getByRole("button", { name: "Replace the CHECK lines" }).click();
    await code.page.locator(".tab", { hasText: " on @first " }).waitFor({ state: "detached" });
    const updated = await code.save();
    assert.match(updated, /; CHECK: ret i32 %twice\n[^]*; CHECK-NEXT: ret i32 0\n/);
    await code.page.keyboard.press("Control+Z");
    assert.equal(await code.save(), stale);
  });

  void it("jumps to a variable's definition, and renames in CHECK lines", async () => {
    await code.open("edit.ll");
    await code.goTo("TWICE]]");
    await code.page.keyboard.press("F12");
    await code.statusItem("Ln 5, Col 17").waitFor();
    await code.goTo("second(i32");
    await code.page.keyboard.press("F2");
    await code.page.locator(".rename-input:focus").fill("zero");
    await code.page.keyboard.press("Enter");
    assert.equal(await code.save(), passing.replaceAll("@second", "@zero"));
  });

  void it("runs a folder from the Testing view", async () => {
    await code.command("Testing: Focus on Test Explorer View");
    await code.command("Test: Run All Tests");
    const row = (label: RegExp) => code.page.locator(".test-explorer").getByLabel(label).first();
    await row(/^project \(Failed/).waitFor();
    await code.page.locator(".test-explorer .result-summary", { hasText: "3/5" }).waitFor();
    await code.picture("lit-testing-view");
  });
});
