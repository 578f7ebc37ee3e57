use ir::{
    Access, Attribute, AttributeArgument as Argument, AttributeKind as Kind, AttributePosition,
    Captures, Feature, MemoryEffects, Name, Symbol, ValueKind,
};

use super::{Parser, Result, Stop};
use crate::{ErrorKind, TokenKind};

const MAX_ALIGNMENT: u64 = 1 << 32;

/// With their bits in the mask of `llvm.is.fpclass`.
#[rustfmt::skip]
const FLOAT_CLASSES: &[(&str, u64)] = &[
    ("snan", 0x1), ("qnan", 0x2), ("nan", 0x3), ("ninf", 0x4), ("nnorm", 0x8), ("nsub", 0x10),
    ("nzero", 0x20), ("pzero", 0x40), ("psub", 0x80), ("pnorm", 0x100), ("pinf", 0x200),
    ("inf", 0x204), ("norm", 0x108), ("sub", 0x90), ("zero", 0x60), ("all", 0x3FF),
];

impl Parser<'_> {
    /// Adds those that stand here to `self.attributes`.
    #[inline]
    pub(super) fn attribute_list(&mut self, position: AttributePosition) -> Result<()> {
        while matches!(
            self.token.kind,
            TokenKind::Word | TokenKind::String | TokenKind::AttributeGroup
        ) {
            let start = self.start();
            let Some((kind, argument)) = self.attribute(position)? else { break };
            self.note(Feature::Attribute(kind), self.since(start));
            if let Some(feature) =
                form_feature(kind, self.since(start).len() as usize > kind.keyword().len())
            {
                self.note(feature, self.since(start));
            }
            self.attributes.push(Attribute { kind, position, argument, span: self.since(start) });
        }
        Ok(())
    }

    fn attribute(&mut self, position: AttributePosition) -> Result<Option<(Kind, Argument)>> {
        Ok(Some(match self.token.kind {
            TokenKind::AttributeGroup if position == AttributePosition::Function => {
                let id = self.id()?;
                self.refer(Symbol::AttributeGroup(id), self.previous);
                (Kind::Group, Argument::Int(id.into()))
            }
            TokenKind::String => {
                let key = self.string_as_name()?;
                let value = if self.eat(TokenKind::Equals) {
                    self.string_as_name()?
                } else {
                    Name::new("")
                };
                (Kind::String, Argument::Text { key, value })
            }
            _ => match self.eat_keyword(Kind::from_keyword) {
                Some(kind) => (kind, self.attribute_argument(kind, position)?),
                None => return Ok(None),
            },
        }))
    }

    fn attribute_argument(&mut self, kind: Kind, position: AttributePosition) -> Result<Argument> {
        let is_optional = match kind {
            Kind::Align | Kind::AlignStack => {
                // Groups write `align=8`, and nothing else does.
                if position == AttributePosition::Function && self.is_attribute_group() {
                    self.expect(TokenKind::Equals)?;
                } else if kind == Kind::AlignStack && !self.at(TokenKind::LeftParen) {
                    return Err(self.expected("`(`"));
                }
                let is_parenthesized = self.at(TokenKind::LeftParen);
                if is_parenthesized && kind == Kind::Align {
                    self.note_previous(Feature::ParenthesizedAlignment);
                }
                return self.alignment().map(Argument::Int);
            }
            // Types came with LLVM 9 to 13, and the other two arguments later.
            Kind::ByVal | Kind::SRet | Kind::InAlloca | Kind::UwTable | Kind::DeadOnReturn => true,
            Kind::ByRef
            | Kind::ElementType
            | Kind::Preallocated
            | Kind::Dereferenceable
            | Kind::DereferenceableOrNull
            | Kind::AllocSize
            | Kind::VScaleRange
            | Kind::AllocKind
            | Kind::Memory
            | Kind::Captures
            | Kind::NoFpClass
            | Kind::Range
            | Kind::Initializes
            | Kind::DenormalFpEnv => false,
            _ => return Ok(Argument::None),
        };
        if is_optional && !self.at(TokenKind::LeftParen) {
            return Ok(Argument::None);
        }
        self.parenthesized(|parser| parser.inside_attribute(kind))
    }

    fn is_attribute_group(&self) -> bool {
        crate::tokens(self.text).next().is_some_and(|first| &self.text[first.span] == "attributes")
    }

    fn inside_attribute(&mut self, kind: Kind) -> Result<Argument> {
        match kind {
            Kind::Dereferenceable | Kind::DereferenceableOrNull | Kind::DeadOnReturn => {
                let bytes = self.unsigned(u64::MAX)?;
                if bytes == 0 {
                    self.error(
                        ErrorKind::Attribute,
                        self.previous,
                        format!("`{kind}` needs at least one byte"),
                    );
                }
                Ok(Argument::Int(bytes))
            }
            Kind::AllocSize | Kind::VScaleRange => {
                let first = self.unsigned32()?;
                let second = self.eat(TokenKind::Comma).then(|| self.unsigned32()).transpose()?;
                Ok(Argument::Pair(first, second))
            }
            Kind::UwTable => self.expect_one_of(&["sync", "async"]).map(|()| Argument::None),
            Kind::AllocKind => {
                Ok(Argument::Text { key: Name::new(""), value: self.string_as_name()? })
            }
            Kind::Memory => self.memory_effects().map(Argument::Memory),
            Kind::Captures => self.captures(),
            Kind::NoFpClass => self.float_classes().map(Argument::Int),
            Kind::Range => self.value_range(),
            Kind::Initializes => self.initialized_ranges(),
            Kind::DenormalFpEnv => loop {
                self.eat_key(&["float"])?;
                self.expect_one_of(&["ieee", "preservesign", "positivezero", "dynamic"])?;
                let _ = self.eat(TokenKind::Bar) || self.eat(TokenKind::Comma);
                if self.at(TokenKind::RightParen) {
                    return Ok(Argument::None);
                }
            },
            _ => self.ty().map(Argument::Type),
        }
    }

    /// What follows `align`, in bytes. A wrong one is reported and taken as 1.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<u64> {
        let parenthesized = self.eat(TokenKind::LeftParen);
        let bytes = self.unsigned(u64::MAX)?;
        let is_valid = bytes.is_power_of_two() && bytes <= MAX_ALIGNMENT;
        if !is_valid {
            self.error(
                ErrorKind::Attribute,
                self.previous,
                "an alignment is a power of two, up to 2^32",
            );
        }
        if bytes > 1 << 29 {
            self.note_previous(Feature::HugeAlignment);
        }
        if parenthesized {
            self.expect(TokenKind::RightParen)?;
        }
        Ok(if is_valid { bytes } else { 1 })
    }

    /// Takes `key:` if it is here, with or without a space before the colon.
    fn eat_key(&mut self, keys: &[&'static str]) -> Result<Option<&'static str>> {
        if !self.at(TokenKind::Label) && self.lexer.peek_byte() != b':' {
            return Ok(None);
        }
        let written = self.current().trim_end_matches(':');
        let key = keys.iter().find(|key| **key == written);
        let key = key.ok_or_else(|| self.expected(&format!("`{}:`", keys.join(":` or `"))))?;
        self.bump();
        self.eat(TokenKind::Colon);
        Ok(Some(key))
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        const LOCATIONS: &[&str] =
            &["argmem", "inaccessiblemem", "errnomem", "target_mem", "target_mem0", "target_mem1"];
        let (mut effects, mut has_location) = (MemoryEffects::default(), false);
        loop {
            let location = self.eat_key(LOCATIONS)?;
            match location {
                Some("errnomem") => self.note_previous(Feature::ErrnoMemory),
                Some("target_mem") => self.note_previous(Feature::AllTargetMemory),
                Some(name) if name.starts_with("target_") => {
                    self.note_previous(Feature::TargetMemory)
                }
                _ => {}
            }
            let access = self.eat_keyword(|word| match word {
                "none" => Some(Access::empty()),
                "read" => Some(Access::READ),
                "write" => Some(Access::WRITE),
                "readwrite" => Some(Access::all()),
                _ => None,
            });
            let access =
                access.ok_or_else(|| self.expected("`none`, `read`, `write` or `readwrite`"))?;
            match location {
                None if has_location => {
                    return Err(self.syntax(self.previous, "the default access comes first"));
                }
                None => {
                    effects =
                        MemoryEffects { argument: access, inaccessible: access, other: access }
                }
                Some("argmem") => effects.argument = access,
                Some("inaccessiblemem") => effects.inaccessible = access,
                Some("errnomem") => effects.other |= access,
                Some(_) => effects.inaccessible |= access,
            }
            has_location |= location.is_some();
            if !self.eat(TokenKind::Comma) {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<Argument> {
        let (mut other, mut through_result) = (None, None);
        let mut is_result = false;
        loop {
            if self.eat_key(&["ret"])?.is_some() && std::mem::replace(&mut is_result, true) {
                return Err(self.syntax(self.previous, "`ret:` is given twice"));
            }
            let component = self.eat_keyword(|word| match word {
                "none" => Some(Captures::empty()),
                "address" => Some(Captures::ADDRESS),
                "address_is_null" => Some(Captures::ADDRESS_IS_NULL),
                "provenance" => Some(Captures::PROVENANCE),
                "read_provenance" => Some(Captures::READ_PROVENANCE),
                _ => None,
            });
            let component = component.ok_or_else(|| {
                self.expected(
                    "`none`, `address`, `address_is_null`, `provenance` or `read_provenance`",
                )
            })?;
            let list: &mut Option<Captures> =
                if is_result { &mut through_result } else { &mut other };
            if list.is_some_and(|earlier| earlier.is_empty() || component.is_empty()) {
                let message = "`none` cannot stand beside another component";
                self.error(ErrorKind::Attribute, self.previous, message);
            }
            *list = Some(list.map_or(component, |earlier| earlier | component));
            if !self.eat(TokenKind::Comma) {
                let other = other.unwrap_or(Captures::empty());
                return Ok(other.argument(through_result.unwrap_or(other)));
            }
        }
    }

    fn initialized_ranges(&mut self) -> Result<Argument> {
        let (mut ranges, mut last_end) = (Vec::new(), None);
        loop {
            let place = self.start();
            let (start, end) = self.parenthesized(Self::integer_pair)?;
            if start >= end {
                let message = "a range of `initializes` ends above its start";
                self.error(ErrorKind::Attribute, self.since(place), message);
            } else if last_end.is_some_and(|last_end| start <= last_end) {
                let message = "the ranges of `initializes` rise, with a gap between each two";
                self.error(ErrorKind::Attribute, self.since(place), message);
            }
            last_end = Some(end);
            ranges.push(format!("{start}..{end}"));
            if !self.eat(TokenKind::Comma) {
                return Ok(Argument::Text {
                    key: Name::new(""),
                    value: Name::new(&ranges.join(" ")),
                });
            }
        }
    }

    fn float_classes(&mut self) -> Result<u64> {
        let class =
            |word: &str| FLOAT_CLASSES.iter().find(|(name, _)| *name == word).map(|entry| entry.1);
        let is_number = self.at(TokenKind::Integer);
        let mut mask = if is_number { self.unsigned(0x3FF)? } else { 0 };
        while !is_number && let Some(bits) = self.eat_keyword(class) {
            mask |= bits;
        }
        if mask == 0 {
            Err(self.expected("a class of floats, such as `nan` or `inf`"))
        } else {
            Ok(mask)
        }
    }

    fn value_range(&mut self) -> Result<Argument> {
        let start = self.start();
        let ty = self.ty()?;
        let Some(bits) = ty.int_bits() else {
            self.error(ErrorKind::Attribute, self.since(start), "a range is of an integer type");
            return Err(Stop);
        };
        let bound = |parser: &mut Self| {
            parser.expect(TokenKind::Integer)?;
            let text = &parser.text[parser.previous];
            if !super::literals::fits(text, bits) {
                let message = format!("this bound does not fit in `{ty}`");
                parser.error(ErrorKind::Attribute, parser.previous, message);
            }
            Ok(super::literals::integer(text, bits))
        };
        let low = bound(self)?;
        self.comma()?;
        let high = bound(self)?;
        if low == high && low != ValueKind::Int(0) {
            self.error(
                ErrorKind::Attribute,
                self.since(start),
                "equal bounds are allowed only as `0, 0`, the empty range",
            );
        }
        let bounds = match (low, high) {
            (ValueKind::Int(low), ValueKind::Int(high)) => Some((low, high)),
            _ => None,
        };
        Ok(Argument::Range { ty, bounds })
    }
}

/// For the attributes whose argument came, or became mandatory, after their keyword.
#[inline]
fn form_feature(kind: Kind, has_argument: bool) -> Option<Feature> {
    Some(match (kind, has_argument) {
        (Kind::ByVal | Kind::SRet, false) => Feature::UntypedByVal,
        (Kind::InAlloca, false) => Feature::UntypedInAlloca,
        (Kind::SRet, true) => Feature::TypedSRet,
        (Kind::InAlloca, true) => Feature::TypedInAlloca,
        (Kind::UwTable, true) => Feature::UnwindTableKind,
        (Kind::DeadOnReturn, true) => Feature::DeadBytes,
        _ => return None,
    })
}
