//! From debug information to links into the source.

use std::fmt::Write;
use std::iter::successors;
use std::sync::Arc;

use db::{Document, ParsedItem};
use ir::{Metadata, MetadataKind, Symbol};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::HoverContext;
use crate::markdown::{Markdown, code, text};

/// Bounds each walk, since broken metadata may have cycles.
const MAX_SCOPES: usize = 64;
const MAX_INLININGS: usize = 12;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');

/// Where the node `id` is in the source, and each call that it was inlined at.
pub(super) fn links(document: &Document, id: u32, context: &HoverContext, out: &mut Markdown) {
    let Some(node) = Node::read(document, id) else { return };
    let node = node.child("var").unwrap_or(node);
    let Some(place) = describe(&node, context) else { return };
    out.paragraph(&place);
    let calls = successors(node.child("inlinedAt"), |call| call.child("inlinedAt"));
    let places = calls.take(MAX_INLININGS).filter_map(|call| describe(&call, context));
    out.list(places.map(|place| format!("inlined at {place}")));
}

fn describe(node: &Node<'_>, context: &HoverContext) -> Option<String> {
    let scopes = || successors(Some(node.clone()), |node| node.child("scope")).take(MAX_SCOPES);
    let file = match node.kind()? {
        MetadataKind::File => node.clone(),
        _ => scopes().find_map(|scope| scope.child("file"))?,
    };
    let name = file.string("filename")?;
    let (mut label, mut target) =
        (name.clone(), file_uri(&name, file.string("directory"), context));
    if let Some(line) = node.number("line") {
        let column = node.number("column");
        _ = write!(label, ":{line}{}", column.map_or(String::new(), |it| format!(":{it}")));
        _ = write!(target, "#L{line}{}", column.map_or(String::new(), |it| format!(",{it}")));
    }
    let link = format!("[{}]({target})", text(label));
    let mut outer = scopes().skip(1);
    let function = outer.find(|scope| scope.kind() == Some(MetadataKind::Subprogram));
    Some(match function.and_then(|function| function.string("name")) {
        Some(function) => format!("{link} in {}", code(function)),
        None => link,
    })
}

/// The file may be of another platform than ours, so this works on text and not on a `Path`.
fn file_uri(name: &str, directory: Option<String>, context: &HoverContext) -> String {
    let is_absolute = |path: &str| path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    let folder = context.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned());
    let mut path = name.to_owned();
    for parent in [directory, folder].into_iter().flatten() {
        if !is_absolute(&path) && !parent.is_empty() {
            path = format!("{parent}/{path}");
        }
    }
    // With empty parts dropped, `//host/share` cannot turn the link into one to another machine.
    let parts = path.split(['/', '\\']).filter(|part| !["", "."].contains(part));
    let parts = parts.map(|part| format!("/{}", utf8_percent_encode(part, RESERVED)));
    format!("file://{}", parts.collect::<String>())
}

/// A specialised node, numbered or written inside another.
#[derive(Clone)]
struct Node<'a> {
    document: &'a Document,
    item: Arc<ParsedItem>,
    node: ir::Node,
}

impl<'a> Node<'a> {
    fn read(document: &'a Document, id: u32) -> Option<Self> {
        // A tuple says nothing of the source, and may be huge.
        document.module().metadata_kind(id).filter(|&kind| kind != MetadataKind::Tuple)?;
        let item = document.parse_definition(Symbol::Metadata(id))?;
        Some(Self { document, node: item.node()?.1, item })
    }

    fn kind(&self) -> Option<MetadataKind> {
        Some(self.item.pool()?.node(self.node).kind)
    }

    fn field(&self, name: &str) -> Option<Metadata> {
        Some(self.item.pool()?.field(self.node, name)?.value)
    }

    fn child(&self, name: &str) -> Option<Self> {
        match self.field(name)? {
            Metadata::Reference(id) => Self::read(self.document, id),
            Metadata::Inline(node) => Some(Self { node, ..self.clone() }),
            _ => None,
        }
    }

    fn string(&self, name: &str) -> Option<String> {
        let Metadata::String(span) = self.field(name)? else { return None };
        Some(String::from_utf8_lossy(&ir::unescape(&self.item.text[span.range()])).into_owned())
    }

    /// Line 0 and column 0 mean that there is none.
    fn number(&self, name: &str) -> Option<i64> {
        let Metadata::Int(number @ 1..) = self.field(name)? else { return None };
        Some(number)
    }
}
