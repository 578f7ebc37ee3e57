//! What the built-in passes make of small random functions is proved.

use std::sync::atomic::AtomicBool;

use db::Document;
use interpreter::{Modules, Scope};
use ir::Name;
use phiscope_prover::{Options, Outcome};
use test_support::{pointer_programs, random_cfg};

use crate::options;

/// Each function that `pass` changes. `module` gives one with its name.
fn assert_proved(pass: &str, module: impl Fn(u64) -> (String, String)) {
    let (mut changed, mut open) = (0, Vec::new());
    for seed in test_support::seeds(14) {
        let (name, text) = module(seed);
        let before = Document::new(text.clone());
        let edits = passes::find(pass).unwrap().run(&before, None).edits;
        let after = Document::new(edit::Edit::apply(&text, &edits));
        let (modules, cancel) =
            (Modules::new(&before, &after, Scope::Function), AtomicBool::new(false));
        let options = Options { unroll: 1, ..options(&cancel) };
        if !edits.is_empty() {
            changed += 1;
            match phiscope_prover::prove(
                [&before, &after],
                [Name::new(&name); 2],
                &modules,
                &options,
            ) {
                Outcome::Proved | Outcome::Bounded { .. } => {}
                Outcome::Differs(found) => panic!("seed {seed}: {found:?}"),
                Outcome::Unknown(why) => open.push((seed, why)),
            }
        }
    }
    assert!(changed > 0 && open.is_empty(), "{open:?}");
}

#[test]
fn structurize_cfg() {
    assert_proved("structurize-cfg", |seed| {
        let function =
            random_cfg::function(seed, random_cfg::Shape::of(seed), 4 + seed as usize / 7 % 3);
        // The pass only moves edges, and a solver can take minutes over products and remainders.
        let function = function.replace("mul i32", "xor i32").replace(", 251\n", ", 8\n");
        (format!("f{seed}"), format!("declare i32 @observe(i32)\n{function}"))
    });
}

#[test]
fn gvn_load_pre() {
    assert_proved("gvn-load-pre", |seed| ("f".into(), pointer_programs::small::module(seed)));
}
