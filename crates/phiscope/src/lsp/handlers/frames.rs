//! Coroutine frames: a lens on each, and the whole frame that the lens opens.

use preview::frames::{FieldKind, FrameField, FrameReport};
use tower_lsp::jsonrpc::Result;
use tower_lsp::lsp_types::{CodeLens, MessageType};

use crate::lsp::protocol::{self, Frame, FrameParams, ShowFrame, command};
use crate::lsp::{Server, Snapshot, errors};

fn reports(server: &Server, snapshot: &Snapshot) -> Vec<FrameReport> {
    let reports = preview::frames::frames(&snapshot.document, None);
    if reports.iter().any(|report| !report.is_split)
        && let Some(confirmation) = server.frame_confirmation(snapshot)
    {
        return preview::frames::frames(&snapshot.document, Some(&confirmation));
    }
    reports
}

pub(super) fn lenses(server: &Server, snapshot: &Snapshot) -> Vec<CodeLens> {
    let lens = |report: FrameReport| {
        let params =
            FrameParams { uri: snapshot.uri.clone(), function: report.function.to_string() };
        let command = Some(command::with(report.title()?, command::SHOW_FRAME, &params));
        Some(CodeLens { range: snapshot.range(report.span), command, data: None })
    };
    reports(server, snapshot).into_iter().filter_map(lens).collect()
}

/// What `convert` makes of the frame, if the file has that coroutine.
async fn with_report<T: Send + 'static>(
    server: &Server,
    FrameParams { uri, function }: FrameParams,
    convert: fn(&Snapshot, FrameReport) -> T,
) -> Result<Option<T>> {
    let owned = server.clone();
    let answer = server.with_snapshot(&uri, move |snapshot, _| {
        let name = preview::function_named(&snapshot.document, &function);
        let report =
            reports(&owned, snapshot).into_iter().find(|report| report.function == name)?;
        Some(convert(snapshot, report))
    });
    answer.await
}

pub(super) async fn frame(server: &Server, params: FrameParams) -> Result<Option<Frame>> {
    with_report(server, params, convert).await
}

/// A client without views of its own gets what `phiscope frame` prints.
pub(super) async fn show(server: &Server, params: FrameParams) -> Result<()> {
    if server.support().views {
        server.client.send_notification::<ShowFrame>(params).await;
        return Ok(());
    }
    let print = |_: &Snapshot, report: FrameReport| {
        let mut text = Vec::new();
        crate::commands::frame::print(&report, "", &mut text).expect("memory takes any text");
        (report.title().unwrap_or(report.source), String::from_utf8_lossy(&text).into_owned())
    };
    let gone = || errors::failed("The file no longer has this coroutine.");
    let (title, text) = with_report(server, params, print).await?.ok_or_else(gone)?;
    server.show_text(MessageType::INFO, format!("{title}."), "frame", "txt", text);
    Ok(())
}

fn convert(snapshot: &Snapshot, report: FrameReport) -> Frame {
    let field = |field: &FrameField| protocol::FrameField {
        offset: field.offset,
        size: field.size,
        kind: match field.kind {
            FieldKind::Header => protocol::FieldKind::Header,
            FieldKind::Promise => protocol::FieldKind::Promise,
            FieldKind::Index => protocol::FieldKind::Index,
            FieldKind::Value => protocol::FieldKind::Value,
        },
        name: field.display_name(),
        label: field.label(),
        ty: field.ty.clone(),
        short_type: field.short_type(),
        reason: field.reason.clone(),
        definitions: field.definitions.iter().map(|&span| snapshot.range(span)).collect(),
        suspend: field.suspend.map(|span| snapshot.range(span)),
    };
    let (layout, function) = (report.layout.as_ref(), report.function);
    let suspend = |(line, values)| protocol::Suspend { line, values };
    Frame {
        function: function.to_string(),
        name: ide::demangle(function).unwrap_or_else(|| format!("@{function}")),
        range: snapshot.range(report.span),
        headline: report.headline(),
        size: layout.map(|layout| layout.size),
        partial: layout.is_some_and(|layout| layout.is_partial),
        fields: layout.iter().flat_map(|layout| &layout.fields).map(field).collect(),
        source: report.source,
        suspends: report.suspends.into_iter().map(suspend).collect(),
    }
}
