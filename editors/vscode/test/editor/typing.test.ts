// Typing key by key, with the suggestion list open.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const files = {
  "loop.ll": `define void @f(i32 %n) {
entry:
  br label %loop.preheader
loop.preheader:
  ; here
}
`,
  "header.ll": "; here\n",
  "keywords.ll": "define void @f(ptr %p, i32 %n) {\n  ; here\n  ret void\n}\n",
  "rename.ll": "define void @f() {\n  br label %old\nold:\n  ret void\n}\n",
};
const workbench = useWorkbench();

void describe("typing", () => {
  let code: Window;
  const suggestion = (text: string) =>
    code.page
      .locator(".suggest-widget.visible .label-name")
      .getByText(text, { exact: true })
      .first();
  /** Types `text`, waits until `offered` is in the list, and presses `key`. */
  const type = async (text: string, offered: string, key: string) => {
    await code.page.keyboard.type(text, { delay: 30 });
    // On a busy machine the keys outrun the answers, and the editor then closes the list.
    await suggestion(offered)
      .waitFor({ timeout: 5000 })
      .catch(() => code.page.keyboard.press("Control+Space"));
    await suggestion(offered).waitFor();
    await code.page.keyboard.press(key);
  };
  const start = async (file: string) => {
    await code.open(file);
    await code.goTo("; here");
    await code.page.keyboard.press("Shift+End");
    await code.page.keyboard.press("Delete");
  };

  before(async () => {
    code = await workbench.open(files);
  });
  after(() => code.page.close());

  void it("leaves a new name alone on Enter, and ends the line after a finished one", async () => {
    await start("loop.ll");
    await type("br label %loop", "%loop.preheader", "Enter");
    await code.page.keyboard.type("loop:\n");
    await type("%twice = add i32 %n, %n", "%n", "Enter");
    await code.page.keyboard.type("ret void");
    assert.match(await code.save(), /br label %loop\n\s*loop:\n.*%n, %n\n\s*ret void\n/);
  });

  void it("completes a parameter's type", async () => {
    await start("header.ll");
    await type("define void @f(ptr", "ptr", "Tab");
    await code.page.keyboard.type(" %p");
    assert.equal(await code.save(), "define void @f(ptr %p)\n");
  });

  void it("completes flags and keywords", async () => {
    await start("keywords.ll");
    await type("%a = add ns", "nsw", "Tab");
    await type(" i32 %n, 1\n%b = getelementptr inb", "inbounds", "Tab");
    await type(" i8, ptr %p, i32 %a\n%c = load i32, ptr %b, ali", "align", "Tab");
    await type(" 4\n%d = zext i32 %c t", "to", "Tab");
    await code.page.keyboard.type(" i64");
    const expected = /add nsw i32.*\n.* inbounds i8.*\n.*, align 4\n.*%c to i64\n/;
    assert.match(await code.save(), expected);
  });

  void it("renames a block to `body:` without quotes", async () => {
    await code.open("rename.ll");
    await code.goTo("old:");
    await code.page.keyboard.press("F2");
    await code.page.locator(".rename-input:focus").waitFor();
    await code.page.keyboard.type("body:\n");
    assert.equal(await code.save(), files["rename.ll"].replaceAll("old", "body"));
  });
});
