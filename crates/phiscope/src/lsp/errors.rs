//! The errors that a request can fail with.

use std::fmt::Display;

use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::Url;

use super::protocol::{self, FailureData};

const REQUEST_FAILED: i64 = -32803;

/// The request was in order but cannot be met. Editors show the message to the user.
pub(super) fn failed(message: impl Display) -> Error {
    let code = ErrorCode::ServerError(REQUEST_FAILED);
    Error { code, message: message.to_string().into(), data: None }
}

/// As [`failed`], where the client should offer another LLVM.
pub(super) fn failed_in_llvm(message: impl Display) -> Error {
    Error { data: Some(protocol::to_json(&FailureData { from_llvm: true })), ..failed(message) }
}

pub(super) fn changed(message: &'static str) -> Error {
    Error { message: message.into(), ..Error::content_modified() }
}

pub(super) fn unreadable(uri: &Url) -> Error {
    Error::invalid_params(format!("{uri} is not open, and is no readable file of up to 64 MiB"))
}

pub(super) fn panicked() -> Error {
    let message = "phiscope hit a bug in this request; its log has the details".into();
    Error { message, ..Error::internal_error() }
}
