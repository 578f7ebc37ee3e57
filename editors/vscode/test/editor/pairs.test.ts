// A pair of @src and @tgt, judged while it is typed.

import { after, before, describe, it } from "node:test";

import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const twice = (name: string, instruction: string) =>
  `define i8 @${name}(i8 %x) {\n  %r = ${instruction}\n  ret i8 %r\n}\n`;
const files = {
  "pair.ll": `${twice("src", "mul i8 %x, 2")}\n${twice("tgt", "shl i8 %x, 1")}`,
  "fold.ll": twice("f", "mul i8 %x, 4"),
};
const workbench = useWorkbench();

void describe("a pair", () => {
  let code: Window;
  before(async () => {
    code = await workbench.open(files);
  });
  after(() => code.page.close());

  void it("has a lens that changes when @tgt is edited", async () => {
    await code.lens(/@tgt:.proved/).waitFor();
    await code.goTo("i8 %x, 1");
    await code.page.keyboard.type("nuw ");
    await code.lens(/@tgt:.differs/).waitFor();
    await code.page.locator(".squiggly-error").first().waitFor();
    await code.editorLine(/shl.*poison/).waitFor();
    await code.picture("pair");
  });

  void it("is made from a preview, whose proof follows its diff", async () => {
    await code.open("fold.ll");
    await code.goTo("ret i8");
    await code.runPass("instcombine");
    await code.panelRow(/@f: proved/).waitFor();
    await code.panelRow("Open as @src and @tgt").click();
    await code.lens(/@tgt:.proved/).waitFor();
  });
});
