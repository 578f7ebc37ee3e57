//! The wire format. Nothing that a client sends ends the stream, save its end.

use std::io::{self, BufRead, Read, Write};

use bstr::ByteVec;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

/// No document that can be opened needs a longer message, so a greater length is a broken header.
const MAX_MESSAGE_LENGTH: usize = u32::MAX as usize;
const MAX_HEADER_LENGTH: u64 = 1 << 20;

pub(super) enum Incoming {
    /// A request or a notification.
    Request(Request),
    Response(Response),
    /// Not a message; this is the answer to it.
    Invalid(Response),
}

/// The next message, or `None` at the end of the input.
pub(super) fn read(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let Some(length) = read_headers(input)? else { return Ok(None) };
    let mut body = Vec::new();
    body.try_reserve_exact(length)?;
    input.take(length as u64).read_to_end(&mut body)?;
    Ok((body.len() == length).then(|| parse(body.into_string_lossy())))
}

pub(super) fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_vec(message)?;
    write!(output, "Content-Length: {}\r\n\r\n", body.len())?;
    output.write_all(&body)
}

/// Skips everything up to the end of a header block that gives a length. The name may be in the
/// middle of a line, which is where it is after a message whose length was missing or too small.
fn read_headers(input: &mut impl BufRead) -> io::Result<Option<usize>> {
    let mut length = None;
    let mut line = Vec::new();
    loop {
        line.clear();
        if input.take(MAX_HEADER_LENGTH).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse().ok().filter(|&length| length <= MAX_MESSAGE_LENGTH);
        } else if line.is_empty() {
            match length {
                Some(_) => return Ok(length),
                None => tracing::warn!("skipped headers without a usable Content-Length"),
            }
        }
    }
}

fn parse(body: String) -> Incoming {
    let mut message = match super::json::parse(body) {
        Ok(message) => message,
        Err(error) => {
            tracing::warn!("a message is not JSON: {error}");
            return Incoming::Invalid(Response::from_error(Id::Null, Error::parse_error()));
        }
    };
    let id = message.get("id").and_then(|id| Id::deserialize(id).ok()).unwrap_or(Id::Null);
    let incoming = if message.get("method").is_some() {
        make_acceptable(&mut message);
        serde_json::from_value(message).map(Incoming::Request)
    } else {
        serde_json::from_value(message).map(Incoming::Response)
    };
    incoming.unwrap_or_else(|error| {
        tracing::warn!("a message is not JSON-RPC: {error}");
        Incoming::Invalid(Response::from_error(id, Error::invalid_request()))
    })
}

/// Mends what LSP allows, or clients send, but tower-lsp refuses.
fn make_acceptable(message: &mut Value) {
    if (message["method"] == "shutdown" || message["method"] == "exit")
        && let Some(fields) = message.as_object_mut()
    {
        fields.remove("params");
    }
    if message["method"] == "initialize"
        && let Some(params) = message.get_mut("params").and_then(Value::as_object_mut)
    {
        super::support::shield_capabilities(params);
    }
}
