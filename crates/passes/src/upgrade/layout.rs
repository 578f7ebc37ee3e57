//! From release 18 on, LLVM aligns `i128` to 16 bytes on more and more targets, whatever the data
//! layout says. Fields then move, while the sizes that a front end wrote as numbers stay.

use ir::{Module, Target, Type};
use parser::TokenKind;

use super::Note;
use super::stage::{Changes, Stage};
use super::tokens::Tokens;

const FIRST_TO_REALIGN: u32 = 18;

/// No text keeps the old layout, so this is only said.
pub(super) fn note_moved_fields(stage: Stage<'_>) -> Changes {
    let notes = first_realigned_member(stage).map(|offset| {
        let message = format!(
            "LLVM {} may align this integer to 16 bytes, whatever the data layout says: \
             check the offsets and sizes of the types that hold one",
            stage.release
        );
        Note { offset, message }
    });
    Changes { edits: Vec::new(), notes: notes.into_iter().collect() }
}

/// Whether the release will find the sizes and offsets that the module's data layout gives.
pub(super) fn is_known(stage: Stage<'_>) -> bool {
    stage.module().has_written_layout() && first_realigned_member(stage).is_none()
}

/// The offset of the first wide integer that is a field of a struct type or an array's element.
fn first_realigned_member(stage: Stage<'_>) -> Option<u32> {
    if stage.release < FIRST_TO_REALIGN || !is_realigned(stage.module()) {
        return None;
    }
    stage.document.items().find_map(|item| {
        let text = stage.document.slice(item.span);
        let tokens = Tokens::new(&text);
        let is_wide = |&index: &usize| {
            tokens.kind(index) == TokenKind::IntType
                && text[tokens.span(index, index)][1..].parse().is_ok_and(|bits: u32| bits > 64)
        };
        let is_member = |&index: &usize| match tokens.kind(index + 1) {
            TokenKind::RightBrace | TokenKind::RightBracket => true,
            // Not the type of a `load`, an `alloca` or a parameter.
            TokenKind::Comma => {
                let rest = std::iter::successors(Some(index), |&it| Some(tokens.type_end(it)? + 2));
                let mut ends = rest.map_while(|it| Some(tokens.kind(tokens.type_end(it)? + 1)));
                ends.find(|&it| it != TokenKind::Comma) == Some(TokenKind::RightBrace)
            }
            _ => false,
        };
        let index = (0..tokens.len()).filter(is_wide).find(is_member)?;
        Some(item.span.start + tokens.start(index))
    })
}

fn is_realigned(module: &Module) -> bool {
    let Some(target) = Target::parse(module.triple()) else { return false };
    let written = module.layout(Type::int(128)).map_or(0, |layout| layout.align);
    module.has_written_layout() && written < target.data_layout().integer_alignment(128)
}
