// Which LLVM is used, when plain `opt` is 14 and `opt-22` is on PATH too.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const twice = (attributes: string) =>
  `define i32 @f(i32 %x) ${attributes} {\n  %y = mul i32 %x, 2\n  ret i32 %y\n}\n`;
const files = {
  "old.ll": twice("readnone"),
  "new.ll": twice("memory(none)"),
  "optnone.ll": twice("noinline optnone"),
};
const workbench = useWorkbench();

void describe("two LLVMs and no setting", () => {
  let code: Window;
  const preview = async (file: string, pass: string) => {
    await code.open(file);
    await code.goTo("ret i32");
    await code.runPass(pass);
  };

  before(async () => {
    code = await workbench.open(files);
  });
  after(() => code.page.close());

  void it("keeps to plain opt for a file that it reads, and takes the newest for another", async () => {
    await code.statusItem("LLVM 14.").waitFor();
    await preview("new.ll", "instcombine");
    await code.activeTab("instcombine on @f (LLVM 22.").waitFor();
    await code.closeTab();
    await code.statusItem("LLVM 22.").waitFor();
  });

  void it("offers to run a pass on an optnone function anyway", async () => {
    await preview("optnone.ll", "instcombine");
    await code.panelRow("Run it anyway").click();
    await code.editorLine(/shl.i32.%x,.1/).waitFor();
    await code.closeTab();
  });

  void it("reports a usage error as one, names the LLVM and offers another", async () => {
    await preview("new.ll", "loop(instcombine)");
    const message = code.notification("LLVM 22.");
    assert.doesNotMatch(await message.innerText(), /crash/);
    await message.getByText("Choose LLVM").click();
    await code.quickRow("LLVM 14.").click();
    await code.statusItem("LLVM 14.").waitFor();
  });

  void it("clears the errors of an LLVM when another is chosen from one", async () => {
    await code.goTo("memory(none)");
    await code.page.keyboard.type(" ");
    await code.save();
    await code.page.locator(".squiggly-error").first().waitFor();
    await code.page.keyboard.press("Control+Shift+M");
    await code.panelRow("LLVM 14.").waitFor();
    await code.goTo("memory(none)");
    await code.codeAction("Choose LLVM", code.quickRow("LLVM 22."));
    await code.quickRow("LLVM 22.").click();
    await code.page.locator(".squiggly-error").waitFor({ state: "detached" });
  });
});
