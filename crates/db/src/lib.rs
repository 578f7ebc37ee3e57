//! One document: its text, its items, its symbols, and what an edit invalidates.
//!
//! A [`Document`] holds only what each item declares. Bodies are parsed when they are needed and
//! then dropped: by [`Document::parse`] for a request, and by a [`Memo`] for work on every item.
//!
//! A clone is a snapshot. Items tile the text, and after [`Document::edit`] all is as if the text had
//! been read afresh. A document speaks in [`ir::FileSpan`]s, and a parsed item in [`ir::Span`]s.

mod cache;
mod changes;
mod document;
mod edit;
mod index;
mod memo;
mod search;
mod splitting;
mod target;
mod text;
mod unit;
mod view;

pub use cache::ParsedItem;
pub use document::{Document, Item};
pub use index::{Conflict, ConflictKind};
pub use memo::{Memo, Scope};
pub use view::ItemView;
