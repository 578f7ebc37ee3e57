//! What the server offers beyond standard LSP. `docs/protocol.md` describes it.
//!
//! To add a message, declare its types in this folder, list it below, and give a request its
//! handler in `handlers/mod.rs`. `UPDATE_EXPECT=1 cargo test -p phiscope --bins` then rewrites the
//! extension's `protocol.ts`. A field of one of LSP's own types names it with `#[ts(type = "…")]`.

mod analyses;
mod builds;
mod cases;
pub(super) mod command;
mod frames;
mod graph;
mod passes;
mod tests;
mod toolchains;
#[cfg(test)]
mod typescript;
mod upgrade;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::notification::Notification;
use tower_lsp::lsp_types::request::Request;

pub(super) use self::analyses::*;
pub(super) use self::builds::*;
pub(super) use self::cases::*;
pub(super) use self::frames::*;
pub(super) use self::graph::*;
pub(super) use self::passes::*;
pub(super) use self::tests::*;
pub(super) use self::toolchains::*;
pub(super) use self::upgrade::*;

macro_rules! messages {
    (
        requests { $($request:ident = $method:literal, $params:ty => $result:ty;)* }
        notifications { $($notification:ident = $name:literal, $content:ty;)* }
        embedded { $($embedded:ty;)* }
    ) => {
        $(
            pub(super) enum $request {}
            impl Request for $request {
                type Params = $params;
                type Result = $result;
                const METHOD: &str = $method;
            }
        )*
        $(
            pub(super) enum $notification {}
            impl Notification for $notification {
                type Params = $content;
                const METHOD: &str = $name;
            }
        )*
        #[cfg(test)]
        fn declare_all(file: &mut typescript::File) {
            $(file.request::<$request>(stringify!($request));)*
            $(file.notification::<$notification>(stringify!($notification));)*
            $(file.declare::<$embedded>();)*
        }
    };
}

messages! {
    requests {
        GetGraph = "phiscope/cfg", GraphParams => Option<Graph>;
        GetFrame = "phiscope/frame", FrameParams => Option<Frame>;
        FindTests = "phiscope/findTests", FindTestsParams => Vec<FoundTest>;
        RunTests = "phiscope/runTests", RunTestsParams => Vec<TestReport>;
        ListToolchains = "phiscope/toolchains", ToolchainParams => Toolchains;
        ListPasses = "phiscope/passes", ToolchainParams => Vec<Pass>;
        GetLogStep = "phiscope/logStep", LogStepId => Step;
    }
    notifications {
        ShowPreview = "phiscope/showPreview", Preview;
        UpdatePreview = "phiscope/updatePreview", Preview;
        TestEnded = "phiscope/testEnded", TestReport;
        ShowSteps = "phiscope/showSteps", Steps;
        ShowLogSteps = "phiscope/showLogSteps", Log;
        ShowLoopRemarks = "phiscope/showLoopRemarks", LoopRemarks;
        ShowComparison = "phiscope/showComparison", Comparison;
        ShowReduction = "phiscope/showReduction", Reduction;
        ShowNewFile = "phiscope/showNewFile", NewFile;
        ShowFrame = "phiscope/showFrame", FrameParams;
        FramesConfirmed = "phiscope/framesConfirmed", ConfirmedFile;
    }
    // What travels where LSP takes any JSON: in a command, or as `data`.
    embedded {
        Applied;
        PreviewId;
        UpdateChecksParams;
        AnalysisParams;
        LoopParams;
        FileParams;
        CompareParams;
        LogParams;
        LogSummary;
        BitcodeParams;
        ExtractParams;
        ReduceParams;
        ReductionId;
        DiagnosticData;
        FailureData;
    }
}

/// For a field in which LSP takes any JSON.
pub(super) fn to_json(message: &impl Serialize) -> Value {
    serde_json::to_value(message).expect("the protocol's maps have string keys")
}

pub(super) fn from_json<T: for<'de> Deserialize<'de>>(value: Option<Value>) -> Result<T> {
    serde_json::from_value(value.unwrap_or_default())
        .map_err(|error| Error::invalid_params(format!("wrong arguments: {error}")))
}
