//! Notes what only some releases read.

use ir::{Dialect, Feature, FloatType, PointerStyle, Releases, Span, TargetType, Type};

use super::{MOST_ERRORS, Parser};
use crate::TokenKind;

pub(super) struct Features {
    pub(super) uses: Vec<(Feature, Span)>,
    /// The target, or else the releases that read everything in `uses`.
    readers: Releases,
    /// What the item's first `ptr` is to be noted as.
    opaque_pointer: Option<Feature>,
}

impl Features {
    #[inline]
    pub(super) fn new(dialect: Dialect) -> Self {
        let opaque_pointer = match (dialect.target, dialect.pointers) {
            // LLVM 13 reads `ptr`, as a type apart from every other pointer.
            (Some(13), _) => None,
            (Some(..=14), _) => Some(Feature::OpaquePointers),
            (_, Some(PointerStyle::Typed)) => Some(Feature::MixedPointers),
            _ => None,
        };
        Self { uses: Vec::new(), readers: readers(dialect), opaque_pointer }
    }

    /// Whether the next `ptr` has to be noted.
    #[inline]
    pub(super) fn awaits_pointer(&self) -> bool {
        self.opaque_pointer.is_some()
    }
}

/// The releases that an item is read for, before anything in it has narrowed them.
pub(super) fn readers(dialect: Dialect) -> Releases {
    dialect.target.map_or(Releases::ALL, |it| Releases { first: it, last: it })
}

impl Parser<'_> {
    #[inline]
    pub(super) fn note(&mut self, feature: Feature, span: Span) {
        if !feature.releases().includes(self.features.readers) {
            self.add_feature(feature, span);
        }
    }

    /// The feature is the token that was just taken.
    #[inline]
    pub(super) fn note_previous(&mut self, feature: Feature) {
        self.note(feature, self.previous);
    }

    #[cold]
    fn add_feature(&mut self, feature: Feature, span: Span) {
        let Features { uses, readers, .. } = &mut self.features;
        if uses.len() < MOST_ERRORS {
            uses.push((feature, span));
        }
        *readers = Some(readers.intersection(feature.releases()))
            .filter(|it| !it.is_empty())
            .unwrap_or(*readers);
    }

    /// For a use of a target's type that no release may allow. `ty` may be one that is to come.
    #[cold]
    pub(super) fn note_target_type(&mut self, feature: Feature, ty: Type, span: Span) {
        let is_known = TargetType::of(ty).is_some_and(|it| !it.sized.is_empty());
        if !feature.releases().is_empty() {
            self.note(feature, span);
        } else if is_known || self.module.dialect().is_at_most(Releases::CURRENT) {
            self.mismatch(span, format!("LLVM does not read {feature}"));
        }
    }

    /// A file has far too many to mark each.
    #[inline]
    pub(super) fn note_opaque_pointer(&mut self) {
        if let Some(feature) = self.features.opaque_pointer {
            self.features.opaque_pointer = None;
            self.note_previous(feature);
        }
    }

    /// The literal was just taken.
    pub(super) fn note_float(&mut self, format: FloatType, bits: u128) {
        let literal = &self.text[self.previous];
        if literal.starts_with("0x") && !literal.contains('.') {
            return;
        }
        if literal.contains(['x', 'n']) || format.bits() > 64 {
            self.note_previous(Feature::FloatLiteral);
        } else if format != FloatType::Double && literal.parse() != Ok(format.decode(bits as u64)) {
            self.note_previous(Feature::InexactDecimal);
        }
    }

    /// The grammar never sees comments, so they are searched for only where they would be errors.
    #[inline]
    pub(super) fn note_block_comments(&mut self) {
        if self.features.readers.last < Feature::BlockComment.releases().first
            && self.text.contains("/*")
        {
            let comments =
                crate::tokens(self.text).filter(|token| token.kind == TokenKind::Comment);
            for comment in comments.filter(|token| self.text[token.span].starts_with('/')) {
                self.note(Feature::BlockComment, comment.span);
            }
        }
    }

    /// `string` is the inside of the quotes.
    pub(super) fn note_data_layout(&mut self, string: Span) {
        let mut start = string.start;
        for specification in self.text[string].split('-') {
            let span = Span::new(start, start + specification.len() as u32);
            start = span.end + 1;
            if let Some(feature) = layout_feature(specification) {
                self.note(feature, span);
            }
        }
    }
}

fn layout_feature(specification: &str) -> Option<Feature> {
    let parts: Vec<&str> = specification.split(':').collect();
    let number = |index: usize| parts.get(index).and_then(|part| part.parse::<u32>().ok());
    Some(match (parts[0].as_bytes(), &parts[1..]) {
        ([b'G', ..], _) => Feature::GlobalsAddressSpace,
        (b"S0", _) => Feature::LaxLayout,
        (b"m", ["a"]) => Feature::XcoffMangling,
        (b"m", ["l"]) => Feature::GoffMangling,
        ([b'p', b'a'..=b'z', ..], _) => Feature::PointerFlags,
        ([b'p', ..], _) if number(1)? % 8 != 0 => Feature::OddPointerSize,
        ([b'p', ..], _) if number(4) > number(1) => Feature::WideIndex,
        (b"i8", _) if number(1)? != 8 => Feature::OveralignedByte,
        ([b'p', ..], [_, _, _, _, _, ..])
        | ([b'i' | b'f' | b'v' | b'a', ..], [_, _, _, ..])
        | ([b'i' | b'f' | b'v'] | [b'i' | b'f' | b'v', b'0'] | [b'e' | b'E', _, ..], _) => {
            Feature::LaxLayout
        }
        _ => return None,
    })
}
