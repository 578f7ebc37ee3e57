// Builds a .vsix for this platform, with the server inside.
//
//   npm run package -- [--server BINARY] [--target linux-x64] [--out FILE]

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const root = resolve(__dirname, "..");

/** Gives the path of a release build of the server. */
function buildServer(): string {
  const args = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const log = execFileSync("cargo", args, {
    cwd: join(root, "../.."),
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const messages = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line) as { executable?: string | null });
  const binary = messages.findLast((message) => message.executable)?.executable;
  if (!binary) throw new Error("cargo built no binary");
  return binary;
}

async function bundle(outdir: string): Promise<void> {
  const common = { absWorkingDir: root, outdir, entryNames: "[name]", bundle: true, minify: true };
  const hosted = ["src/extension.ts", "src/graph/worker.ts"];
  await build({
    ...common,
    entryPoints: hosted,
    platform: "node",
    target: "node20",
    external: ["vscode"],
  });
  const pages = ["graph", "frame"].flatMap((name) => [`webview/${name}.ts`, `webview/${name}.css`]);
  await build({ ...common, entryPoints: pages });
}

async function main(): Promise<void> {
  const option = { type: "string" } as const;
  const { values } = parseArgs({ options: { server: option, target: option, out: option } });
  const target = values.target ?? `${process.platform}-${process.arch}`;
  const packagePath = resolve(values.out ?? join(root, `phiscope-${target}.vsix`));
  const server = values.server ?? buildServer();

  const stage = mkdtempSync(join(tmpdir(), "phiscope-vsix-"));
  try {
    for (const name of ["package.json", "README.md", "schemas", "syntaxes"]) {
      cpSync(join(root, name), join(stage, name), { recursive: true });
    }
    cpSync(join(root, "../../LICENSE"), join(stage, "LICENSE"));
    cpSync(
      server,
      join(stage, "server", target.startsWith("win32") ? "phiscope.exe" : "phiscope"),
      { dereference: true },
    );
    // Without one, vsce warns that it packs everything.
    writeFileSync(join(stage, ".vscodeignore"), "");
    await bundle(join(stage, "dist"));
    await createVSIX({
      cwd: stage,
      packagePath,
      target,
      dependencies: false,
      allowMissingRepository: true,
    });
  } finally {
    rmSync(stage, { recursive: true });
  }
}

void main();
