// Generated from crates/phiscope/src/lsp/protocol by `UPDATE_EXPECT=1 cargo test -p phiscope --bins`.

import * as lsp from "vscode-languageclient/node";

export type Analysis = "scalar-evolution" | "divergence";

export type AnalysisParams = { uri: string,
/**
 * Anywhere in the function.
 */
position: lsp.Position, analysis: Analysis, };

/**
 * The result of a command that edits.
 */
export type Applied = { applied: boolean,
/**
 * For a client that takes no `workspace/applyEdit`: the edit to make.
 */
edit?: lsp.WorkspaceEdit, };

export type BitcodeParams = { uri: string,
/**
 * The user has agreed to run `llvm-dis` on this file of a workspace that is not trusted.
 */
consent?: boolean, };

/**
 * One `opt`, and the verdict on its result.
 */
export type Build = { engine: string, path: string, summary: string, findings: Array<string>, notes: Array<string>, };

export type CompareParams = {
/**
 * The other `opt`, by path or by name on `PATH`. Absent: the user is asked.
 */
against?: string, uri: string,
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
 * Takes `optnone` off first, since `opt` skips a function that has it.
 */
ignoreOptnone?: boolean,
/**
 * Runs this one of the RUN lines that have a preview, from 0. `pass` is its title.
 */
runLine?: number,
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

/**
 * What two builds of `opt` make of one input.
 */
export type Comparison = { params: PassParams, summary: string,
/**
 * Both gave a result, and the two are not the same.
 */
differs: boolean,
/**
 * The one named by `against`.
 */
theirs: Build, ours: Build,
/**
 * Their result; in a large file, only the items that differ.
 */
before: string,
/**
 * Our result.
 */
after: string, };

/**
 * A file whose frames `opt` has now laid out, so that asking again may give more.
 */
export type ConfirmedFile = { uri: string, };

/**
 * The `data` of a diagnostic that is about a path through the function.
 */
export type DiagnosticData = { path: lsp.Range[], };

export type Engine = "opt";

export type ExtractParams = { uri: string,
/**
 * Anywhere in the function.
 */
position: lsp.Position, stripDebug?: boolean,
/**
 * Makes it a lit test. Without `pass`, the user is asked for one.
 */
asTest?: boolean,
/**
 * The pipeline for the test's RUN line.
 */
pass?: string, };

/**
 * The `data` of an error that another LLVM might not give.
 */
export type FailureData = { fromLlvm: boolean, };

export type FieldKind = "header" | "promise" | "index" | "value";

export type FileParams = { uri: string, };

export type FindTestsParams = {
/**
 * A folder or a file.
 */
uri: string, };

export type FindingSource = { "run": PassParams } | { "logStep": LogStepId };

export type FoundTest = { uri: string,
/**
 * Of its first RUN line, from 0.
 */
line: number, };

export type Frame = { function: string,
/**
 * The function's name in the source, or else in the IR.
 */
name: string, range: lsp.Range,
/**
 * Its sizes and alignment in words.
 */
headline: string | null,
/**
 * Where the answer comes from, or why there is no layout.
 */
source: string, size: number | null,
/**
 * What lies between the fields is not known to be padding.
 */
partial: boolean,
/**
 * By offset.
 */
fields: Array<FrameField>,
/**
 * For an ABI whose layout phiscope does not compute.
 */
suspends: Array<Suspend>, };

export type FrameField = { offset: number, size: number, kind: FieldKind,
/**
 * Short, and from the source where debug information gives it.
 */
name: string,
/**
 * All of its names.
 */
label: string, type: string, shortType: string, reason: string,
/**
 * One for each value that shares the slot.
 */
definitions: lsp.Range[],
/**
 * The suspend that keeps it in the frame.
 */
suspend: lsp.Range | null, };

export type FrameParams = { uri: string,
/**
 * Without its `@`.
 */
function: string, };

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

export type Language = "llvm" | "markdown";

/**
 * The steps of a log, without their texts: `phiscope/logStep` gives those.
 */
export type Log = { id: number, uri: string, summary: string,
/**
 * The index of the first step with a finding.
 */
blamed: number | null, steps: Array<LogEntry>, };

export type LogEntry = { pass: string,
/**
 * Without its `@`; `null` unless it changed exactly one.
 */
function: string | null,
/**
 * Their ranges are in the step's `after`.
 */
findings: lsp.Diagnostic[],
/**
 * The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
 */
reduce: Array<ReduceParams>,
/**
 * The verdict on each function that it changed.
 */
notes: Array<string>, };

export type LogParams = {
/**
 * It is streamed from disk, unless it is open in the server.
 */
uri: string,
/**
 * Read in place of the file, for a log that is not saved.
 */
text?: string,
/**
 * Follows only this function.
 */
function?: string, };

export type LogStepId = {
/**
 * The `id` of one of the last 8 logs.
 */
log: number, index: number, };

/**
 * The result of `phiscope.readLog`.
 */
export type LogSummary = { id: number, summary: string,
/**
 * The index of the first step with a finding.
 */
blamed: number | null,
/**
 * Of its steps.
 */
count: number, };

export type LoopParams = { uri: string,
/**
 * Anywhere in a loop that holds no other.
 */
position: lsp.Position, };

/**
 * What the loop vectoriser says of one loop.
 */
export type LoopRemarks = { uri: string, summary: string, remarks: Array<Remark>, };

/**
 * A text for the client to open as a file without a name.
 */
export type NewFile = { language: Language, text: string, };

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
 * Takes `optnone` off first, since `opt` skips a function that has it.
 */
ignoreOptnone?: boolean,
/**
 * Runs this one of the RUN lines that have a preview, from 0. `pass` is its title.
 */
runLine?: number,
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
wholeFile: boolean, summary: string, notes: Array<string>, remarks: Array<Remark>,
/**
 * Their ranges are in `after`.
 */
findings: lsp.Diagnostic[],
/**
 * The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
 */
reduce: Array<ReduceParams>,
/**
 * What another run gave in place of `after`.
 */
otherAfter?: string,
/**
 * `opt` skipped a function for being `optnone`. `ignoreOptnone` runs the pass on it.
 */
skippedOptnone: boolean,
/**
 * The changed blocks of `after` that no input of a test reached.
 */
untested: lsp.Range[],
/**
 * Whether `phiscope.showPair` can give the change as `@src` and `@tgt`.
 */
hasPair: boolean,
/**
 * Repeated runs or a proof are under way, and an update follows.
 */
pending: boolean, };

export type PreviewId = { id: number, };

export type ReduceParams = { source: FindingSource,
/**
 * The code of the finding to keep. Absent: that of the gravest.
 */
code?: string,
/**
 * The function to look in first, without its `@`.
 */
function?: string, };

export type Reduction = {
/**
 * For `phiscope.writeReport`.
 */
id: number,
/**
 * It also says if reducing was cut short.
 */
summary: string,
/**
 * The finding on `output`.
 */
message: string,
/**
 * The smallest module that has the finding.
 */
output: string,
/**
 * It repeats the fault on `output` saved as `reduced.ll`.
 */
command: string, };

export type ReductionId = { id: number, };

/**
 * What a pass said about a line, as the line was before the pass.
 */
export type Remark = { kind: RemarkKind, pass: string, message: string,
/**
 * For the end of its line.
 */
hint: string,
/**
 * The line in the file.
 */
range: lsp.Range,
/**
 * The same line in a preview's `before`, from 0, if that has it.
 */
lineBefore: number | null, };

export type RemarkKind = "passed" | "missed" | "analysis";

/**
 * Also the argument of `phiscope.runTests`.
 */
export type RunTestsParams = {
/**
 * Files. Each runs as it is on disk.
 */
uris: string[],
/**
 * Also judges each run of `opt`, as a preview does.
 */
verdicts: boolean,
/**
 * Comes back in each `phiscope/testEnded`. Without it, none is sent.
 */
run?: number, };

export type Step = { pass: string,
/**
 * The function that it ran on, without its `@`; `null` for a module pass.
 */
function: string | null, before: string, after: string, findings: lsp.Diagnostic[],
/**
 * The argument of `phiscope.reduce` for each finding; empty if they cannot be reduced.
 */
reduce: Array<ReduceParams>,
/**
 * The verdict on each function that it changed.
 */
notes: Array<string>, };

export type Steps = { params: PassParams, engine: string, summary: string,
/**
 * How many passes changed nothing. They are not listed.
 */
unchanged: number,
/**
 * The index of the first step with a finding.
 */
blamed?: number, steps: Array<Step>, };

export type Suspend = {
/**
 * From 1.
 */
line: number,
/**
 * What lives across it.
 */
values: Array<string>, };

export type TestFailure = {
/**
 * From 0.
 */
line: number, message: string, };

export type TestReport = { run?: number,
/**
 * Its place in `uris`.
 */
index: number, result: "pass" | "fail" | "xfail" | "xpass" | "unsupported" | "not-run", reason?: string, failures: Array<TestFailure>,
/**
 * What lit printed of it, and what was not judged. Only in `phiscope/testEnded`.
 */
output: string, };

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
 * The release that the file is checked for, if one is named.
 */
target: number | null,
/**
 * Every one on `PATH`, newest first.
 */
available: Array<Toolchain>, };

/**
 * The argument of `phiscope.updateChecks`.
 */
export type UpdateChecksParams = { uri: string,
/**
 * Without its `@`. Absent: the file.
 */
function?: string,
/**
 * Makes the edit, in place of showing a preview of it.
 */
apply?: boolean, };

export const getGraph = new lsp.RequestType<GraphParams, Graph | null, void>("phiscope/cfg");
export const getFrame = new lsp.RequestType<FrameParams, Frame | null, void>("phiscope/frame");
export const findTests = new lsp.RequestType<FindTestsParams, Array<FoundTest>, void>("phiscope/findTests");
export const runTests = new lsp.RequestType<RunTestsParams, Array<TestReport>, void>("phiscope/runTests");
export const listToolchains = new lsp.RequestType<ToolchainParams, Toolchains, void>("phiscope/toolchains");
export const listPasses = new lsp.RequestType<ToolchainParams, Array<Pass>, void>("phiscope/passes");
export const getLogStep = new lsp.RequestType<LogStepId, Step, void>("phiscope/logStep");
export const showPreview = new lsp.NotificationType<Preview>("phiscope/showPreview");
export const updatePreview = new lsp.NotificationType<Preview>("phiscope/updatePreview");
export const testEnded = new lsp.NotificationType<TestReport>("phiscope/testEnded");
export const showSteps = new lsp.NotificationType<Steps>("phiscope/showSteps");
export const showLogSteps = new lsp.NotificationType<Log>("phiscope/showLogSteps");
export const showLoopRemarks = new lsp.NotificationType<LoopRemarks>("phiscope/showLoopRemarks");
export const showComparison = new lsp.NotificationType<Comparison>("phiscope/showComparison");
export const showReduction = new lsp.NotificationType<Reduction>("phiscope/showReduction");
export const showNewFile = new lsp.NotificationType<NewFile>("phiscope/showNewFile");
export const showFrame = new lsp.NotificationType<FrameParams>("phiscope/showFrame");
export const framesConfirmed = new lsp.NotificationType<ConfirmedFile>("phiscope/framesConfirmed");
