//! Editor features for LLVM IR. They take a document and byte offsets, and know nothing of LSP.

mod actions;
mod calls;
mod colors;
mod demangle;
mod format;
mod graph;
mod heading;
mod hover;
mod inlays;
mod markdown;
mod names;
mod navigation;
mod outline;
mod reference;
mod rename;
mod text;
mod typing;

pub use actions::{Action, Effect, actions, function_at};
pub use calls::{Calls, callable_at, callees, callers};
pub use colors::{ClassifiedName, NameClass, classify_names};
pub use format::format;
pub use graph::{Graph, GraphNode, GraphOptions, graph};
pub use hover::{Hover, HoverContext, hover};
pub use inlays::{Inlay, implicit_numbers, predecessors};
pub use navigation::{Definition, Occurrence, definition, highlights, references};
pub use outline::{Entry, EntryKind, Fold, folds, outline};
pub use rename::{prepare_rename, rename};
pub use text::holds_in_order;
pub use typing::{
    Completion, CompletionKind, Completions, SignatureHelp, completions, signature_help,
};
