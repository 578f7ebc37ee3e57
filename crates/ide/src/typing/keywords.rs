//! Which keywords may come next. The grammar has one home, so the parser is asked about each.

use ir::{Flags, Ordering, Span};
use parser::ErrorKind;

use super::Typed;

/// The words besides flags and orderings that are worth offering, the likeliest first.
const WORDS: &str = "align to unwind label x atomic addrspace syncscope within from caller cleanup \
    catch filter global constant type opaque private internal external linkonce_odr weak_odr \
    dso_local hidden unnamed_addr local_unnamed_addr thread_local fastcc coldcc noundef nonnull \
    noalias zeroext signext dereferenceable byval sret returned readonly writeonly nounwind \
    noreturn willreturn noinline alwaysinline presplitcoroutine personality gc section comdat";

/// A longer statement is not parsed again for each word.
const MAX_STATEMENT_BYTES: u32 = 4096;

pub(super) fn candidates() -> impl Iterator<Item = &'static str> {
    let orderings = Ordering::ALL.iter().map(|ordering| ordering.keyword());
    Flags::KEYWORDS.iter().map(|&(word, _)| word).chain(WORDS.split(' ')).chain(orderings)
}

impl Typed<'_> {
    /// Whether the parser reads on past `word` when it is typed next.
    pub(super) fn accepts(&self, word: &str) -> bool {
        let (Some(first), Some(last)) = (self.tokens.first(), self.tokens.last()) else {
            return false;
        };
        let statement = Span::new(first.span.start, last.span.end);
        if statement.len() > MAX_STATEMENT_BYTES {
            return false;
        }
        let opening = if self.is_in_body { "define void @f() {\n" } else { "" };
        let text = format!("{opening}{} {word} ", &self.scope.text[statement.range()]);
        // No statement goes on with a summary id, so the parser stops there at the latest.
        let parsed = parser::parse(&format!("{text}^0"), self.scope.document.module());
        let mut errors = parsed.errors.iter().filter(|error| error.kind == ErrorKind::Syntax);
        errors.all(|error| error.span.start as usize >= text.len())
    }
}
