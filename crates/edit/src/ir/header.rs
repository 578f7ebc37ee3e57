//! Attributes that a function's header loses.

use ir::{Attribute, AttributeArgument, AttributeKind, AttributePosition, Span, Symbol};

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
        let members = document.module().attribute_group(id)?;
        members.iter().find(|member| goes(member))?;
        let start = document.definition(Symbol::AttributeGroup(id))?.span.start;
        let kept = members.iter().filter(|member| !goes(member));
        let kept: Vec<_> = kept.map(|member| document.slice(member.span.in_file(start))).collect();
        Some((!kept.is_empty()).then(|| self.add_attribute_group(&kept.join(" "))))
    }
}
