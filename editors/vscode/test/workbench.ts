// Real VS Code: code-server with the packaged extension installed, seen through Chromium.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { type Browser, chromium, type Page } from "playwright-core";

const chromiumFlags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Keeps what is not under test out of the way. */
const quietSettings = {
  "breadcrumbs.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.fontFamily": "DejaVu Sans Mono, monospace",
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

function onPath(program: string): string {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (found === undefined) throw new Error(`${program} is missing; tests/run installs it`);
  return found;
}

export class Workbench {
  private readonly home = mkdtempSync(join(tmpdir(), "phiscope-vscode-"));
  private server?: ChildProcess;
  private browser?: Browser;
  private host = "";

  /** Packages the extension around `languageServer`, installs it and starts everything. */
  async start(languageServer: string): Promise<void> {
    const vsix = join(this.home, "phiscope.vsix");
    const packager = join(__dirname, "../scripts/package.ts");
    execFileSync(process.execPath, [
      "--import",
      "tsx",
      packager,
      "--server",
      languageServer,
      "--out",
      vsix,
    ]);

    const program = onPath("code-server");
    const env = {
      ...process.env,
      // It needs the Node that it came with.
      PATH: [dirname(program), process.env.PATH].join(delimiter),
      EXTENSIONS_GALLERY: "{}",
      XDG_CONFIG_HOME: join(this.home, "config"),
      XDG_DATA_HOME: join(this.home, "data"),
    };
    const folders = [
      "--user-data-dir",
      join(this.home, "user"),
      "--extensions-dir",
      join(this.home, "extensions"),
    ];
    execFileSync(program, [...folders, "--install-extension", vsix], { env });

    const flags =
      "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-proxy";
    const server = spawn(program, [...folders, ...flags.split(" ")], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    this.server = server;
    for await (const line of createInterface(server.stdout)) {
      this.host = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1] ?? "";
      if (this.host !== "") break;
    }
    server.stdout.resume();
    this.browser = await chromium.launch({
      executablePath: onPath("chromium"),
      args: chromiumFlags,
    });
  }

  /** A new window on a new folder that holds `files`, with the first of them open. */
  async open(files: Record<string, string>, settings: object): Promise<Page> {
    if (!this.browser) throw new Error("not started");
    const folder = join(mkdtempSync(join(this.home, "window-")), "project");
    for (const [name, text] of Object.entries(files)) write(join(folder, name), text);
    // A remote window takes the settings that name programs from the machine's file.
    for (const owner of ["User", "Machine"])
      write(
        join(this.home, "user", owner, "settings.json"),
        JSON.stringify({ ...quietSettings, ...settings }),
      );

    const page = await this.browser.newPage({ viewport: { width: 1360, height: 820 } });
    page.setDefaultTimeout(40_000);
    const payload = JSON.stringify([
      ["openFile", `vscode-remote://${this.host}${folder}/${Object.keys(files)[0] ?? ""}`],
    ]);
    await page.goto(`http://${this.host}/?${new URLSearchParams({ folder, payload }).toString()}`);
    return page;
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid !== undefined && this.server.exitCode === null) {
      // Its whole process group: the extension hosts and their language servers too.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.home, { recursive: true, maxRetries: 5 });
  }
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}
