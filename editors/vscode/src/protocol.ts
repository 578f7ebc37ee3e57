// Generated from crates/phiscope/src/lsp/protocol by `UPDATE_EXPECT=1 cargo test -p phiscope --bins`.

import * as lsp from "vscode-languageclient/node";

/**
 * The result of a command that edits.
 */
export type Applied = { applied: boolean,
/**
 * For a client that takes no `workspace/applyEdit`: the edit to make.
 */
edit?: lsp.WorkspaceEdit, };

/**
 * The `data` of a diagnostic that is about a path through the function.
 */
export type DiagnosticData = { path: lsp.Range[], };

export type Engine = "opt";

/**
 * The `data` of an error that another LLVM might not give.
 */
export type FailureData = { fromLlvm: boolean, };

export type Graph = {
/**
 * Without its `@`.
 */
function: string, version: number | null, range: lsp.Range, dot: string,
/**
 * The blocks that are drawn.
 */
blocks: Array<GraphNode>,
/**
 * Small nodes that stand for a block which is far away or folded.
 */
stubs: Array<GraphNode>,
/**
 * How many blocks are not drawn.
 */
folded: number, };

export type GraphNode = {
/**
 * Its id in the DOT.
 */
id: string, range: lsp.Range, };

export type GraphParams = { textDocument: lsp.TextDocumentIdentifier, position: lsp.Position,
/**
 * The blocks that hold these ranges are marked.
 */
path: lsp.Range[],
/**
 * Asks for a graph that is quick to lay out, with what is far from this place folded.
 */
around?: lsp.Position, };

export type Pass = { name: string,
/**
 * `builtin`, or such as `LLVM 22.1.8`.
 */
engine: string, description: string, };

export type PassParams = { uri: string,
/**
 * A built-in pass, or a pipeline for `opt`.
 */
pass: string,
/**
 * Without its `@`. Absent: the function at `position`, or else the file.
 */
function?: string, position?: lsp.Position,
/**
 * Runs `opt` although the name is that of a built-in pass.
 */
engine?: Engine,
/**
 * Refuses unless the document still has this version.
 */
version?: number,
/**
 * For `phiscope.applyPass`: the `id` of the preview to apply. No pass runs.
 */
preview?: number,
/**
 * For `phiscope.applyPass`: consent to a broken result, or to replacing the whole file.
 */
force?: boolean, };

export type Preview = {
/**
 * The same in an update of this preview. A restarted server repeats none.
 */
id: number,
/**
 * Makes `phiscope.applyPass` apply this preview.
 */
params: PassParams,
/**
 * `builtin`, or such as `LLVM 22.1.8`.
 */
engine: string, changed: boolean,
/**
 * The file; in a large file, only the items that changed.
 */
before: string, after: string,
/**
 * Applying it needs consent.
 */
broken: boolean,
/**
 * The output of `opt` could not be merged, so applying it drops comments.
 */
wholeFile: boolean, summary: string, notes: Array<string>,
/**
 * Their ranges are in `after`.
 */
findings: lsp.Diagnostic[],
/**
 * What another run gave in place of `after`.
 */
otherAfter?: string,
/**
 * Repeated runs are under way, and an update follows.
 */
pending: boolean, };

export type Step = { pass: string, before: string, after: string, findings: lsp.Diagnostic[], };

export type Steps = { params: PassParams, engine: string, summary: string,
/**
 * How many passes changed nothing. They are not listed.
 */
unchanged: number,
/**
 * The index of the first step with a finding.
 */
blamed?: number, steps: Array<Step>, };

export type Toolchain = { path: string,
/**
 * Such as `22.1.8`.
 */
version: string, };

export type ToolchainParams = {
/**
 * The file that the LLVM is for. With no `opt` set, the choice depends on it.
 */
uri?: string, };

export type Toolchains = { active: Toolchain | null,
/**
 * Why none is active, and how to get one.
 */
problem: string | null,
/**
 * Every one on `PATH`, newest first.
 */
available: Array<Toolchain>, };

export const getGraph = new lsp.RequestType<GraphParams, Graph | null, void>("phiscope/cfg");
export const listToolchains = new lsp.RequestType<ToolchainParams, Toolchains, void>("phiscope/toolchains");
export const listPasses = new lsp.RequestType<ToolchainParams, Array<Pass>, void>("phiscope/passes");
export const showPreview = new lsp.NotificationType<Preview>("phiscope/showPreview");
export const updatePreview = new lsp.NotificationType<Preview>("phiscope/updatePreview");
export const showSteps = new lsp.NotificationType<Steps>("phiscope/showSteps");
