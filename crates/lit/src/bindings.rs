//! Which definition each use of a FileCheck variable gets its value from.

use std::collections::HashMap;
use std::ops::Range;

use crate::{Check, CheckKind, FileCheck, Variable};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding<'a> {
    pub variable: Variable<'a>,
    /// Its own range for a definition. `None` if no line defines it in time, although `-D` may.
    pub definition: Option<Range<usize>>,
}

impl FileCheck {
    /// Every variable in those of `checks` that this run reads.
    pub fn bindings<'a>(&self, checks: &[Check<'a>]) -> Vec<Binding<'a>> {
        let mut bindings = Vec::new();
        let mut defined: HashMap<&str, Range<usize>> = HashMap::new();
        let mut bind = |check: &Check<'a>, defined: &mut HashMap<&'a str, Range<usize>>| {
            for variable in check.variables() {
                if variable.is_definition {
                    defined.insert(variable.name, variable.range.clone());
                }
                let definition = defined.get(variable.name).cloned();
                bindings.push(Binding { variable, definition });
            }
        };
        // A `-NOT` line is tried after the next line that has to match, and so sees its variables.
        let mut waiting = Vec::new();
        for check in checks.iter().filter(|check| self.reads(check)) {
            match check.kind {
                CheckKind::Not => waiting.push(check),
                kind => {
                    bind(check, &mut defined);
                    waiting.drain(..).for_each(|check| bind(check, &mut defined));
                    if kind == CheckKind::Label && self.scopes_variables {
                        defined.retain(|name, _| name.starts_with('$'));
                    }
                }
            }
        }
        waiting.into_iter().for_each(|check| bind(check, &mut defined));
        bindings
    }
}

#[test]
fn a_use_gets_the_latest_definition_that_its_run_reads() {
    let text = "\
; RUN: FileCheck %s --enable-var-scope
; RUN: FileCheck %s --check-prefix=OTHER
; CHECK: [[A:a]] [[$G:g]]
; OTHER: [[A:b]]
; CHECK-NOT: [[B]]
; CHECK: [[A]] [[B:b]]
; CHECK-LABEL: next
; CHECK: [[A]] [[$G]]";
    let test = crate::Test::read(text);
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    let bindings = test.file_checks()[0].bindings(&test.checks(text));
    let uses = bindings.iter().filter(|it| !it.variable.is_definition);
    let found: Vec<_> = uses
        .map(|it| (it.variable.name, it.definition.as_ref().map(|it| line(it.start))))
        .collect();
    assert_eq!(found, [("A", Some(3)), ("B", Some(6)), ("A", None), ("$G", Some(3))]);
}
