//! A subprogram, and the scopes, variables and locations inside it, belong to one function. So each
//! part gets copies of those that it uses.

use edit::Edit;
use edit::ir::{Editor, ModuleEditor};
use ir::{
    AttachmentKind, DebugRecordKind, Function, Inst, Intrinsic, Metadata, MetadataKind, Name,
    Opcode, Span, Symbol, ValueKind,
};
use parser::TokenKind;
use rustc_hash::FxHashMap;

pub(super) struct Cloner<'a, 'document> {
    module: &'a mut ModuleEditor<'document>,
    subprogram: Option<u32>,
    /// What stands for each node that has been looked at: a copy, or the node itself.
    copies: FxHashMap<u32, u32>,
}

impl<'a, 'document> Cloner<'a, 'document> {
    pub(super) fn new(
        module: &'a mut ModuleEditor<'document>,
        coroutine: &Function,
        part: Name,
    ) -> Self {
        let mut cloner = Self { module, subprogram: None, copies: FxHashMap::default() };
        let attachment = coroutine.header_attachments.iter().find(|it| it.kind == Name::DBG);
        if let Some(Metadata::Reference(id)) = attachment.map(|it| it.node) {
            cloner.subprogram = cloner.copy_subprogram(id, part);
            cloner.copies.extend(cloner.subprogram.map(|copy| (id, copy)));
        }
        cloner
    }

    pub(super) fn subprogram(&self) -> Option<u32> {
        self.subprogram
    }

    /// The copy retains no nodes, as those are in the original's scope.
    fn copy_subprogram(&mut self, id: u32, part: Name) -> Option<u32> {
        let item = self.module.document.parse_definition(Symbol::Metadata(id))?;
        let (pool, node) = item.node()?;
        let kept = pool
            .fields(node)
            .iter()
            .filter(|it| !matches!(it.name, "linkageName" | "retainedNodes"));
        let fields: String = kept
            .map(|field| format!("{}: {}, ", field.name, &item.text[field.span.range()]))
            .collect();
        let text = format!("distinct !DISubprogram({fields}linkageName: \"{}\")", part.as_str());
        Some(self.module.add_metadata(|_| text))
    }

    pub(super) fn rewrite(mut self, part: &mut Editor) {
        if self.subprogram.is_none() {
            return;
        }
        for inst in part.insts().collect::<Vec<_>>() {
            for operand in part.operands(inst).to_vec() {
                if let ValueKind::Metadata(_) = part.kind(operand.value)
                    && let Some(text) = self.with_copies(part.text(operand.span))
                {
                    part.rewrite(inst, operand.span, text);
                }
            }
            for attachment in part.attachments(inst).to_vec() {
                if matches!(
                    attachment.known_kind(),
                    Some(AttachmentKind::Dbg | AttachmentKind::Loop | AttachmentKind::AssignId)
                ) && let Some(text) = self.with_copies(part.text(attachment.span))
                {
                    part.set_attachment(inst, attachment, &text);
                }
            }
        }
    }

    /// `text` with its references pointed at copies, unless it needs none.
    fn with_copies(&mut self, text: &str) -> Option<String> {
        references(text).for_each(|(_, id)| self.copy(id));
        Some(substituted(text, |id| self.copies.get(&id).copied())).filter(|new| new != text)
    }

    /// Copies what leads to the subprogram, innermost scope last.
    fn copy(&mut self, root: u32) {
        let document = self.module.document;
        let mut pending = vec![(root, false)];
        while let Some((id, has_operands)) = pending.pop() {
            let kind = document.module().metadata_kind(id);
            let may_be_local = match kind {
                // A loop's id lists its first and last location.
                Some(MetadataKind::Tuple) => id == root,
                _ => kind.is_some_and(|kind| LOCAL_KINDS.contains(&kind)),
            };
            if !may_be_local || !has_operands && self.copies.contains_key(&id) {
                continue;
            }
            let Some(item) = document.parse_definition(Symbol::Metadata(id)) else { continue };
            let Some((_, node)) = item.text[item.span.range()].split_once('=') else { continue };
            let node = node.trim_start();
            if !has_operands {
                self.copies.insert(id, id);
                pending.push((id, true));
                pending.extend(references(node).map(|(_, operand)| (operand, false)));
                continue;
            }
            let copy_of = |other| self.copies.get(&other).copied();
            if kind == Some(MetadataKind::AssignId) || substituted(node, copy_of) != node {
                let text =
                    |own| substituted(node, |it| if it == id { Some(own) } else { copy_of(it) });
                let copy = self.module.add_metadata(text);
                self.copies.insert(id, copy);
            }
        }
    }
}

const LOCAL_KINDS: [MetadataKind; 6] = [
    MetadataKind::Location,
    MetadataKind::LexicalBlock,
    MetadataKind::LexicalBlockFile,
    MetadataKind::LocalVariable,
    MetadataKind::Label,
    MetadataKind::AssignId,
];

fn references(text: &str) -> impl Iterator<Item = (Span, u32)> {
    let ids = parser::tokens(text).filter(|token| token.kind == TokenKind::MetadataId);
    ids.filter_map(|token| Some((token.span, text[token.span][1..].parse().ok()?)))
}

fn substituted(text: &str, copy_of: impl Fn(u32) -> Option<u32>) -> String {
    let edit = |(span, id)| Some(Edit::new(span, format!("!{}", copy_of(id)?)));
    Edit::apply(text, &references(text).filter_map(edit).collect::<Vec<_>>())
}

/// Whether `inst` says that a variable lives at an address, wherever in the function it stands.
pub(super) fn is_declaration(function: &Function, inst: Inst) -> bool {
    function[inst].opcode == Opcode::DebugRecord
        && function[inst].debug_record == Some(DebugRecordKind::Declare)
        || function.intrinsic(inst) == Some(Intrinsic::DbgDeclare)
}
