//! A merge checks itself: the same opt reads the merged text, which must equal its own result.

use db::Document;
use ir::Symbol;
use toolchain::{Error, Output, Rejection};

use crate::MergeFailure;
use crate::merge::{Compared, Extent, Input, Merge, Merger, Printed, tokens, without_anchor};
use crate::runner::Runner;

/// Checks `after`, which is the merger's document with the edits of `merge`. If it holds, gives
/// what LLVM rejects in it, which is then the pass's doing.
pub(crate) fn check(
    runner: &Runner<'_>,
    merger: &Merger,
    merge: &Merge,
    after: &Document,
    base: &Output,
    output: &Output,
) -> Result<Result<Vec<Rejection>, MergeFailure>, Error> {
    let function = runner.request.function;
    // Naming numbered globals for opt can change what a pass does, so it also runs on the real text.
    let is_renamed = function.is_none() && merger.input.has_numbers;
    if merge.edits.is_empty() && base.module == output.module && !is_renamed {
        return Ok(Ok(Vec::new()));
    }
    if let Some(group) = captured_group(&merger.document, after).filter(|_| function.is_some()) {
        return Ok(Err(MergeFailure::Differs(Some(group))));
    }
    if !merge.edits.is_empty()
        && let Err(failure) = merger.check_globals_kept(&output.module)
    {
        return Ok(Err(failure));
    }
    // LLVM upgrades such a declaration as it reads it, so reading back would not show this.
    if let Some(intrinsic) = merger.mismatched_intrinsic(after, &output.module) {
        return Ok(Err(MergeFailure::Differs(Some(intrinsic))));
    }
    let expected = match is_renamed {
        true => runner.run(&merger.document.text())?.module.into(),
        false => without_anchor(&output.module),
    };
    let globals: Vec<_> = merge.globals.iter().copied().chain(function).collect();
    let (merged, compared) = match function {
        None => (after.text(), Compared::Module),
        Some(_) => {
            let input = Input::new(after, Extent::Globals(&globals));
            (input.unanchored().to_owned().into(), Compared::Globals(&globals))
        }
    };
    let before = Printed::new(&base.module);
    let compare = |expected: &str, actual: &str| {
        Printed::new(expected).compare(&Printed::new(actual), &before, compared)
    };

    let actual = runner.read(&merged, base)?;
    if actual.printed.as_ref().is_some_and(|actual| compare(&expected, actual).is_ok()) {
        return Ok(Ok(actual.rejections));
    }
    // Reading changes a module a little, such as the attributes of intrinsics. So read both.
    let own = runner.read(&expected, base)?;
    if let ([rejection, ..], []) = (&actual.rejections[..], &own.rejections[..]) {
        return Ok(Err(MergeFailure::Rejected(rejection.message.clone())));
    }
    let unverified = |printed: Option<String>, module: &str| match printed {
        Some(printed) => Ok(Some(printed)),
        None => match runner.print(module, &["-disable-verify"]) {
            Ok(output) => Ok(Some(output.module)),
            Err(Error::Rejected { .. } | Error::Crashed { .. }) => Ok(None),
            Err(error) => Err(error),
        },
    };
    let verdict = match (unverified(own.printed, &expected)?, unverified(actual.printed, &merged)?)
    {
        (Some(expected), Some(actual)) => compare(&expected, &actual),
        // opt cannot read what the pass printed. The result counts as broken, and is not applied.
        (None, _) if !actual.rejections.is_empty() => Ok(()),
        (None, _) | (Some(_), None) => Err(MergeFailure::Differs(None)),
    };
    Ok(verdict.map(|()| actual.rejections))
}

/// A new attribute group whose number the document had used without defining it. That would change
/// functions which are not read back.
fn captured_group(before: &Document, after: &Document) -> Option<Symbol> {
    let defined = after.items().filter_map(|item| after.declaration(item).symbol());
    let is_new = |group: &Symbol| {
        matches!(group, Symbol::AttributeGroup(_)) && before.definition(*group).is_none()
    };
    defined.filter(is_new).find(|group| {
        let spelling = group.to_string();
        let mut candidates = before.items_containing(&spelling).into_iter();
        candidates.any(|item| tokens::words(&before.slice(item.span)).any(|word| word == spelling))
    })
}

#[cfg(test)]
mod needs_llvm {
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use edit::Edit;
    use ir::{FileSpan, Name};
    use test_support::llvm;
    use toolchain::{Limits, Opt};

    use super::*;
    use crate::PassRequest;

    const MODULE: &str = "\
@g = global i32 1
declare void @dangling() #0
define <2 x i32> @f(<2 x i32> %x, i32 %y, ptr %p) {
  %a = add nsw <2 x i32> %x, <i32 1, i32 1>
  %b = add nsw <2 x i32> %a, <i32 2, i32 2>
  %c = icmp slt i32 %y, 0
  %n = sub i32 0, %y
  %r = select i1 %c, i32 %n, i32 %y
  store i32 %r, ptr %p, align 4, !note !0
  ret <2 x i32> %b
}
!0 = distinct !{!0, !1}
!1 = !{!\"deep\"}
";

    /// The check's answer when `from` becomes `to` in the merged text.
    fn check_damaged(function: Option<&str>, from: &str, to: &str) -> Result<(), MergeFailure> {
        let opt = Opt::find(llvm::tool("opt", 22).to_str()).unwrap();
        let limits = Limits { timeout: Duration::from_secs(600), cancel: &AtomicBool::new(false) };
        let function = function.map(Name::new);
        let request =
            PassRequest { function, opt: Some(&opt), ..PassRequest::new("instcombine", limits) };
        let (runner, document) =
            (Runner::new(&request, &opt).unwrap(), Document::new(MODULE.into()));
        let input = runner.input(&document);
        let (base, output) = (runner.base(&input).unwrap(), runner.run(&input.text).unwrap());
        let merger = Merger::new(document, input, function, &base.module);
        let mut merge = merger.merge(&output.module).unwrap();
        let merged = Edit::apply(MODULE, &merge.edits);
        assert!(merged.contains(from), "{from} is not in {merged}");
        let damaged = merged.replace(from, to);
        merge.edits = vec![Edit::new(FileSpan::new(0, MODULE.len() as u32), &damaged)];
        check(&runner, &merger, &merge, &Document::new(damaged), &base, &output).unwrap().map(drop)
    }

    #[test]
    #[ignore = "needs LLVM"]
    fn a_merge_that_is_broken_on_purpose_is_refused() {
        for function in [None, Some("f")] {
            assert_eq!(check_damaged(function, "@f(", "@f ("), Ok(()));
            for (from, to) in [
                ("splat (i32 3)", "<i32 3, i32 2>"),
                ("add nsw", "add"),
                ("align 4", "align 8"),
                ("ptr %p) {", "ptr %p) cold {"),
                ("#1", "#0"),
                (", !note !0", ""),
                ("deep", "other"),
                ("!{!0, !1}", "!{!1, !1}"),
                ("ret <2 x i32> %b", "ret <2 x i32> %gone"),
                ("@g =", "target triple = \"i686-linux\"\n@g ="),
            ] {
                assert!(check_damaged(function, from, to).is_err(), "{function:?}: {from} to {to}");
            }
        }
        for to in ["@g = global i32 2", "", "@g = global i32 1\n@more = global i8 0"] {
            assert!(check_damaged(None, "@g = global i32 1", to).is_err(), "{to}");
        }
    }
}
