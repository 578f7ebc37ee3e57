//! Editor features for LLVM IR: hover, navigation, completion, renaming, actions and graphs.
//!
//! Each feature is one function of a [`db::Document`] and byte offsets, such as [`hover()`]. It works
//! on broken IR, starts no process and knows nothing of LSP. Text from the file reaches Markdown
//! and DOT only through `markdown.rs` and the graph's `quote`.

mod actions;
mod calls;
mod colors;
mod demangle;
mod format;
mod graph;
mod heading;
mod hover;
mod inlays;
mod linking;
mod lit_test;
mod markdown;
mod names;
mod navigation;
mod outline;
mod reference;
mod rename;
mod text;
mod typing;

pub use actions::{Action, Effect, actions, function_at, upgrade_action};
pub use calls::{Calls, callable_at, callees, callers};
pub use colors::{ClassifiedName, NameClass, classify_names};
pub use demangle::demangle;
pub use format::format;
pub use graph::{Graph, GraphNode, GraphOptions, graph};
pub use hover::{Hover, HoverContext, hover};
pub use inlays::{Inlay, implicit_numbers, predecessors, value_of};
pub use linking::{
    Externals, Linkable, Sharing, external_at, external_offset, is_external, is_part_of_program,
};
pub use lit_test::module_at;
pub use navigation::{Definition, Occurrence, definition, highlights, references};
pub use outline::{Entry, EntryKind, Fold, folds, outline};
pub use rename::{prepare_rename, read_name, rename};
pub use text::holds_in_order;
pub use typing::{
    Completion, CompletionKind, Completions, SignatureHelp, completions, signature_help,
};
