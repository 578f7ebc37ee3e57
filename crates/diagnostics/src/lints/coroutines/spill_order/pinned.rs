//! The form of `spill-order` that reads a test's FileCheck lines.

use std::sync::LazyLock;

use analysis::coroutine::Coroutine;
use ir::{Function, Module, Name, Symbol, Value};
use lit::{Check, CheckKind};
use memchr::memmem::Finder;
use parser::TokenKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::split::written_spills;
use super::{RULE, listed, spilled_phis};
use crate::{Edit, Fix, ItemContext, Severity, Sink};

/// Every item can hold such lines, as the comments above a function belong to the item before it.
pub(crate) fn check(cx: &ItemContext<'_>, sink: &mut Sink) {
    static SPILL: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| [".spill.addr", "_SPILL_ADDR"].map(Finder::new));
    let has_comments = cx.parsed.function().is_some()
        || cx.text.len() - cx.parsed.span.len() as usize > ".spill.addr".len();
    if !has_comments || !SPILL.iter().any(|finder| finder.find(cx.text.as_bytes()).is_some()) {
        return;
    }
    let own = cx.parsed.function().map(|function| function.header.name);
    let mut subjects: FxHashMap<&str, Name> = FxHashMap::default();
    let mut sections: Vec<((&str, Name), Vec<Check<'_>>)> = Vec::new();
    let comments = parser::tokens(cx.text).filter(|token| token.kind == TokenKind::Comment);
    for directive in comments.filter_map(|comment| Check::in_comment(cx.text, comment.span.range()))
    {
        subjects.extend(directive.function().map(|(name, _)| (directive.prefix, Name::new(name))));
        let Some(subject) = subjects.get(directive.prefix).copied().or(own) else { continue };
        let key = (directive.prefix, subject);
        match sections.iter_mut().rfind(|(known, _)| known.0 == key.0) {
            Some((known, directives)) if *known == key => directives.push(directive),
            _ => sections.push((key, vec![directive])),
        }
    }
    for ((_, subject), directives) in sections {
        let whole = subject.as_str().strip_suffix(".resume").map(Name::new);
        let mut candidates = [subject].into_iter().chain(whole);
        let Some(item) = candidates.find_map(|name| cx.definition(Symbol::Global(name))) else {
            continue;
        };
        if let Some(function) = item.function() {
            check_section(function, cx.module, &directives, sink);
        }
    }
}

fn words(pattern: &str) -> impl Iterator<Item = &str> {
    let is_in_name = |it: char| it.is_alphanumeric() || "._$-".contains(it);
    pattern.split(move |it| !is_in_name(it)).filter(|word| !word.is_empty())
}

/// As `update_test_checks.py` names its variables: `x.spill.addr` is `X_SPILL_ADDR`.
fn as_variable(name: &str) -> String {
    name.to_uppercase().replace(['.', '-'], "_")
}

fn check_section(function: &Function, module: &Module, directives: &[Check<'_>], sink: &mut Sink) {
    let groups = match Coroutine::compute(function, module) {
        Some(coroutine) => spilled_phis(function, &coroutine),
        None => (function.blocks().filter_map(|block| written_spills(function, module, block)))
            .map(|spills| spills.iter().map(|spill| spill.phi).collect())
            .collect(),
    };
    let mut by_address = FxHashMap::default();
    for (group, phis) in groups.iter().enumerate() {
        for &phi in phis {
            if let Some(name) = function.text_name(phi) {
                by_address.insert(as_variable(&format!("{name}.spill.addr")), (group, phi));
            }
        }
    }
    let mut mentions = vec![Vec::new(); groups.len()];
    for (index, directive) in
        directives.iter().enumerate().filter(|(_, it)| it.kind != CheckKind::Not)
    {
        let mut spills =
            words(directive.pattern).filter_map(|word| by_address.get(&as_variable(word)));
        if let Some(&(group, phi)) = spills.next() {
            mentions[group].push((index, phi));
        }
    }
    mentions.iter().for_each(|mentions| report(function, directives, mentions, sink));
}

/// `mentions` are the lines that match the spills of one block, each with its `phi`.
fn report(
    function: &Function,
    directives: &[Check<'_>],
    mentions: &[(usize, Value)],
    sink: &mut Sink,
) {
    let mut seen = FxHashSet::default();
    let (firsts, phis): (Vec<usize>, Vec<Value>) =
        mentions.iter().copied().filter(|&(_, phi)| seen.insert(phi)).unzip();
    let (&[first, _, ..], Some(&(last, _))) = (&firsts[..], mentions.last()) else { return };
    let ordered: Vec<_> =
        directives[first..=last].iter().filter(|it| it.kind != CheckKind::Dag).collect();
    if ordered.is_empty() {
        return;
    }
    let message = format!(
        "these lines pin the order of the spills of {}, which is unspecified",
        listed(function, &phis)
    );
    let mut diagnostic = sink
        .report(RULE, directives[first].range.clone().into(), message)
        .severity(Severity::Warning);
    for &other in &firsts[1..] {
        diagnostic =
            diagnostic.related(directives[other].range.clone().into(), "this has to come later");
    }
    // The other kinds of line have no unordered form.
    if ordered.iter().all(|directive| matches!(directive.kind, CheckKind::Plain | CheckKind::Next))
    {
        let edits =
            ordered.iter().map(|it| Edit { span: it.suffix.clone().into(), text: "-DAG".into() });
        let title = format!("Change to `{}-DAG`", directives[first].prefix);
        diagnostic.fix(Fix::exact(title, edits.collect()));
    }
}

#[test]
fn lines_above_the_function_become_unordered() {
    crate::fixture::check_fix(
        r"
declare void @use(i32, i32)
; TODO: %high.spill.addr, then
; TODO: %low.spill.addr
; X86-LABEL: define void @job(
; X86: [[HIGH_SPILL_ADDR:%.*]] = getelementptr
; X86-NEXT: store i32 %high, ptr [[HIGH_SPILL_ADDR]]
; X86: store i32 %low, ptr %low.spill.addr
; X86: ret void
define void @job(ptr %memory, i1 %which) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %low = phi i32 [ 1, %entry ], [ 2, %other ]
  %high = phi i32 [ 3, %entry ], [ 4, %other ]
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  call void @use(i32 %low, i32 %high)
  ret void
}",
        expect_test::expect![[r#"
            Change to `X86-DAG`
            |; X86-DAG: [[HIGH_SPILL_ADDR:%.*]] = getelementptr
            |; X86-DAG: store i32 %high, ptr [[HIGH_SPILL_ADDR]]
            |; X86-DAG: store i32 %low, ptr %low.spill.addr
        "#]],
    );
}
