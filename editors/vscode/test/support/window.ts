// One VS Code window, used as a person uses it: with the mouse and the keys.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import type { FrameLocator, Locator, Page } from "playwright-core";

type Text = string | RegExp;

export class Window {
  /** The file that was opened last. */
  private file = "";

  constructor(
    readonly page: Page,
    readonly folder: string,
  ) {}

  /** A single click in the Explorer, which gives the file a tab that the next one replaces. */
  async open(name: string): Promise<void> {
    const explorer = this.page.locator(".explorer-folders-view");
    if (this.file !== "" && !(await explorer.isVisible()))
      await this.command("View: Show Explorer");
    await explorer.getByText(name, { exact: true }).click();
    await this.activeTab(name).first().waitFor();
    this.file = name;
  }

  /** A file of the folder, as it is on disk. */
  read(name = this.file): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  /** Replaces the folder's settings. They take a moment to arrive. */
  configure(settings: object): void {
    mkdirSync(join(this.folder, ".vscode"), { recursive: true });
    writeFileSync(join(this.folder, ".vscode/settings.json"), JSON.stringify(settings));
  }

  /** Saves the active file, which must have changed, and gives its text. */
  async save(): Promise<string> {
    await this.page.locator(".tab.active.dirty").waitFor();
    await this.page.keyboard.press("Control+S");
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
    return this.read();
  }

  /** Takes the active file back to its saved text. The cursor moves when that text arrives. */
  async revert(): Promise<void> {
    await this.command("File: Revert File");
    await this.page.locator(".tab.active.dirty").waitFor({ state: "detached" });
  }

  /** Puts the cursor where `needle` starts in the saved text of the file that was opened last. */
  async goTo(needle: string): Promise<void> {
    const text = this.read();
    assert.ok(text.includes(needle), `${needle} is not in ${this.file}`);
    const lines = text.slice(0, text.indexOf(needle)).split("\n");
    const [line, column] = [lines.length, (lines.at(-1)?.length ?? 0) + 1];
    // A tab shows before its text has arrived.
    await this.page.locator(`.monaco-editor[data-uri$="/${this.file}"]`).first().waitFor();
    await this.page.keyboard.press("F1");
    await this.choose(`:${line}:${column}`, `line ${line}`);
    await this.statusItem(`Ln ${line}, Col ${column}`).waitFor();
  }

  /** Fills the quick input, and takes the entry that has `label`. */
  async choose(typed: string, label: Text = typed): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.quickRow(label).click();
  }

  async command(name: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.choose(`>${name}`, name);
  }

  /**
   * Takes a code action, and waits for its `outcome`. VS Code drops the list whenever a diagnostic
   * moves or any extension starts, even while the list shows. A person then asks again, as this does.
   */
  async codeAction(title: string, outcome: Locator): Promise<void> {
    const row = this.first(".action-widget .monaco-list-row", title);
    const none = this.first(".monaco-editor-overlaymessage", "No code actions");
    const dropped = this.notification("Actual command not found");
    // The light bulb's request comes 250 ms after the cursor has moved, and drops the list too. The
    // page's own timers keep their order on a slow machine.
    await this.page.evaluate("new Promise((done) => setTimeout(done, 300))");
    for (let tries = 0; tries < 15; tries++) {
      await this.page.keyboard.press("Control+.");
      await row.or(none).first().waitFor();
      if (!(await row.isVisible())) {
        await this.page.keyboard.press("Escape");
        await none.waitFor({ state: "detached" });
        continue;
      }
      // The list ignores the mouse until it has moved.
      const box = (await row.boundingBox()) ?? assert.fail();
      await this.page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 4 });
      await row.click();
      // Left over the editor, it would bring up a hover.
      await this.page.mouse.move(300, 15);
      await outcome.or(dropped).first().waitFor();
      if (!(await dropped.isVisible())) return;
      await this.command("Notifications: Clear All Notifications");
      await dropped.waitFor({ state: "detached" });
    }
    assert.fail(`"${title}" could not be taken`);
  }

  /** Types `pass` into the pass picker, and presses Enter. */
  async runPass(pass: string, command = "LLVM: Run Pass"): Promise<void> {
    await this.command(command);
    await this.page.getByPlaceholder("A pass, or a pipeline").waitFor();
    await this.page.keyboard.type(pass);
    await this.page.keyboard.press("Enter");
  }

  async closeTab(): Promise<void> {
    await this.page
      .locator(".editor-group-container.active .tab.active")
      .click({ button: "middle" });
    await this.activeTab(this.file).click();
  }

  activeTab(text: Text): Locator {
    return this.page.locator(".tab.active", { hasText: text });
  }

  /** The editor writes spaces as U+00A0, so a pattern needs `.` for them. */
  editorLine(text: Text): Locator {
    return this.first(".editor-instance .view-line", text);
  }

  lens(text: Text): Locator {
    return this.first(".codelens-decoration > *", text);
  }

  /** An editor that comes back first shows its old lenses as plain text, which ignores a click. */
  async clickLens(text: Text): Promise<void> {
    await this.first(".codelens-decoration > a", text).click();
  }

  panelRow(text: Text): Locator {
    return this.first(".part.panel .monaco-list-row", text);
  }

  quickRow(text: Text): Locator {
    return this.first(".quick-input-list .monaco-list-row", text);
  }

  statusItem(text: Text): Locator {
    return this.first(".statusbar-item", text);
  }

  notification(text: Text): Locator {
    return this.first(".notification-toast", text);
  }

  /** The content of the one webview that is open. */
  view(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  /**
   * Leaves a picture in the folder PHISCOPE_SCREENSHOTS, if that is set. With `show`, which brings
   * the scene back after a change of theme, it leaves a light one too.
   */
  async picture(scene: string, show?: () => Promise<void>): Promise<void> {
    const folder = process.env.PHISCOPE_SCREENSHOTS;
    if (folder === undefined) return;
    await this.page.waitForTimeout(1500);
    await this.page.screenshot({ path: join(folder, `${scene}-dark.png`) });
    if (!show) return;
    for (const theme of [".vs", ".vs-dark"]) {
      await this.command("Preferences: Toggle between Light/Dark Themes");
      await this.page.locator(`.monaco-workbench${theme}`).waitFor();
      await show();
      await this.page.waitForTimeout(1500);
      if (theme === ".vs") await this.page.screenshot({ path: join(folder, `${scene}-light.png`) });
    }
  }

  private first(selector: string, hasText: Text): Locator {
    return this.page.locator(selector, { hasText }).first();
  }
}
