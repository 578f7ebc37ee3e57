// Graphs of real and of very large functions.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { compile } from "../support/tools";
import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const steps = Array.from(
  { length: 5000 },
  (_, index) => `step${index}:\n  br i1 %c, label %step${index + 1}, label %fail\n`,
);
const workbench = useWorkbench();

void describe("the graph", () => {
  let code: Window;
  const cursorBlock = (label: string) =>
    code.view().locator("svg .node.cursor", { hasText: label });
  const isReadable = async (label: string) => {
    const { size, isInView } = await cursorBlock(label)
      .locator("text")
      .first()
      .evaluate((text: SVGTextElement) => {
        const { left, top, bottom } = text.getBoundingClientRect();
        return {
          size: parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM()?.a ?? 0),
          isInView: left >= 0 && left < innerWidth && top >= 0 && bottom <= innerHeight,
        };
      });
    return size >= 12 && isInView;
  };

  before(async () => {
    code = await workbench.open({
      "words.ll": compile("programs/words.c", "-O1"),
      "exits.ll": compile("programs/many-exits.c"),
      "huge.ll": `define void @big(i1 %c) {\n${steps.join("")}step5000:\n  ret void\nfail:\n  unreachable\n}\n`,
      "empty.ll": "; No function.\n",
    });
  });
  after(() => code.page.close());

  void it("opens at a readable size, around the cursor's block", async () => {
    await code.goTo("for.body:");
    await code.command("LLVM: Show CFG");
    assert.ok(await isReadable("for.body:"));
    await code.picture("graph-c", () => cursorBlock("for.body:").waitFor());
  });

  void it("has every block of a function with many exits", async () => {
    await code.open("exits.ll");
    await code.goTo("if.then:");
    assert.ok(await isReadable("if.then:"));
    assert.ok((await code.view().locator("svg .node:not(.stub)").count()) > 400);
    await code.picture("graph-exits", () => cursorBlock("if.then:").waitFor());
    await code.view().locator("svg .stub", { hasText: "to %fail" }).first().click();
    assert.ok(await isReadable("fail:"));
  });

  void it("folds 5,000 blocks around the cursor, and again where the cursor goes", async () => {
    await code.open("huge.ll");
    for (const label of ["step2500:", "step4900:"]) {
      await code.goTo(label);
      assert.ok(await isReadable(label));
    }
    await code.view().getByText("distant blocks are folded").waitFor();
    await code.picture("graph-huge");
  });

  void it("does not stay up for another file", async () => {
    await code.open("empty.ll");
    await code.view().getByText("Put the cursor in a function.").waitFor();
  });
});
