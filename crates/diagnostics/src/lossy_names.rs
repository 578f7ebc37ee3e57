//! Names with bytes that are not UTF-8.
//!
//! An editor, or the reader of a file, has put U+FFFD in place of such bytes. Two such names may then
//! look alike, and one no longer looks like its spelling with `\FF`. So what could follow from that
//! is not reported.

use db::Document;
use ir::FileSpan;
use parser::TokenKind;

use crate::Diagnostic;
use crate::verifier::grammar::REDEFINITION;
use crate::verifier::undefined_names::UNDEFINED_NAME;

const REPLACEMENT: &str = "\u{FFFD}";

/// Of a longer line, only the place itself is read.
const REACH: u32 = 4096;

/// Once such a name is taken for a duplicate or for undefined, drops all that is about a line with one.
pub(crate) fn withhold(document: &Document, all: &mut Vec<Diagnostic>) {
    let is_about_name =
        |it: &&Diagnostic| [REDEFINITION.code, UNDEFINED_NAME.code].contains(&it.code);
    let quotes_one = |it: &Diagnostic| it.message.contains(REPLACEMENT);
    if !all
        .iter()
        .filter(is_about_name)
        .any(|it| quotes_one(it) || is_doubtful(&document.slice(it.span)))
        || !document
            .items_containing(REPLACEMENT)
            .iter()
            .any(|item| names(&document.slice(item.span)).any(|it| it.contains(REPLACEMENT)))
    {
        return;
    }
    let has_doubtful_name = |span: FileSpan| {
        let line = document.line_span(document.line_of(span.start));
        names(&document.slice(if line.len() <= REACH { line } else { span })).any(is_doubtful)
    };
    all.retain(|it| {
        !quotes_one(it)
            && !has_doubtful_name(it.span)
            && !it.related.iter().any(|it| has_doubtful_name(it.span))
    });
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    use TokenKind::{Comdat, Global, Label, Local};
    let names =
        parser::tokens(text).filter(|it| matches!(it.kind, Local | Global | Comdat | Label));
    names.map(|it| &text[it.span])
}

/// Whether the name has such a byte, replaced or escaped.
fn is_doubtful(name: &str) -> bool {
    String::from_utf8_lossy(&ir::unescape(name)).contains(REPLACEMENT)
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    #[test]
    fn names_that_differ_in_such_bytes_do_not_clash() {
        check(&String::from_utf8_lossy(
            b"
%\"t\xE9\" = type { i8 }
%\"t\xE8\" = type { i32, i32 }
@\"g\xE9\" = global i8 0
@\"g\xE8\" = addrspace(1) global i8 0
@escaped = global ptr addrspace(1) @\"g\\E8\"
define i32 @f(%\"t\xE8\" %pair) {
  %\"x\xE9\" = extractvalue %\"t\xE8\" %pair, 0
  %\"x\xE8\" = add i8 0, 0
  br label %\"b\xE9\"
\"b\xE9\":
  br label %\"b\xE8\"
\"b\xE8\":
  %sum = add i32 %\"x\xE9\", 1
  ret i32 %missing
;         ^^^^^^^^ error: `%missing` is not defined
}",
        ));
    }

    #[test]
    fn nor_do_they_where_the_name_is_implied() {
        check(&String::from_utf8_lossy(b"$\"\\E9\" = comdat any\n@\"\xE9\" = global i8 0, comdat"));
        check(&String::from_utf8_lossy(
            b"
%\"\xE9\" = type { i32 }
%\"\xE8\" = type { i8, i8 }
%outer = type { %\"\xE8\" }
define i8 @f(%outer %o) {
  %x = extractvalue %outer %o, 0, 1
  ret i8 %x
}
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !\"\xE9\", i32 1}
!1 = !{i32 1, !\"\xE8\", i32 1}",
        ));
    }

    #[test]
    fn escapes_alone_are_exact() {
        check(
            r#"
@"g\E9" = global ptr @"g\E8"
@"g\E8" = global ptr @"other\E7"
;                    ^^^^^^^^^^^ error: `@"other\E7"` is not defined"#,
        );
    }
}
