//! Attributes that a function's header loses.

use ir::{Attribute, AttributeKind, AttributePosition, Declaration, Span};

use super::{Editor, ModuleEditor};

impl ModuleEditor<'_> {
    /// Gives the text of each function attribute that is left. A group may have other users, so
    /// where it holds one that goes, the function gets a copy without it.
    pub(crate) fn drop_header_attributes(
        &mut self,
        editor: &mut Editor,
        goes: impl Fn(&Attribute) -> bool,
    ) -> Vec<String> {
        let mut left = Vec::new();
        for attribute in editor.header.attributes.clone() {
            let written = editor.text(attribute.span).to_owned();
            let kept = match attribute.int().filter(|_| attribute.kind == AttributeKind::Group) {
                Some(id) => self.group_without(id as u32, &goes).unwrap_or(written.clone()),
                None if goes(&attribute) => String::new(),
                None => written.clone(),
            };
            if kept != written {
                let before = editor.text(Span::new(0, attribute.span.start));
                let start = if kept.is_empty() { before.trim_end_matches(' ') } else { before };
                editor.rewrite_header(Span::new(start.len() as u32, attribute.span.end), &kept);
            }
            if attribute.position == AttributePosition::Function && !kept.is_empty() {
                left.push(kept);
            }
        }
        left
    }

    /// What to write for a group that loses members: another group, or nothing.
    fn group_without(&mut self, id: u32, goes: impl Fn(&Attribute) -> bool) -> Option<String> {
        let document = self.document;
        document.module().attribute_group(id)?.iter().find(|member| goes(member))?;
        // Several lines may add up to one group.
        let lines = document.items().filter_map(|item| match document.declaration(item) {
            Declaration::AttributeGroup(own, members) if *own == id => Some((item, members)),
            _ => None,
        });
        let mut kept = Vec::new();
        for (item, members) in lines {
            let spans = members.iter().filter(|member| !goes(member)).map(|member| member.span);
            kept.extend(spans.map(|span| document.slice(span.shifted(item.span.start))));
        }
        Some(match kept[..] {
            [] => String::new(),
            _ => format!("#{}", self.add_attribute_group(&kept.join(" "))),
        })
    }
}
