//! Strings that run over several lines, of which one looks like the start of an item.
//!
//! The splitter ends an item at such a line, so that a missing quote swallows nothing. Where the
//! quote is there after all, the errors that follow from the cut are false.

use db::Document;
use ir::FileSpan;
use parser::{TokenKind, UNCLOSED_STRING};

use crate::Diagnostic;

/// How far a closing quote is looked for. It is done at each keystroke while one is missing.
const LONGEST: u32 = 64 << 10;

/// If `found` calls a string unclosed that is not, the document with a space for each line feed in
/// such strings. It has the same offsets, and LLVM gives it the same verdict.
pub(crate) fn on_one_line(document: &Document, found: &[Diagnostic]) -> Option<Document> {
    let (mut text, mut read) = (None, 0);
    for start in found.iter().filter(|it| it.message == UNCLOSED_STRING).map(|it| it.span.start) {
        if start < read {
            continue;
        }
        let end = document.line_span(document.line_of(start.saturating_add(LONGEST))).end;
        let rest = document.slice(FileSpan::new(start, end));
        // The cut may have hidden the start of the next such string, so this reads on.
        for token in parser::tokens(&rest).take_while(|it| it.kind != TokenKind::Error) {
            let (span, spelling) = (token.span.in_file(start), &rest[token.span]);
            if token.kind != TokenKind::Comment && spelling.contains('\n') {
                let text = text.get_or_insert_with(|| document.text().into_owned());
                text.replace_range(span.range(), &spelling.replace('\n', " "));
            }
            read = span.end;
        }
        if read <= start {
            // A quote is missing, so no later one can be paired with certainty.
            break;
        }
    }
    text.map(|text| document.with_text(text))
}

#[test]
fn a_line_of_a_string_starts_no_item() {
    crate::fixture::check(
        r#"
module asm "
define me
"
@s = constant [16 x i8] c"a
@s = global b
"
!0 = !{!"
!0 = "}
define i8 @f() {
  call void asm "nop
declare it
", ""()
  ret i8 %x
;        ^^ error: `%x` is not defined
}"#,
    );
}
