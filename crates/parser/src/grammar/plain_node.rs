//! Reads a metadata node that is spelt as LLVM prints it, without tokens and without allocating.
//! Such lines are half of a file with debug information.
//!
//! It gives up on anything else, and on anything that has to be reported, and the grammar then
//! reads the item from its start. Where it succeeds, the result is the grammar's.

use std::sync::LazyLock;

use ir::{Feature, Field, Metadata, MetadataKind, MetadataNode, Pool, Releases, Span, Symbol};
use memchr::memchr2;

use super::dwarf;
use super::metadata::has_rules_across_fields;
use super::node_fields::{self, FieldType};
use crate::lexer::is_name_byte;
use crate::scan::{self, after, eight_bytes, letters_end, short_number};
use crate::{Content, Parsed, Reference};

/// `!7 = distinct !DILocation`.
pub(super) struct Head {
    pub(super) id: u32,
    pub(super) distinct: bool,
    pub(super) kind: MetadataKind,
    /// Of `!DILocation`, or of the `!` of a tuple. The bracket follows at once.
    keyword: Span,
}

#[inline(always)]
pub(super) fn head(text: &str) -> Option<Head> {
    let bytes = text.as_bytes();
    let (id, at) = scan::metadata_definition(bytes, 0)?;
    let distinct = after(bytes, at, b" distinct");
    let name = after(bytes, distinct.unwrap_or(at), b" !")?;
    let end = letters_end(bytes, name);
    let kind = match bytes.get(end)? {
        b'{' if end == name => MetadataKind::Tuple,
        b'(' => MetadataKind::from_keyword(text.get(name..end)?)?,
        _ => return None,
    };
    Some(Head { id, distinct: distinct.is_some(), kind, keyword: (name - 1..end).into() })
}

/// What [`read`] reads into.
pub(super) fn empty() -> Parsed {
    Parsed {
        content: Content::Metadata { id: 0, pool: Pool::default(), root: None },
        span: Span::default(),
        references: Vec::new(),
        block_addresses: Vec::new(),
        errors: Vec::new(),
        features: Vec::new(),
        is_bare_node: true,
    }
}

/// Reads `text` into `parsed`, which holds a node or nothing. It gives up on a feature that not all
/// of `readers` have.
#[inline]
pub(super) fn read(text: &str, readers: Releases, parsed: &mut Parsed) -> Option<()> {
    let Head { id, distinct, kind, keyword } = head(text)?;
    let Content::Metadata { id: stored_id, pool, root } = &mut parsed.content else { return None };
    pool.clear_nodes();
    parsed.references.clear();
    let mut node = Node { text, pool, references: &mut parsed.references };
    let inside = keyword.end as usize + 1;
    let (end, span) = match kind {
        MetadataKind::Tuple => (node.elements(inside)?, Span::new(keyword.start, inside as u32)),
        _ => (node.fields(SCHEMAS[kind as usize].as_ref()?, readers, inside)?, keyword),
    };
    if !text.as_bytes()[end..].iter().all(|byte| matches!(byte, b'\n' | b'\r')) {
        return None;
    }
    let fields = pool.all_fields();
    (*stored_id, *root) = (id, Some(pool.add_node(MetadataNode { kind, distinct, fields, span })));
    parsed.span = (0..end).into();
    Some(())
}

struct Schema {
    releases: Releases,
    labels: Box<[Label]>,
    required: u64,
}

struct Label {
    /// Up to eight bytes of `name: `, and the bits that they take.
    first_bytes: u64,
    mask: u64,
    name: &'static str,
    ty: FieldType,
    releases: Releases,
}

/// By kind. `None` where only the grammar will do.
static SCHEMAS: LazyLock<Vec<Option<Schema>>> = LazyLock::new(|| {
    let of_kind = |&kind: &MetadataKind| {
        let label = |&(name, ty): &(&'static str, FieldType)| Label {
            first_bytes: eight_bytes(format!("{name}: ").as_bytes(), 0),
            mask: eight_bytes(&vec![0xFF; name.len() + 2], 0),
            name,
            ty,
            releases: Feature::Field(kind, name).releases(),
        };
        let node_fields::Schema { fields, required } = node_fields::schema(kind);
        let (releases, labels) = (Feature::Node(kind).releases(), fields.iter().map(label));
        (!has_rules_across_fields(kind)).then(|| Schema {
            releases,
            labels: labels.collect(),
            required,
        })
    };
    MetadataKind::ALL.iter().map(of_kind).collect()
});

impl Label {
    /// Where the value starts, if this label stands at `at`. `word` is the eight bytes from there.
    #[inline(always)]
    fn value_start(&self, word: u64, bytes: &[u8], at: usize) -> Option<usize> {
        if word & self.mask != self.first_bytes {
            return None;
        }
        let name = self.name.as_bytes();
        if name.len() <= 6 {
            return Some(at + name.len() + 2);
        }
        let is_same =
            bytes.get(at..at + name.len())?[7..].iter().zip(&name[7..]).all(|(a, b)| a == b);
        after(bytes, at + name.len(), b": ").filter(|_| is_same)
    }
}

/// Each method takes where its part starts, and gives where it ends.
struct Node<'a> {
    text: &'a str,
    pool: &'a mut Pool,
    references: &'a mut Vec<Reference>,
}

impl Node<'_> {
    fn elements(&mut self, mut at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        if let Some(end) = after(bytes, at, b"}") {
            return Some(end);
        }
        loop {
            let (value, end) = self.value(FieldType::Any, at)?;
            self.pool.push_field(Field { name: "", value, span: (at..end).into() });
            match after(bytes, end, b", ") {
                Some(next) => at = next,
                None => return after(bytes, end, b"}"),
            }
        }
    }

    #[inline(always)]
    fn fields(&mut self, schema: &Schema, readers: Releases, mut at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let (mut seen, mut index) = (0u64, 0);
        let mut is_closed = bytes.get(at) == Some(&b')');
        while !is_closed {
            let (word, mut has_wrapped) = (eight_bytes(bytes, at), false);
            // LLVM prints fields in the schema's order, so the next one is rarely far.
            let (label, start) = loop {
                match schema.labels.get(index) {
                    Some(label) => match label.value_start(word, bytes, at) {
                        Some(start) => break (label, start),
                        None => index += 1,
                    },
                    None if has_wrapped => return None,
                    None => (index, has_wrapped) = (0, true),
                }
            };
            if seen & 1 << index != 0 || !label.releases.includes(readers) {
                return None;
            }
            (seen, index) = (seen | 1 << index, index + 1);
            let (value, end) = self.value(label.ty, start)?;
            self.pool.push_field(Field { name: label.name, value, span: (start..end).into() });
            (at, is_closed) = after(bytes, end, b", ").map_or((end, true), |next| (next, false));
        }
        let is_whole = schema.required & !seen == 0 && schema.releases.includes(readers);
        after(bytes, at, b")").filter(|_| is_whole)
    }

    /// The caller sees to it that a comma or a bracket follows.
    #[inline(always)]
    fn value(&mut self, ty: FieldType, at: usize) -> Option<(Metadata, usize)> {
        use FieldType::{Any, Bound, Count, Integer, NonNull, Size, Unsigned};
        let bytes = self.text.as_bytes();
        match *bytes.get(at)? {
            b'!' if matches!(ty, Any | NonNull) => {
                let (id, end) = short_number(bytes, at + 1)?;
                let (symbol, span) = (Symbol::Metadata(id), (at..end).into());
                self.references.push(Reference { symbol, span });
                Some((Metadata::Reference(id), end))
            }
            b'0'..=b'9' => {
                let (number, end) = short_number(bytes, at)?;
                let value = match ty {
                    Unsigned(most) if u64::from(number) <= most => Metadata::Int(number.into()),
                    Size | Bound | Count | Integer => Metadata::Int(number.into()),
                    FieldType::Flags(_) => Metadata::Words((at..end).into()),
                    _ => return None,
                };
                Some((value, end))
            }
            _ => self.word_or_string(ty, at),
        }
    }

    fn word_or_string(&self, ty: FieldType, at: usize) -> Option<(Metadata, usize)> {
        let bytes = self.text.as_bytes();
        match ty {
            FieldType::String => {
                let inside = after(bytes, at, b"\"")?;
                let close = inside + memchr2(b'"', b'\n', &bytes[inside..])?;
                Some((Metadata::String((inside..close).into()), after(bytes, close, b"\"")?))
            }
            FieldType::Any => Some((Metadata::Null, after(bytes, at, b"null")?)),
            FieldType::Bool => match after(bytes, at, b"true") {
                Some(end) => Some((Metadata::Bool(true), end)),
                None => Some((Metadata::Bool(false), after(bytes, at, b"false")?)),
            },
            FieldType::Word(prefix) | FieldType::Flags(prefix) => {
                let mut end = self.dwarf_word(prefix, at)?;
                while matches!(ty, FieldType::Flags(_))
                    && let Some(next) = after(bytes, end, b" | ")
                {
                    end = self.dwarf_word(prefix, next)?;
                }
                Some((Metadata::Words((at..end).into()), end))
            }
            _ => None,
        }
    }

    fn dwarf_word(&self, prefix: &str, at: usize) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let rest = after(bytes, at, prefix.as_bytes())?;
        let mut end = letters_end(bytes, rest);
        while bytes.get(end) == Some(&b'_') {
            end = letters_end(bytes, end + 1);
        }
        let is_whole = !is_name_byte(*bytes.get(end)?);
        (is_whole && dwarf::is_known(prefix, &self.text[rest..end])).then_some(end)
    }
}
