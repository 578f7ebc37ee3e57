//! Rewrites old IR as a later release of LLVM writes it, and keeps comments, names and layout.
//!
//! ```llvm
//! declare i32 @get(i32* nocapture) readonly       ; before
//! declare i32 @get(ptr captures(none)) memory(read)
//! ```
//!
//! The work is a fixed list of stages. Each reads the text that the one before it left, in linear
//! time, and does nothing where the release is too old for it. What a stage cannot rewrite stays as
//! it is. The result is then checked against the release.

mod assembly;
mod attributes;
mod constants;
mod coroutines;
mod debug_records;
mod features;
mod intrinsics;
mod layout;
mod old_syntax;
mod pointees;
mod pointers;
mod stage;
mod statepoints;
#[cfg(test)]
mod tests;
mod tokens;
mod use_lists;

use db::{Document, Item};
use diagnostics::Diagnostic;
use edit::text::{parts, splice};
use edit::{Edit, FileEdit};
use ir::{Declaration, Feature, PointerStyle};

use self::stage::{Changes, Stage};

pub struct Upgrade {
    pub release: u32,
    /// Of the document that was given. In order and disjoint; empty if nothing changed.
    pub edits: Vec<FileEdit>,
    pub result: Document,
    /// In the order of the result.
    pub notes: Vec<Note>,
    /// The errors that the release finds in the result.
    pub errors: Vec<Diagnostic>,
}

/// Something that was left as it is, or a change that is more than a new spelling.
#[derive(Debug)]
pub struct Note {
    /// In the result.
    pub offset: u32,
    pub message: String,
}

/// A `; phiscope: llvm(N)` comment is changed to `release`. A module whose comment names a later
/// release is left as it is.
pub fn upgrade(document: &Document, release: u32) -> Upgrade {
    let mut file = Progress::new(document.clone().with_target(Some(release)), release);
    if let Some(string) = document.cut_string() {
        let note =
            Note { offset: string.start, message: format!("not upgraded: {}", parser::CUT_STRING) };
        let (edits, errors) = Default::default();
        return Upgrade { release, edits, result: file.document, notes: vec![note], errors };
    }
    file.run(retarget);
    match parts::modules(&file.document) {
        None => file.upgrade_module(),
        Some(parts) => {
            let (mut edits, mut notes) = (Vec::new(), Vec::new());
            let (mut old_end, mut new_end) = (0, 0);
            for part in parts {
                let new_start = new_end + (part.start - old_end);
                old_end = part.start + part.document.len();
                let mut module = Progress::new(part.document, release);
                module.run(retarget);
                module.upgrade_module();
                new_end = new_start + module.document.len();
                let shifted = |it: FileEdit| Edit::new(it.span.shifted(part.start), it.text);
                edits.extend(module.edits.into_iter().map(shifted));
                let moved = |it: Note| Note { offset: new_start + it.offset, ..it };
                notes.extend(module.notes.into_iter().map(moved));
            }
            file.apply(edits, Vec::new());
            file.notes.extend(notes);
        }
    }
    let Progress { document: result, edits, mut notes, .. } = file;
    let (errors, others): (Vec<_>, Vec<_>) =
        diagnostics::check(&result).into_iter().partition(Diagnostic::is_error);
    // With opaque pointers, the mark may have been left out on purpose.
    let unmarked = others.into_iter().filter(|it| it.code == "coro-not-presplit");
    notes.extend(unmarked.map(|it| Note { offset: it.span.start, message: it.message }));
    notes.sort_by_key(|note| note.offset);
    Upgrade { release, edits, result, notes, errors }
}

impl Upgrade {
    /// One sentence.
    pub fn summary(&self) -> String {
        let release = self.release;
        let done = match self.edits.is_empty() {
            true => format!("Nothing to upgrade for LLVM {release}"),
            false => format!("Upgraded to LLVM {release}"),
        };
        match diagnostics::error_count(&self.errors) {
            0 => format!("{done}."),
            1 => format!("{done}, but 1 error is left."),
            count => format!("{done}, but {count} errors are left."),
        }
    }
}

/// Whether the pointers or the declarations are older than `release`. No body is parsed.
pub fn looks_outdated(document: &Document, release: u32) -> bool {
    let stage = Stage { document, release };
    let is_outdated = |list: &[ir::Attribute]| list.iter().any(|it| attributes::is_old(stage, it));
    stage.has(Feature::OpaquePointers)
        && stage.module().dialect().pointers == Some(PointerStyle::Typed)
        || document.items().any(|item| match document.declaration(item) {
            Declaration::Global(global) => {
                is_outdated(&global.attributes) || intrinsics::is_outdated(stage, global)
            }
            Declaration::AttributeGroup(_, members) => is_outdated(members),
            _ => false,
        })
}

/// Whether `item` has something that only releases before `release` read.
pub fn has_old_syntax(document: &Document, item: Item, release: u32) -> bool {
    let (stage, parsed) = (Stage { document, release }, document.parse(item));
    parsed.features.iter().any(|&(feature, _)| stage.has_dropped(feature))
        || !parsed.errors.is_empty()
            && !old_syntax::upgrade_items(stage, vec![item]).edits.is_empty()
}

/// A text after some of the stages.
struct Progress {
    document: Document,
    release: u32,
    /// From the first text to `document`.
    edits: Vec<FileEdit>,
    notes: Vec<Note>,
}

impl Progress {
    fn new(document: Document, release: u32) -> Self {
        Self { document, release, edits: Vec::new(), notes: Vec::new() }
    }

    fn upgrade_module(&mut self) {
        if self.document.module().dialect().target() != Some(self.release) {
            return;
        }
        let is_before_3_7 = self.run(old_syntax::upgrade);
        // One old call shows the age of the module too.
        if self.run(|stage| old_syntax::upgrade_calls(stage, is_before_3_7)) && !is_before_3_7 {
            self.run(|stage| old_syntax::upgrade_calls(stage, true));
        }
        let has_typed_pointers = |it: &Self| it.document.module().dialect().has_typed_pointers();
        let had_typed_pointers = has_typed_pointers(self);
        let mut changes_uses = self.run(statepoints::upgrade);
        changes_uses |= self.run(assembly::upgrade_labels);
        self.run(coroutines::upgrade);
        let mut missing = Vec::new();
        if self.run(|stage| intrinsics::upgrade(stage, &mut missing)) {
            self.run(|stage| intrinsics::declare(stage, &missing));
            changes_uses = true;
        }
        changes_uses |= self.run(debug_records::upgrade);
        // This is the last stage that knows what a pointer points to.
        self.run(|stage| {
            stage.rewrite(stage.document.items().collect(), |item| {
                features::upgrade(item);
                attributes::upgrade(item);
                pointees::upgrade(item);
                pointers::upgrade(item);
            })
        });
        changes_uses |= self.run(constants::move_inrange);
        changes_uses |= self.run(constants::fold);
        changes_uses |= self.run(constants::expand);
        // Constants that differed only in a pointee are now one.
        if changes_uses || had_typed_pointers && !has_typed_pointers(self) {
            self.run(use_lists::remove);
        }
        if !self.edits.is_empty() {
            self.run(layout::note_moved_fields);
            self.run(coroutines::note_transfers);
        }
    }

    /// Says whether the stage changed the text.
    fn run(&mut self, stage: impl FnOnce(Stage<'_>) -> Changes) -> bool {
        let Changes { edits, notes } =
            stage(Stage { document: &self.document, release: self.release });
        let has_edits = !edits.is_empty();
        self.apply(splice::safe_in_file(&self.document, edits), notes);
        has_edits
    }

    fn apply(&mut self, edits: Vec<FileEdit>, notes: Vec<Note>) {
        self.notes.extend(notes);
        if edits.is_empty() {
            return;
        }
        let text = self.document.text();
        let next = Edit::apply(&text, &edits);
        if next.len() > Document::MAX_LEN {
            let message = "the upgrade stopped early: the text would grow past 2 GiB".into();
            return self.notes.push(Note { offset: 0, message });
        }
        self.notes.sort_by_key(|note| note.offset);
        FileEdit::move_offsets(&edits, self.notes.iter_mut().map(|note| &mut note.offset));
        self.edits = FileEdit::compose(std::mem::take(&mut self.edits), &text, edits);
        self.document = Document::new(next).with_target(Some(self.release));
    }
}

/// The comment overrides `--llvm`, so the result would be checked against the old release.
fn retarget(stage: Stage<'_>) -> Changes {
    let mut changes = Changes::default();
    let (Some(span), Some(named)) =
        (stage.document.target_comment(), stage.module().dialect().target())
    else {
        return changes;
    };
    if named < stage.release {
        changes.edits.push(Edit::new(span, stage.release.to_string()));
    } else if named > stage.release {
        let message = format!("this is for LLVM {named} already, so it stays as it is");
        changes.notes.push(Note { offset: span.start, message });
    }
    changes
}
