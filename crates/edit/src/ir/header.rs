//! Attributes that a function's header loses.

use db::{Document, Item};
use ir::{Attribute, AttributeArgument, AttributeKind, AttributePosition, Declaration, Span};
use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::module::ModuleEditor;

impl ModuleEditor<'_> {
    /// Gives each function attribute that is left. A group may have other users, so
    /// where it holds one that goes, the function gets a copy without it.
    pub fn drop_header_attributes(
        &mut self,
        editor: &mut Editor,
        goes: impl Fn(&Attribute) -> bool,
    ) -> Vec<Attribute> {
        let mut left = Vec::new();
        for attribute in editor.header.attributes.clone() {
            let kept = match attribute.int().filter(|_| attribute.kind == AttributeKind::Group) {
                Some(id) => self.group_without(id as u32, &goes).map_or(Some(attribute), |rest| {
                    let id = AttributeArgument::Int(rest?.into());
                    editor.attribute(attribute.position, attribute.kind, id)
                }),
                None => Some(attribute).filter(|it| !goes(it)),
            };
            if kept.is_none_or(|kept| kept.span != attribute.span) {
                let before = editor.text(Span::new(0, attribute.span.start));
                let start = if kept.is_none() { before.trim_end_matches(' ') } else { before };
                let span = Span::new(start.len() as u32, attribute.span.end);
                let text = kept.map_or("", |it| editor.text(it.span)).to_owned();
                editor.rewrite_header(span, text);
            }
            left.extend(kept.filter(|it| it.position == AttributePosition::Function));
        }
        left
    }

    /// If the group loses members: the group of those that are left, if any are.
    fn group_without(&mut self, id: u32, goes: impl Fn(&Attribute) -> bool) -> Option<Option<u32>> {
        let document = self.document;
        document.module().attribute_group(id)?.iter().find(|member| goes(member))?;
        let lines = self.group_lines.get_or_init(|| group_lines(document));
        let mut kept = Vec::new();
        for &item in &lines[&id] {
            let Declaration::AttributeGroup(_, members) = document.declaration(item) else {
                continue;
            };
            let spans = members.iter().filter(|member| !goes(member)).map(|member| member.span);
            kept.extend(spans.map(|span| document.slice(span.in_file(item.span.start))));
        }
        Some((!kept.is_empty()).then(|| self.add_attribute_group(&kept.join(" "))))
    }
}

/// Several lines may add up to one group.
fn group_lines(document: &Document) -> FxHashMap<u32, Vec<Item>> {
    let mut lines = FxHashMap::<_, Vec<_>>::default();
    for item in document.items() {
        if let Declaration::AttributeGroup(id, _) = *document.declaration(item) {
            lines.entry(id).or_default().push(item);
        }
    }
    lines
}
