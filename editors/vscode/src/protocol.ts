// What the server offers beyond standard LSP; docs/protocol.md describes it.

import { NotificationType, RequestType } from "vscode-languageclient/node";
import type { Diagnostic, Position, Range } from "vscode-languageclient/node";

export interface PassParams {
  uri: string;
  pass: string;
  function?: string | null;
  position?: Position;
  engine?: "opt";
}

export interface Preview {
  id: number;
  params: PassParams;
  engine: string;
  changed: boolean;
  before: string;
  after: string;
  broken: boolean;
  summary: string;
  notes: string[];
  findings: Diagnostic[];
  otherAfter?: string | null;
  pending: boolean;
}

export interface Steps {
  params: PassParams;
  engine: string;
  summary: string;
  blamed?: number | null;
  steps: { pass: string; before: string; after: string; findings: Diagnostic[] }[];
}

export interface Toolchain {
  path: string;
  version: string;
}

export interface Toolchains {
  active: Toolchain | null;
  problem: string | null;
  available: Toolchain[];
}

export interface Pass {
  name: string;
  engine: string;
  description: string;
}

export interface GraphParams {
  textDocument: { uri: string };
  position: Position;
  path: Range[];
}

export interface Graph {
  function: string;
  version: number;
  range: Range;
  dot: string;
  blocks: { id: string; range: Range }[];
}

export const showPreview = new NotificationType<Preview>("phiscope/showPreview");
export const updatePreview = new NotificationType<Preview>("phiscope/updatePreview");
export const showSteps = new NotificationType<Steps>("phiscope/showSteps");
export const toolchains = new RequestType<object, Toolchains, void>("phiscope/toolchains");
export const passes = new RequestType<object, Pass[], void>("phiscope/passes");
export const graph = new RequestType<GraphParams, Graph | null, void>("phiscope/cfg");
