// The IR of `a.bc` is a read-only document with a scheme of its own. The server knows it as
// `a.bc`, so that it has a workspace folder and a project like any other file.

import * as vscode from "vscode";

export const bitcodeScheme = "phiscope-bitcode";

const suffix = ".ll";

export function irOf(bitcode: vscode.Uri): vscode.Uri {
  return bitcode.with({ scheme: bitcodeScheme, path: bitcode.path + suffix });
}

/** The file that a document shows. */
export function fileOf(uri: vscode.Uri): vscode.Uri {
  if (uri.scheme !== bitcodeScheme) return uri;
  return uri.with({ scheme: "file", path: uri.path.slice(0, -suffix.length) });
}

/** The files that the server has been told of as the IR of bitcode. */
const disassembled = new Set<string>();

export const uriConverters = {
  code2Protocol(uri: vscode.Uri): string {
    const file = fileOf(uri).toString();
    if (uri.scheme === bitcodeScheme) disassembled.add(file);
    return file;
  },
  protocol2Code(value: string): vscode.Uri {
    const uri = vscode.Uri.parse(value);
    return disassembled.has(uri.toString()) && !isOpenAsText(uri) ? irOf(uri) : uri;
  },
};

/** A build may have put textual IR where the bitcode was. */
function isOpenAsText(file: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some(
    ({ uri, languageId }) => languageId === "llvm" && uri.toString() === file.toString(),
  );
}
