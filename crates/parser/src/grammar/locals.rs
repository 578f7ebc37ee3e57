//! The `%` names of one function.

use std::hash::{BuildHasher, BuildHasherDefault, Hasher};

use indexmap::IndexMap;
use ir::{Feature, LocalName, Name, Span, Type, Value, ValueKind};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Parser;
use crate::lexer::NO_NUMBER;
use crate::{ErrorKind, Token, TokenKind};

#[derive(Default)]
pub(super) struct Locals<'a> {
    /// In the order of the text, so that the recent ones, which most uses name, are close together.
    named: IndexMap<&'a str, Option<Value>, BuildHasherDefault<NameHasher>>,
    numbered: Vec<Option<Value>>,
    /// Numbers too high to index by.
    sparse: FxHashMap<u32, Option<Value>>,
    next_number: u32,
    /// How many parameters have spelt out their number.
    spelt_parameters: u64,
    /// The value that took the last number.
    last_numbered: Option<Value>,
}

/// Puts names that differ only in their last character side by side. A generator counts its names
/// up, so a table that outgrows the processor's cache is missed once for ten of them.
#[derive(Default)]
struct NameHasher(u64);

impl Hasher for NameHasher {
    #[inline]
    fn write(&mut self, name: &[u8]) {
        if let Some((&last, stem)) = name.split_last() {
            // The table takes the place from the low bits, and a tag from the top seven.
            let last = u64::from(last);
            self.0 = FxBuildHasher.hash_one(stem).wrapping_add(last << 57 | last);
        }
    }

    /// The mark that ends every string.
    fn write_u8(&mut self, _: u8) {}

    fn finish(&self) -> u64 {
        self.0
    }
}

const DENSE_NUMBERS: u32 = 1 << 22;

impl<'a> Locals<'a> {
    #[inline(always)]
    fn slot(&mut self, name: LocalName<'a>) -> &mut Option<Value> {
        match name {
            LocalName::Number(number) if (number as usize) < self.numbered.len() => {
                &mut self.numbered[number as usize]
            }
            _ => self.other_slot(name),
        }
    }

    fn other_slot(&mut self, name: LocalName<'a>) -> &mut Option<Value> {
        match name {
            LocalName::Text(text) => {
                // Growing the table step by step would move each name of a long function often.
                if self.named.len() == self.named.capacity() && self.named.len() > 100 {
                    self.named.reserve(self.numbered.capacity() / 3);
                }
                self.named.entry(text).or_default()
            }
            // A gap may be written, but a few bytes of text must not cost megabytes.
            LocalName::Number(number)
                if number < DENSE_NUMBERS && number < self.numbered.capacity() as u32 =>
            {
                self.numbered.resize(self.numbered.capacity().min(number as usize + 64), None);
                &mut self.numbered[number as usize]
            }
            LocalName::Number(number) => self.sparse.entry(number).or_default(),
        }
    }

    /// Must come before the first name, since it decides which numbers are dense.
    pub(super) fn reserve(&mut self, text_len: usize) {
        self.numbered.reserve(text_len / 16 + 16);
    }
}

impl<'a> Parser<'a> {
    /// The name in a `%name` or `name:` token.
    #[inline]
    fn local_name(&self, token: Token) -> LocalName<'a> {
        if token.number != NO_NUMBER {
            return LocalName::Number(token.number.min(u32::MAX.into()) as u32);
        }
        let text = &self.text[token.span];
        let text =
            if token.kind == TokenKind::Label { &text[..text.len() - 1] } else { &text[1..] };
        LocalName::Text(if text.starts_with('"') {
            Name::from_spelling(text).as_str()
        } else {
            text
        })
    }

    /// The value that the current token names, defined or not.
    #[inline]
    pub(super) fn use_local(&mut self) -> Value {
        self.use_name(self.local_name(self.token))
    }

    #[inline(always)]
    pub(super) fn use_name(&mut self, name: LocalName<'a>) -> Value {
        *self.locals.slot(name).get_or_insert_with(|| {
            let value = self.function.add(Type::UNKNOWN, ValueKind::Undefined);
            self.function.set_name(value, name);
            value
        })
    }

    /// The value that a definition at `place` stands for. Without a name it takes the next number.
    pub(super) fn claim_local(&mut self, token: Option<Token>, place: Span) -> Value {
        let written =
            token.map(|token| self.local_name(token)).filter(|name| *name != LocalName::Text(""));
        if matches!(written, Some(LocalName::Text(_))) {
            self.refuse_nul(place);
        }
        let name = written.unwrap_or(LocalName::Number(self.locals.next_number));
        let slot = self.locals.slot(name);
        let known = *slot;
        let earlier =
            known.filter(|&value| !matches!(self.function.kind(value), ValueKind::Undefined));
        let value = known.filter(|_| earlier.is_none()).unwrap_or_else(|| {
            let value = self.function.add(Type::UNKNOWN, ValueKind::Undefined);
            self.function.set_name(value, name);
            value
        });
        *slot = Some(value);
        match (name, earlier) {
            (LocalName::Number(number), _) => {
                if number < self.locals.next_number {
                    self.number_too_low(number, place, earlier);
                } else if number > self.locals.next_number {
                    self.note(Feature::NumberingGap, place);
                }
                self.locals.next_number = number.saturating_add(1);
                self.locals.last_numbered = Some(value);
            }
            (LocalName::Text(_), Some(earlier)) => {
                let related = (self.function.definition(earlier), "first defined here".into());
                let message = format!("`%{name}` is already defined in this function");
                self.error(ErrorKind::Redefinition, place, message).related = Some(related);
            }
            (LocalName::Text(_), None) => {}
        }
        value
    }

    #[cold]
    fn number_too_low(&mut self, number: u32, place: Span, earlier: Option<Value>) {
        let next = self.locals.next_number;
        let related = earlier.or(self.locals.last_numbered).map(|value| {
            let (span, name) = (self.function.definition(value), self.function.local(value));
            let what = match self.function.kind(value) {
                _ if !span.is_empty() => return (span, format!("`{name}` is defined here")),
                ValueKind::Block(_) => "block",
                ValueKind::Parameter(_) => "parameter",
                _ => "result",
            };
            (span, format!("this unnamed {what} is `{name}`"))
        });
        let message = format!("`%{number}` is out of order: the next free number is `%{next}`");
        self.error(ErrorKind::Numbering, place, message).related = related;
    }

    pub(super) fn define_parameter(&mut self, mut name: Option<Token>, ty: Type) {
        let place = name.map_or(Span::empty(self.previous.end), |name| name.span);
        if let Some(token) = name.filter(|token| token.number != NO_NUMBER) {
            // Up to LLVM 17, only the parameters that spelt out their number were counted.
            let (spelt, next) = (self.locals.spelt_parameters, u64::from(self.locals.next_number));
            self.locals.spelt_parameters += 1;
            if token.number == spelt && spelt < next {
                self.note(Feature::UncountedParameter, place);
                name = None;
            } else if token.number == next {
                let is_plain = spelt == next;
                let feature = if is_plain {
                    Feature::NumberedParameter
                } else {
                    Feature::ParameterAfterUnnamed
                };
                self.note(feature, place);
            }
        }
        let value = self.claim_local(name, place);
        let kind = ValueKind::Parameter(self.function.parameters.len() as u32);
        self.function.define(value, ty, kind, place);
        self.function.parameters.push(value);
    }
}
