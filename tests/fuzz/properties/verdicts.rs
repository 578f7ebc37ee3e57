//! The verdicts of `diff`.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use db::Document;
use interpreter::{Budget, Modules, Scope};
use ir::Symbol;
use preview::{Proving, Verdict};
use toolchain::Limits;

use crate::{after_some_pass, rng_for};

/// No function differs from itself, a counterexample can be shown, and the interpreter finds none
/// where the prover has a proof.
pub fn diff(text: &str) {
    let (before, mut rng) = (Document::new(text.into()), rng_for(text));
    let functions: Vec<_> = before.functions().collect();
    let symbol = rng.choice(functions).and_then(|item| before.declaration(item).symbol());
    let Some(Symbol::Global(name)) = symbol else { return };
    let cancel = &AtomicBool::new(false);
    let limits = Limits { timeout: Duration::from_millis(500), cancel };
    let is_same = rng.u8(..4) == 0;
    let after = Document::new(if is_same { text.into() } else { after_some_pass(text, &mut rng) });
    let verdicts =
        preview::compare(&before, Some(&after), Some(name), &Proving::default(), &limits);
    let Some(function) = verdicts.ok().and_then(|mut it| it.pop()) else { return };

    let changed = after.text();
    assert!(function.unreached.iter().all(|it| changed.get(it.span.range()).is_some()));
    match function.verdict {
        Verdict::Differs(..) => {
            let finding = function.finding().unwrap();
            assert!(changed != text, "{}", finding.message);
            assert!(changed.get(finding.span.range()).is_some());
        }
        // A proof takes each callee, and each global, to be as it was.
        Verdict::Proved if differs_only_in(Symbol::Global(name), [&before, &after]) => {
            let budget = Budget { steps: 5 * Budget::QUICK_STEPS, deadline: None, cancel };
            let found = Modules::new(&before, &after, Scope::Module).search([name; 2], &budget);
            assert!(!matches!(found, interpreter::Verdict::Differs(_)), "{changed}\n{found:?}");
        }
        Verdict::Proved | Verdict::Bounded { .. } | Verdict::Tested(_) | Verdict::Unchecked(_) => {}
    }
}

fn differs_only_in(symbol: Symbol, documents: [&Document; 2]) -> bool {
    let [before, after] = documents.map(|document| {
        let others =
            document.items().filter(|&it| document.declaration(it).symbol() != Some(symbol));
        others.map(|item| document.slice(item.span)).collect::<String>()
    });
    before == after
}
