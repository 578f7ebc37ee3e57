// Real VS Code: code-server with the packaged extension installed, seen through Chromium.
// As on many machines, plain `opt` is LLVM 14 and `opt-22` is on PATH too. PHISCOPE_SERVER is the
// binary to package; PHISCOPE_VSIX is a package to test instead.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before } from "node:test";

import { type Browser, chromium, type Page } from "playwright-core";

import { llvmTool, onPath } from "./tools";
import { Window } from "./window";

const chromiumFlags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Undoes what the browser edition does otherwise than the desktop. No setting of ours is made. */
const desktopSettings = {
  "chat.disableAIFeatures": true,
  "editor.fontFamily": "DejaVu Sans Mono, monospace",
  "files.autoSave": "off",
  "files.hotExit": "off",
  "security.workspace.trust.enabled": false,
  "workbench.colorTheme": "Dark Modern",
  // A test's mouse rests where it last clicked, and a tooltip there would cover its next target.
  "workbench.hover.delay": 3_600_000,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** One VS Code for all the tests of a file. */
export function useWorkbench(): Workbench {
  const workbench = new Workbench();
  before(() => workbench.start());
  afterEach((test) => workbench.picture(test.name));
  after(() => workbench.stop());
  return workbench;
}

class Workbench {
  private readonly home = mkdtempSync(join(tmpdir(), "phiscope-vscode-"));
  private server?: ChildProcess;
  private browser?: Browser;
  private host = "";

  /** Installs the extension and starts everything. */
  async start(): Promise<void> {
    const vsix = process.env.PHISCOPE_VSIX ?? this.package();
    const llvms = join(this.home, "bin");
    mkdirSync(llvms);
    symlinkSync(llvmTool("opt", 14), join(llvms, "opt"));
    symlinkSync(llvmTool("opt", 22), join(llvms, "opt-22"));

    const program = onPath("code-server");
    const env = {
      ...process.env,
      // It needs the Node that it came with.
      PATH: [dirname(program), llvms, process.env.PATH].join(delimiter),
      EXTENSIONS_GALLERY: "{}",
      // Its language servers are killed, and cannot remove their own folders.
      TMPDIR: this.home,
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

  /** A new window on a new folder that holds `files`, with the first of them clicked once. */
  async open(files: Record<string, string>, settings: object = {}): Promise<Window> {
    if (!this.browser) throw new Error("not started");
    const folder = join(mkdtempSync(join(this.home, "window-")), "project");
    for (const [name, text] of Object.entries(files)) write(join(folder, name), text);
    // A remote window takes the settings that name programs from the machine's file.
    for (const owner of ["User", "Machine"])
      write(
        join(this.home, "user", owner, "settings.json"),
        JSON.stringify({ ...desktopSettings, ...settings }),
      );

    const page = await this.browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(Number(process.env.PHISCOPE_TIMEOUT ?? 120) * 1000);
    if (process.env.PHISCOPE_LAG !== undefined) await lag(page, Number(process.env.PHISCOPE_LAG));
    await page.goto(`http://${this.host}/?${new URLSearchParams({ folder }).toString()}`);
    const window = new Window(page, folder);
    await window.open(Object.keys(files)[0] ?? "");
    await window.statusItem(/LLVM \d|No LLVM/).waitFor();
    return window;
  }

  /** Shows how a test ended, in the folder PHISCOPE_SCREENSHOTS if that is set. */
  async picture(test: string): Promise<void> {
    const folder = process.env.PHISCOPE_SCREENSHOTS;
    if (folder === undefined) return;
    const path = join(folder, `after-${test.replace(/\W+/g, "-")}.png`);
    await this.browser?.contexts().at(-1)?.pages()[0]?.screenshot({ path });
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

  private package(): string {
    const server = process.env.PHISCOPE_SERVER;
    if (server === undefined) throw new Error("PHISCOPE_SERVER is not set");
    const vsix = join(this.home, "phiscope.vsix");
    const packager = join(__dirname, "../../scripts/package.ts");
    execFileSync(process.execPath, [
      "--import",
      "tsx",
      packager,
      "--server",
      server,
      "--out",
      vsix,
    ]);
    return vsix;
  }
}

/** Delays each message to the window, which fails a test that goes on before an action has ended. */
async function lag(page: Page, milliseconds: number): Promise<void> {
  await page.routeWebSocket(/./, (socket) => {
    socket.connectToServer().onMessage((message) => {
      setTimeout(() => {
        socket.send(message);
      }, milliseconds);
    });
  });
}

function write(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}
