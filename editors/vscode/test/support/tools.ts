// The real programs that the tests use. tests/run provides them.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

export const repository = join(__dirname, "../../../..");

export function onPath(program: string): string {
  const found = process.env.PATH?.split(delimiter)
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (found === undefined) throw new Error(`${program} is missing; tests/run installs it`);
  return found;
}

export function llvmTool(name: string, release: number): string {
  const folder = process.env[`LLVM_${release}_BIN`];
  return folder === undefined ? onPath(`${name}-${release}`) : join(folder, name);
}

/** A file of tests/fixtures. */
export function fixture(name: string): string {
  return readFileSync(join(repository, "tests/fixtures", name), "utf8");
}

/** What clang 22 makes of a C or C++ file of tests/fixtures. */
export function compile(name: string, ...flags: string[]): string {
  const args = ["-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-", ...flags, name];
  const cwd = join(repository, "tests/fixtures");
  return execFileSync(llvmTool("clang", 22), args, { cwd, encoding: "utf8", maxBuffer: 1 << 26 });
}
