// What passes say of their own work, as rows of the panel and as hints in a diff.

import * as vscode from "vscode";

import type { Client } from "./client";
import type { Hint } from "./diffs";
import type * as protocol from "./protocol";
import type { Row } from "./report";

const icons = { passed: "passed", missed: "missed", analysis: "note" } as const;

/** Each leads to its line of the file `uri`. */
export function remarkRows(client: Client, uri: string, remarks: protocol.Remark[]): Row[] {
  const convert = client.protocol2CodeConverter;
  return remarks.map(({ kind, pass, message, range }) => ({
    label: `Line ${range.start.line + 1}: ${message}`,
    description: `${pass} · ${kind}`,
    icon: icons[kind],
    open: async () => {
      const options = { selection: convert.asRange(range), preview: false };
      await vscode.window.showTextDocument(convert.asUri(uri), options);
    },
  }));
}

export function remarkHints(remarks: protocol.Remark[]): Hint[] {
  return remarks.flatMap(({ kind, pass, message, hint, lineBefore: line }) =>
    line === null ? [] : [{ line, text: hint, tooltip: `${pass} (${kind}): ${message}` }],
  );
}
