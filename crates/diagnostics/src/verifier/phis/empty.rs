//! A `phi` without entries, which only later releases read.

use edit::FileEdit;
use ir::{Inst, Span};

use super::entries::MISSING;
use crate::fixes::Site;
use crate::{Fix, FunctionContext, Sink};

pub(super) const FIRST_RELEASE: u32 = 16;

/// For a `phi` whose entries match the edges into its block.
pub(super) fn check(cx: &FunctionContext<'_>, phi: Inst, sink: &mut Sink) {
    // After a syntax error, the entries may only have been lost.
    if cx.function.incoming(phi).len() == 0 && cx.item.parsed.errors.is_empty() {
        let span = Span::new(cx.function[phi].span.start, cx.function[phi].opcode_span.end);
        sink.report(MISSING, span, "a `phi` needs at least one entry")
            .until(FIRST_RELEASE - 1)
            .fix(remove_phi(cx, phi));
    }
}

/// For a `phi` in a block without predecessors. Of those, only the entry block ever runs.
pub(super) fn remove_phi(cx: &FunctionContext<'_>, phi: Inst) -> Fix {
    let data = &cx.function[phi];
    let title = format!("Replace the `phi` by `{}`", cx.module.dialect().undefined_keyword());
    Fix::on_demand(title, data.span, removal).exact_if(cx.function.entry() != Some(data.block))
}

fn removal(site: &Site<'_>) -> Option<Vec<FileEdit>> {
    let phi = site.inst()?;
    let (result, ty) = (site.cx.function[phi].result?, site.cx.function[phi].ty);
    site.change(|editor| {
        let placeholder = editor.poison(ty);
        editor.replace_uses(&[(result, placeholder)].into_iter().collect());
        editor.remove(phi);
    })
}

#[cfg(test)]
mod tests {
    use db::Document;

    use crate::Edit;

    fn module(dead: &str) -> String {
        format!("define i32 @g() {{\nentry:\n  ret i32 0\ndead:\n  {dead}\n}}\n")
    }

    /// As `check --fix` leaves it, which must be without an error.
    fn fixed(target: Option<u32>, mut text: String) -> String {
        loop {
            let document = Document::new(text.clone()).with_target(target);
            let found = crate::check(&document);
            let (count, edits) = crate::exact_edits(&document, &found);
            if count == 0 {
                assert!(!found.iter().any(|it| it.is_error()), "{text}{found:#?}");
                return text;
            }
            text = Edit::apply(&text, &edits);
        }
    }

    #[test]
    fn a_fix_empties_a_phi_only_for_a_release_that_reads_it() {
        for count in [1, 2, 3, 20] {
            let entries = vec!["[ 2, %entry ]"; count].join(", ");
            let text = module(&format!("%r = phi i32 {entries}\n  ret i32 %r"));
            assert_eq!(fixed(None, text.clone()), module("ret i32 undef"));
            assert_eq!(fixed(Some(11), text.clone()), module("ret i32 undef"));
            assert_eq!(fixed(Some(15), text.clone()), module("ret i32 poison"));
            assert_eq!(fixed(Some(16), text), module("%r = phi i32 \n  ret i32 %r"));
        }
    }

    #[test]
    fn removing_an_empty_phi_closes_the_gap_in_the_numbers() {
        let text = module("%0 = phi i32\n  %1 = add i32 %0, 1\n  ret i32 %1");
        assert_eq!(fixed(Some(14), text.clone()), module("%0 = add i32 poison, 1\n  ret i32 %0"));
        assert_eq!(fixed(None, text.clone()), text);
    }
}
