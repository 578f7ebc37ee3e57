// The frames of real C++ coroutines, in the hover and in their view.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";

import { compile } from "../support/tools";
import type { Window } from "../support/window";
import { useWorkbench } from "../support/workbench";

const unsplit = ["-std=c++20", "-g", "-O2", "-Xclang", "-disable-llvm-passes"];
const workbench = useWorkbench();

void describe("the frame of a generator of strings", () => {
  let code: Window;
  const hover = () => code.page.locator(".monaco-hover:visible", { hasText: "Coroutine frame" });
  const showHover = async () => {
    await code.command("Show or Focus Hover");
    await hover().locator("table").waitFor();
  };

  before(async () => {
    code = await workbench.open({
      "names.ll": compile("coroutines/string-generator.cpp", ...unsplit),
    });
    await code.goTo("@_Z5names");
    await code.lens(/Coroutine.frame.*LLVM.22/).waitFor();
  });
  after(() => code.page.close());

  void it("comes first in the hover, and needs no scrolling sideways", async () => {
    await showHover();
    assert.match(await hover().innerText(), /^\s*Coroutine frame: \d+ bytes/);
    const box = (await hover().boundingBox()) ?? assert.fail();
    const largest = (await hover().locator("tbody tr").first().boundingBox()) ?? assert.fail();
    assert.ok(largest.x + largest.width <= Math.min(1280, box.x + box.width));
    assert.ok(largest.y + largest.height <= box.y + box.height);
    await code.picture("frame-hover", showHover);
    await code.page.keyboard.press("Escape");
  });

  void it("opens from the lens as a picture to scale", async () => {
    await code.clickLens(/Coroutine.frame/);
    const view = code.view();
    const size = parseInt(await view.locator(".axis .end").innerText());
    const strip = (await view.locator(".strip").boundingBox()) ?? assert.fail();
    const promise = (await view.locator(".piece.promise").boundingBox()) ?? assert.fail();
    // Two function pointers, then a `std::string`.
    assert.ok(Math.abs(promise.x - strip.x - (strip.width * 16) / size) < 1);
    assert.ok(Math.abs(promise.width - (strip.width * 32) / size) < 1);
    await code.picture("frame-view", () => view.locator(".strip").waitFor());
  });

  void it("links a field to its definition and to its suspend", async () => {
    const lines = code.read().split("\n");
    const row = code.view().locator("tr.value", { has: code.page.getByText("i", { exact: true }) });
    await row.locator(".name a").click();
    const definition = lines.findIndex((line) => line.startsWith("  %i = alloca"));
    await code.statusItem(`Ln ${definition + 1},`).waitFor();

    const suspend = row.getByText("suspend", { exact: true });
    const line = Number(/\d+/.exec((await suspend.getAttribute("title")) ?? "")?.[0]);
    assert.match(lines[line - 1] ?? "", /@llvm\.coro\.suspend\(/);
    await suspend.click();
    await code.statusItem(`Ln ${line},`).waitFor();
  });
});
