//! The errors that a request can fail with.

use std::fmt::Display;

use tower_lsp::jsonrpc::{Error, ErrorCode};
use tower_lsp::lsp_types::Url;

const REQUEST_FAILED: i64 = -32803;

/// The request was in order but cannot be met. Editors show the message to the user.
pub(super) fn failed(message: impl Display) -> Error {
    let code = ErrorCode::ServerError(REQUEST_FAILED);
    Error { code, message: message.to_string().into(), data: None }
}

pub(super) fn not_open(uri: &Url) -> Error {
    Error::invalid_params(format!("{uri} is not open"))
}

pub(super) fn panicked() -> Error {
    let message = "phiscope hit a bug in this request; its log has the details".into();
    Error { message, ..Error::internal_error() }
}
