//! The functions of `<string.h>` and their kin, which LLVM folds and rewrites into each other.

use std::rc::Rc;

use ir::{Access, Type};

use super::access::Site;
use super::call::Call;
use super::{Machine, leading};
use crate::bits::Bits;
use crate::datum::Datum;
use crate::library::Text;
use crate::memory::Cell;
use crate::shape::Leaf;
use crate::stop::{Result, Stop};
use crate::taint::Taint;
use crate::trace::{NodeId, Slot};
use crate::value::{Byte, ObjectId, Scalar};
use crate::verdict::Undefined;

impl Text {
    /// A letter for the result and for each parameter: `p` for a pointer, `i` for an integer.
    fn prototype(self) -> &'static str {
        match self {
            Self::Memcpy | Self::Memmove | Self::Mempcpy | Self::Strncpy => "pppi",
            Self::Memset | Self::Memchr => "ppii",
            Self::Memcmp | Self::Bcmp | Self::Strncmp => "ippi",
            Self::Strlen => "ip",
            Self::Strnlen => "ipi",
            Self::Strcmp | Self::Strspn | Self::Strcspn | Self::Sprintf => "ipp",
            Self::Strchr | Self::Strrchr => "ppi",
            Self::Strcpy | Self::Stpcpy | Self::Strcat | Self::Strstr | Self::Strpbrk => "ppp",
            Self::Snprintf => "ipip",
            Self::Abs | Self::Isdigit | Self::Isascii | Self::Toascii | Self::Ffs | Self::Fls => {
                "ii"
            }
        }
    }
}

/// Whether the call's result and first arguments are as `prototype` says.
pub(super) fn fits_prototype(call: &Call<'_>, prototype: &str) -> bool {
    let mut types = [call.data.ty].into_iter().chain(call.arguments.iter().map(|it| it.ty));
    prototype.chars().all(|letter| {
        types.next().is_some_and(|ty| if letter == 'p' { ty.is_pointer() } else { ty.is_int() })
    })
}

impl Machine<'_, '_> {
    pub(super) fn call_text(&mut self, function: Text, call: &Call<'_>) -> Result<Option<Datum>> {
        if !fits_prototype(call, function.prototype()) {
            return Ok(None);
        }
        let (ty, arguments) = (call.data.ty, call.arguments);
        if call.is_tail() && arguments.iter().any(|it| self.is_on_own_stack(it, call)) {
            self.undefined_before_only(Undefined::BrokenPromise("tail"))?;
        }
        let [first] = leading(arguments)?;
        let site = |address| Site::new(address, 1, call.notes);
        let length = |length: usize| Scalar::int(ty.int_bits().unwrap_or(64), length as u64);
        let behind = |offset: Option<usize>| match (offset, first.scalar().pointer()) {
            (Some(offset), Some(pointer)) => Scalar::Pointer(pointer.plus(offset as i64)),
            (Some(_), None) => first.scalar().clone(),
            (None, _) => Scalar::NULL,
        };
        let result = match function {
            Text::Memcpy | Text::Memmove | Text::Mempcpy => {
                let [to, from, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                self.copy(site(to), site(from), size, function == Text::Memmove)?;
                behind(Some(if function == Text::Mempcpy { size as usize } else { 0 }))
            }
            Text::Memset => {
                let [to, byte, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                self.fill(site(to), byte, size)?;
                behind(Some(0))
            }
            Text::Memcmp | Text::Bcmp => {
                let [left, right, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                if size > 0 {
                    [left, right].into_iter().try_for_each(|it| {
                        self.begin_access(site(it), size, Access::READ).map(drop)
                    })?;
                }
                return self.compare_text(ty, [site(left), site(right)], size, false).map(Some);
            }
            Text::Strcmp => {
                let [left, right] = leading(arguments)?;
                return self.compare_text(ty, [site(left), site(right)], u64::MAX, true).map(Some);
            }
            Text::Strncmp => {
                let [left, right, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                return self.compare_text(ty, [site(left), site(right)], size, true).map(Some);
            }
            Text::Memchr => {
                let [text, wanted, size] = leading(arguments)?;
                let (wanted, size) =
                    (self.defined_number(wanted)? as u8, self.defined_number(size)?);
                let passed = self.text_until(site(text), size, |it| it == wanted)?.len();
                behind(((passed as u64) < size).then_some(passed))
            }
            Text::Strlen => length(self.string(site(first))?.len()),
            Text::Strnlen => {
                let [text, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                length(self.text_until(site(text), size, |it| it == 0)?.len())
            }
            Text::Strchr | Text::Strrchr => {
                let [text, wanted] = leading(arguments)?;
                let (wanted, mut text) =
                    (self.defined_number(wanted)? as u8, self.string(site(text))?);
                text.push(0);
                let mut characters = text.iter();
                behind(if function == Text::Strchr {
                    characters.position(|&it| it == wanted)
                } else {
                    characters.rposition(|&it| it == wanted)
                })
            }
            Text::Strcpy | Text::Stpcpy | Text::Strcat => {
                let [to, from] = leading(arguments)?;
                let start = if function == Text::Strcat { self.string(site(to))?.len() } else { 0 };
                let size = self.string(site(from))?.len();
                self.log.control |= self.taint - Taint::UNDEF;
                self.copy(site(to).plus(start as u64), site(from), size as u64 + 1, false)?;
                behind(Some(if function == Text::Stpcpy { size } else { 0 }))
            }
            Text::Strncpy => {
                let [to, from, size] = leading(arguments)?;
                let size = self.defined_number(size)?;
                let copied = self.text_until(site(from), size, |it| it == 0)?.len() as u64;
                self.log.control |= self.taint - Taint::UNDEF;
                self.copy(site(to), site(from), copied, false)?;
                self.fill(
                    site(to).plus(copied),
                    &Datum::new(Type::I8, Scalar::int(8, 0)),
                    size - copied,
                )?;
                behind(Some(0))
            }
            Text::Strstr | Text::Strspn | Text::Strcspn | Text::Strpbrk => {
                let [text, other] = leading(arguments)?;
                let (text, other) = (self.string(site(text))?, self.string(site(other))?);
                let first = |is_in: bool| text.iter().position(|it| other.contains(it) == is_in);
                match function {
                    Text::Strstr => {
                        behind((0..=text.len()).find(|&start| text[start..].starts_with(&other)))
                    }
                    Text::Strpbrk => behind(first(true)),
                    _ => length(first(function == Text::Strcspn).unwrap_or(text.len())),
                }
            }
            Text::Sprintf | Text::Snprintf => {
                let ([to, room], is_bounded) = (leading(arguments)?, function == Text::Snprintf);
                let Some(mut text) = self.formatted(call, 1 + usize::from(is_bounded))? else {
                    return Ok(None);
                };
                let (whole, room) =
                    (text.len(), if is_bounded { self.defined_number(room)? } else { u64::MAX });
                self.log.control |= self.taint - Taint::UNDEF;
                if room > 0 {
                    text.truncate(usize::try_from(room - 1).unwrap_or(usize::MAX));
                    let cells: Vec<_> =
                        text.into_iter().chain([0]).map(|it| Cell::from(Byte::Bits(it))).collect();
                    self.store_cells(site(to), &cells)?;
                }
                length(whole)
            }
            Text::Abs | Text::Isdigit | Text::Isascii | Text::Toascii | Text::Ffs | Text::Fls => {
                match self.number(first.scalar(), self.leaf(first.ty)?) {
                    Scalar::Bits(bits) if function == Text::Abs && bits.abs().is_negative() => {
                        Scalar::Poison
                    }
                    Scalar::Bits(bits) => length(match function {
                        Text::Abs => bits.abs().low() as usize,
                        Text::Isdigit => usize::from((48..58).contains(&bits.low())),
                        Text::Isascii => usize::from(bits.low() < 128),
                        Text::Ffs if bits.is_zero() => 0,
                        Text::Ffs => bits.trailing_zeros() as usize + 1,
                        Text::Fls => (bits.width() - bits.leading_zeros()) as usize,
                        _ => bits.low() as usize & 127,
                    }),
                    _ => Scalar::Unknown,
                }
            }
        };
        Ok(Some(self.datum(ty, result)))
    }

    pub(super) fn defined_number(&mut self, datum: &Datum) -> Result<u64> {
        if !datum.scalar().is_concrete() {
            return Err(Stop::undecided("passes an unspecified value to a library function"));
        }
        let number = self.concrete(datum)?.saturated();
        if number > self.options.step_limit.saturating_mul(8) {
            self.suggest_repair(datum.node, 3);
        }
        Ok(number)
    }

    fn character(&mut self, site: Site<'_>, index: u64) -> Result<u8> {
        self.spend(1)?;
        let taint = self.taint;
        let datum = self.load(site.plus(index), Type::I8, true)?;
        self.taint |= taint;
        let bits = datum.scalar().bits().filter(|_| !datum.taint.contains(Taint::UNDEF));
        Ok(bits
            .ok_or_else(|| Stop::undecided("passes undefined text to a library function"))?
            .byte(0))
    }

    /// The bytes before the first that `is_end` accepts, and at most `limit` of them.
    pub(super) fn text_until(
        &mut self,
        site: Site<'_>,
        limit: u64,
        is_end: impl Fn(u8) -> bool,
    ) -> Result<Vec<u8>> {
        let mut text = Vec::new();
        for index in 0..limit {
            match self.character(site, index)? {
                character if is_end(character) => break,
                character => text.push(character),
            }
        }
        Ok(text)
    }

    pub(super) fn string(&mut self, site: Site<'_>) -> Result<Vec<u8>> {
        self.text_until(site, u64::MAX, |character| character == 0)
    }

    fn compare_text(
        &mut self,
        ty: Type,
        sites: [Site<'_>; 2],
        limit: u64,
        ends_at_zero: bool,
    ) -> Result<Datum> {
        let mut difference = 0;
        for index in 0..limit {
            let (a, b) = (self.character(sites[0], index)?, self.character(sites[1], index)?);
            difference = i64::from(a) - i64::from(b);
            if difference != 0 || ends_at_zero && a == 0 {
                break;
            }
        }
        if difference != 0 {
            self.taint_result(Taint::SIGN_ONLY, "the magnitude of a comparison's result");
        }
        let result = self.datum(ty, Scalar::Bits(Bits::from_i64(self.leaf(ty)?.width, difference)));
        Ok(Datum { node: self.trace_equal_text(sites, limit, ends_at_zero, difference), ..result })
    }

    /// Lets a search put a constant text into the input's memory that is compared with it.
    fn trace_equal_text(
        &mut self,
        sites: [Site<'_>; 2],
        limit: u64,
        ends_at_zero: bool,
        difference: i64,
    ) -> NodeId {
        let pointers = sites.map(|site| site.address.scalar().pointer());
        let ([Some(a), Some(b)], Some(_)) = (pointers, self.options.seen) else {
            return NodeId::NONE;
        };
        let (place, other) = if matches!(a.object, ObjectId::Input(_)) { (a, b) } else { (b, a) };
        let (ObjectId::Input(_), Ok(object)) = (place.object, self.object(other.object)) else {
            return NodeId::NONE;
        };
        let (contents, mut text) = (object.contents.clone(), Vec::new());
        for offset in 0..limit.min(64) as i64 {
            let Byte::Bits(character) =
                self.world.filled(contents.cell(other.plus(offset).offset)).byte
            else {
                break;
            };
            text.push(character);
            if ends_at_zero && character == 0 {
                break;
            }
        }
        self.log.steering.trace.input(
            Slot::Text(place.place(), Rc::from(text)),
            Leaf::int(32),
            difference as u64,
        )
    }

    /// What a format at argument `index` gives, if it has no conversions but `%s`, `%c` and `%%`.
    /// LLVM rewrites only those.
    pub(super) fn formatted(&mut self, call: &Call<'_>, index: usize) -> Result<Option<Vec<u8>>> {
        let format = self.string(Site::new(&call.arguments[index], 1, call.notes))?;
        let (mut characters, mut arguments) =
            (format.into_iter(), call.arguments[index + 1..].iter());
        let mut text = Vec::new();
        while let Some(character) = characters.next() {
            match if character == b'%' { characters.next() } else { Some(b'%') } {
                Some(b'%') => text.push(character),
                Some(b's') => match arguments.next().filter(|it| it.ty.is_pointer()) {
                    Some(string) => text.extend(self.string(Site::new(string, 1, call.notes))?),
                    None => return Ok(None),
                },
                Some(b'c') => match arguments.next().filter(|it| it.ty.is_int()) {
                    Some(character) => text.push(self.defined_number(character)? as u8),
                    None => return Ok(None),
                },
                _ => return Ok(None),
            }
        }
        Ok(Some(text))
    }
}
