// From a real build to a bug report: logs, bitcode, LLVM's remarks and analyses, and small cases.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { after, before, beforeEach, describe, it } from "node:test";

import { llvmTool } from "../support/tools";
import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

/** LLVM 22's dse folds the volatile store into the plain one. */
const device = `define i32 @twice(i32 %x) {
  %y = mul i32 %x, 2
  ret i32 %y
}

define i32 @reset(ptr %port, i32 %x) {
  %y = mul i32 %x, 4
  store i32 256, ptr %port
  store volatile i8 1, ptr %port
  ret i32 %y
}
`;
const loops = `target triple = "x86_64-unknown-linux-gnu"

declare void @tick()

define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @tick()
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 100
  br i1 %more, label %loop, label %end
end:
  ret void
}

define i32 @again(ptr %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @widen(i8 %x) {
  %low = and i8 %x, 7
  %wide = sext i8 %low to i32
  ret i32 %wide
}
`;

const withEndlessReducer = {
  "slow/opt": `#!/bin/sh\nexec '${llvmTool("opt", 22)}' "$@"\n`,
  "slow/llvm-reduce": "#!/bin/sh\nexec sleep 600\n",
};

function logOf(module: string): string {
  const flags = ["-passes=instcombine,dse", "-print-changed", "-print-module-scope"];
  const options = { input: module, encoding: "utf8" } as const;
  return spawnSync(llvmTool("opt", 22), [...flags, "-disable-output"], options).stderr;
}

/** Each pass renames a value, until the last one crashes. */
function longLog(): string {
  const dump = (_: unknown, index: number) =>
    `*** IR Dump After DCEPass on f ***\ndefine void @f(ptr %p${index}) {\n  ret void\n}\n`;
  const crash = 'Stack dump:\n0.\tRunning pass "gvn" on function "f"\n';
  return Array.from({ length: 600 }, dump).join("") + crash;
}

function writeBitcode(code: Window, module: string): void {
  execFileSync(llvmTool("llvm-as", 22), ["-o", join(code.folder, "device.bc")], { input: module });
}

const workbench = useWorkbench();

void describe("from a build to a report", () => {
  let code: Window;
  const untitled = () => code.activeTab("Untitled").waitFor();

  const reduceFirstFinding = async () => {
    const finding = code.panelRow("@reset behaves differently");
    await finding.hover();
    await finding.getByRole("button", { name: "Reduce" }).click();
  };

  before(async () => {
    const files = { "loops.ll": loops, "device.ll": device, "device.bc": "" };
    code = await workbench.open({
      ...files,
      ...withEndlessReducer,
      "build.log": logOf(device),
      "long.txt": longLog(),
    });
  });
  beforeEach(() => code.page.keyboard.press("Escape"));
  after(() => code.page.close());

  void it("gives LLVM's reason for a loop that is not vectorised, on its line", async () => {
    await code.goTo("%next = add");
    const reason = code.editorLine(/call.void.@tick\(\).*call.instruction.cannot.be.vectorized/);
    await code.codeAction("Why was this loop not vectorised?", reason);
    await code.panelRow("Line 10: loop not vectorized").click();
    await code.statusItem("Ln 10,").waitFor();
  });

  void it("shows a trip count until the function is edited", async () => {
    const hint = code.editorLine(/loop:.*trip.count.100/);
    await code.codeAction("Show scalar evolution", hint);
    await code.picture("analyses");
    await code.goTo("100\n");
    await code.page.keyboard.type("2");
    await hint.waitFor({ state: "detached" });
    await code.save();
  });

  void it("puts a preview's remarks on the left of its diff, and compares two builds", async () => {
    await code.goTo("ret i32 %v");
    await code.runPass("gvn");
    const hint = code.editorLine(/%v.=.load.*✓.load.of.type.i32.eliminated/);
    await hint.waitFor();
    await code.lens("Apply").waitFor();
    await code.picture("remarks");

    await code.closeTab();
    await code.goTo("sext");
    await code.runPass("instcombine", "LLVM: Compare Two Builds");
    await code.quickRow("LLVM 14.").click();
    await code.panelRow(/LLVM 14\..* and LLVM 22\..* give different results/).waitFor();
    await code.editorLine(/zext.nneg/).waitFor();
    await code.picture("comparison");
  });

  void it("extracts a function as a lit test", async () => {
    await code.open("device.ll");
    await code.goTo("store volatile");
    const picker = code.page.getByPlaceholder("A pass, or a pipeline");
    await code.codeAction("Extract @reset as a lit test", picker);
    await code.page.keyboard.type("dse");
    await code.page.keyboard.press("Enter");
    await untitled();
    await code.editorLine(/RUN:.opt.*dse/).waitFor();
    assert.equal(await code.editorLine("@twice").count(), 0);
  });

  void it("steps through a log, and names the first bad step", async () => {
    await code.open("build.log");
    await code.clickLens("Step through this log");
    await code.panelRow(/dse.*@reset · the first with a finding/).waitFor();
    await code.activeTab(/Step 3: dse \(build.log\)/).waitFor();
    await code.lens("Reduce").waitFor();
    await code.picture("log");
    await code.panelRow("2. instcombine").click();
    await code.editorLine(/shl.i32.%x,.2/).waitFor();
  });

  void it("reduces the finding of a log's step, and writes the report", async () => {
    await reduceFirstFinding();
    await code.panelRow(/behavior-changed in dse \(LLVM 22\..*lines/).waitFor();
    await untitled();
    await code.editorLine(/store.volatile/).waitFor();
    assert.equal(await code.editorLine(/shl|mul/).count(), 0);
    await code.picture("reduced");
    await code.panelRow("Write the bug report").click();
    await code.editorLine(/^#.`dse`.miscompiles/).waitFor();
  });

  void it("lists a long log in groups, and opens the one with the crash", async () => {
    await code.open("long.txt");
    await code.clickLens("Step through this log");
    await code.panelRow(/600\. gvn.*the first with a finding/).waitFor();
    await code.panelRow("Steps 501 to 600").waitFor();
    await code.panelRow('Running pass "gvn"').waitFor();
    await code.picture("long-log");
  });

  void it("opens bitcode as read-only IR that follows the file", async () => {
    writeBitcode(code, device);
    await code.open("device.bc");
    await code.activeTab("device.bc.ll").waitFor();
    await code.editorLine(/mul.i32.%x,.2/).click();
    await code.page.keyboard.type("x");
    await code.page.locator(".monaco-editor-overlaymessage", { hasText: "read-only" }).waitFor();
    await code.runPass("instcombine");
    await code.lens("instcombine (LLVM 22.").waitFor();
    assert.equal(await code.lens(/^Apply/).count(), 0);
    await code.closeTab();

    writeBitcode(code, device.replace("%y = mul i32 %x, 2", "%y = udiv i32 %x, 0"));
    await code.editorLine(/udiv.i32.%x,.0/).waitFor();
    await code.page.keyboard.press("Control+Shift+O");
    await code.quickRow("@reset").waitFor();
    await code.picture("bitcode");
  });

  void it("shows how far a reduction is, and the smallest case so far on Cancel", async () => {
    code.configure({ "phiscope.opt": "slow/opt" });
    await code.open("device.ll");
    await code.page.locator(".statusbar-item[aria-label*='slow/opt']").waitFor();
    await code.goTo("store volatile");
    await code.runPass("dse");
    await code.clickLens("Reduce");
    const progress = code.notification(/Reducing.*\d+ lines/);
    await progress.waitFor();
    await code.picture("reducing");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await code.panelRow("cancelled, so this is the smallest case so far").waitFor();
    await untitled();
    assert.equal(code.read("device.ll"), device);
  });
});

void describe("a workspace that is not trusted", () => {
  void it("runs llvm-dis only with consent", async () => {
    const settings = {
      "security.workspace.trust.enabled": true,
      "security.workspace.trust.startupPrompt": "never",
    };
    const code = await workbench.open({ "device.ll": device, "device.bc": "" }, settings);
    writeBitcode(code, device);
    await code.open("device.bc");
    await code.page.getByRole("button", { name: "Cancel" }).click();
    await code.view().getByText("only with your consent").waitFor();
    await code.page.locator(".tab.active").click({ button: "middle" });
    await code.open("device.bc");
    await code.page.getByRole("button", { name: "Run llvm-dis" }).click();
    await code.activeTab("device.bc.ll").waitFor();
    await code.page.close();
  });
});
