//! A previewed change as a file of its own, with `@src` and `@tgt`.

use db::Document;
use edit::Edit;
use ir::{AttachmentMeaning, Name, Span, Symbol};

use crate::Preview;
use crate::merge::{Extent, Input};

impl Preview {
    /// Each changed function before and after, with what they need of the module. With more than one,
    /// the names end in the function's. `None` if that gives no valid module.
    pub fn as_pair(&self) -> Option<String> {
        let (before, after) = (&self.before, &self.after);
        let has_body = |document: &Document, name| {
            document.module().global(name).is_some_and(|it| it.is_definition)
        };
        let changed = self.changed_functions.iter().copied();
        let changed: Vec<_> =
            changed.filter(|&name| has_body(before, name) && has_body(after, name)).collect();
        let (mut text, mut copies) = (String::new(), Vec::new());
        for &name in &changed {
            let suffix =
                if changed.len() == 1 { String::new() } else { format!("_{}", name.as_str()) };
            for (document, prefix) in [(before, "src"), (after, "tgt")] {
                copies.push(Name::new(&format!("{prefix}{suffix}")));
                text += &copy(document, name, *copies.last()?)?;
            }
        }
        // The function before may need what the pass has removed.
        let is_gone = |&item: &_| {
            before.declaration(item).symbol().is_some_and(|it| !after.module().defines(it))
        };
        let gone: String =
            before.items().filter(is_gone).map(|item| before.slice(item.span) + "\n").collect();
        let all = Document::new(format!("{}\n{gone}\n{text}", after.text()));
        let pair = Input::new(&all, Extent::Globals(&copies)).unanchored().to_owned();
        let is_valid =
            !diagnostics::check(&Document::new(pair.clone())).iter().any(|it| it.is_error());
        (is_valid && !copies.is_empty() && all.conflicts().len() == 0).then_some(pair)
    }
}

/// The function under a new name. It loses its debug information, which no two functions may share.
fn copy(document: &Document, name: Name, new_name: Name) -> Option<String> {
    let parsed = document.parse_definition(Symbol::Global(name))?;
    let (function, text) = (parsed.function()?, parsed.text.as_str());
    let mut edits = vec![Edit::new(function.header.name_span, format!("@{new_name}"))];
    let (debug, code): (Vec<_>, Vec<_>) =
        function.insts().partition(|&inst| function.is_debug(inst));
    let attachments = code
        .iter()
        .flat_map(|&inst| function.attachments(inst))
        .chain(&function.header_attachments);
    let is_debug = |it: &&ir::Attachment| {
        it.known_kind().is_some_and(|kind| {
            kind.meaning() == AttachmentMeaning::DebugInfo || kind == ir::AttachmentKind::Loop
        })
    };
    for span in attachments
        .filter(is_debug)
        .map(|it| it.span)
        .chain(debug.iter().map(|&inst| function[inst].span))
    {
        let earlier = text[..span.start as usize].trim_end();
        let start = earlier.strip_suffix(',').unwrap_or(earlier).len();
        edits.push(Edit::new(Span::new(start as u32, span.end), ""));
    }
    // A bare `comdat` would now mean another one.
    let is_bare = |it: &&parser::Reference| {
        matches!(it.symbol, Symbol::Comdat(_)) && !text[it.span].starts_with('$')
    };
    edits.extend(parsed.references.iter().filter(is_bare).map(|it| Edit::new(it.span, "")));
    edits.sort_by_key(|edit| edit.span);
    Some(Edit::apply(&text[..parsed.span.end as usize], &edits).trim_start().to_owned() + "\n\n")
}
