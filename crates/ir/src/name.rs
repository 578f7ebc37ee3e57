use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::{self, Write};
use std::hash::BuildHasher;
use std::sync::LazyLock;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::Intrinsic;

/// A name without its sigil, or a short string such as an attribute's key.
///
/// Names are interned for the whole process, so that they compare across threads, edits and
/// documents. The ids depend on thread timing: never let a hash map's order reach the output.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(u32);

const NUMBERED: u32 = 1 << 31;
/// Set in a name that starts with `llvm.`, which is asked of every callee.
const RESERVED: u32 = 1 << 30;

static TEXTS: LazyLock<boxcar::Vec<(&'static str, Option<Intrinsic>)>> =
    LazyLock::new(|| boxcar::vec![("dbg", None)]);
/// By the hash of the text, or the next free number after it. Mangled names are long, and a table
/// that had them as keys would read them all again each time it grew.
static IDS: LazyLock<DashMap<u64, Name, FxBuildHasher>> =
    LazyLock::new(|| [(FxBuildHasher.hash_one("dbg"), Name::DBG)].into_iter().collect());

const RECENT_NAMES: usize = 2048;

thread_local! {
    /// Spares the shared table's locks, which threads would fight over on every operand.
    static RECENT: [Cell<(u32, Name)>; RECENT_NAMES] =
        const { [const { Cell::new((0, Name::DBG)) }; RECENT_NAMES] };
}

impl Name {
    /// The kind of most metadata attachments.
    pub const DBG: Self = Self(0);

    /// `text` is what would stand between quotes, escaped as [`escape`] does it.
    pub fn new(text: &str) -> Self {
        let hash = FxBuildHasher.hash_one(text);
        RECENT.with(|recent| {
            let (slot, tag) = (&recent[hash as usize % RECENT_NAMES], (hash >> 32) as u32);
            let (known_tag, known) = slot.get();
            if known_tag == tag && known.as_str() == text {
                return known;
            }
            let name = Self::intern(text, hash);
            slot.set((tag, name));
            name
        })
    }

    fn intern(text: &str, mut key: u64) -> Self {
        let add = || {
            let text: &'static str = Box::leak(text.into());
            let mark = if text.starts_with("llvm.") { RESERVED } else { 0 };
            Self(TEXTS.push((text, Intrinsic::from_name(text))) as u32 | mark)
        };
        loop {
            let name = *IDS.entry(key).or_insert_with(add);
            if name.as_str() == text {
                return name;
            }
            key = key.wrapping_add(1);
        }
    }

    /// `@7`, which is not `@"7"`.
    pub fn numbered(number: u32) -> Self {
        Self(number | NUMBERED)
    }

    /// Reads a name as it is spelt after a sigil: bare, a number, or in quotes.
    pub fn from_spelling(spelling: &str) -> Self {
        match spelling.as_bytes().first() {
            Some(b'"') => Self::from_quoted(spelling),
            Some(b'0'..=b'9') => {
                spelling.parse().map_or_else(|_| Self::new(spelling), Self::numbered)
            }
            _ => Self::new(spelling),
        }
    }

    fn from_quoted(quoted: &str) -> Self {
        let inner = quoted[1..].strip_suffix('"').unwrap_or(&quoted[1..]);
        if inner.bytes().any(|byte| byte == b'\\' || byte.is_ascii_control()) {
            Self::new(&escape(&unescape(inner)))
        } else {
            Self::new(inner)
        }
    }

    pub fn number(self) -> Option<u32> {
        (self.0 & NUMBERED != 0).then_some(self.0 & !NUMBERED)
    }

    /// The text without quotes; empty for a number.
    pub fn as_str(self) -> &'static str {
        if self.number().is_some() { "" } else { TEXTS[(self.0 & !RESERVED) as usize].0 }
    }

    /// A global that is written `@""` has no name, and takes the next number.
    pub fn is_empty(self) -> bool {
        self.number().is_none() && self.as_str().is_empty()
    }

    /// The local that has this name, as in a `blockaddress`.
    pub fn as_local(self) -> crate::LocalName<'static> {
        self.number().map_or(crate::LocalName::Text(self.as_str()), crate::LocalName::Number)
    }

    /// The intrinsic that a function of this name is, if the table has it.
    #[inline]
    pub fn intrinsic(self) -> Option<Intrinsic> {
        if self.is_intrinsic() { TEXTS[(self.0 & !RESERVED) as usize].1 } else { None }
    }

    /// Whether it is in LLVM's own namespace, as a target's or a misspelt intrinsic is too.
    #[inline]
    pub fn is_intrinsic(self) -> bool {
        self.0 & (NUMBERED | RESERVED) == RESERVED
    }

    pub(crate) fn id(self) -> u32 {
        self.0 & !RESERVED
    }
}

/// As it is spelt after a sigil, in quotes where it needs them.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number() {
            Some(number) => write!(f, "{number}"),
            None => write_quoted_if_needed(f, self.as_str()),
        }
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn write_quoted_if_needed(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    let is_bare = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-$._".contains(&byte));
    if is_bare { f.write_str(text) } else { write!(f, "\"{text}\"") }
}

/// The bytes that the inside of a quoted string stands for.
pub fn unescape(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return Cow::Borrowed(rest);
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, width) = match *rest {
            [] => return Cow::Owned(bytes),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) << 4 | digit(low), 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[width..];
    }
}

/// The one spelling of `bytes` inside quotes. Printable Unicode stays readable.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_ascii_control() || matches!(character, '"' | '\\') {
                _ = write!(text, "\\{:02X}", u32::from(character));
            } else {
                text.push(character);
            }
        }
        for byte in chunk.invalid() {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text
}

#[test]
fn names_with_one_hash_stay_apart() {
    let [one, other, again] = ["one", "other", "one"].map(|text| Name::intern(text, u64::MAX));
    assert_eq!([one, other].map(Name::as_str), ["one", "other"]);
    assert_eq!(again, one);
}

#[test]
fn spellings_of_one_name_are_equal() {
    assert_eq!(Name::from_spelling("\"main\""), Name::from_spelling("main"));
    assert_eq!(Name::from_spelling(r#""caf\C3\A9""#), Name::from_spelling("\"café\""));
    assert_ne!(Name::from_spelling("\"7\""), Name::from_spelling("7"));
    assert_eq!(Name::from_spelling(r#""a\\b\ff""#).to_string(), r#""a\5Cb\FF""#);
}
