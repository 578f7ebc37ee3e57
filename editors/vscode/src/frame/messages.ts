// What passes between the extension and the frame's page.

import type { Range } from "vscode-languageclient/node";

import type { Frame } from "../protocol";

export type ToPage = { kind: "frame"; frame: Frame } | { kind: "notice"; text: string };

export type FromPage = { kind: "ready" } | { kind: "reveal"; range: Range };
