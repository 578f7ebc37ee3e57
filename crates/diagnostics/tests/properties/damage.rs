//! After damage to one line, our verdict is LLVM's, and the fixes for PHIs leave valid IR.

use edit::Edit;
use fastrand::Rng;
use phiscope_diagnostics::Diagnostic;
use test_support::{llvm, random_cfg};

use crate::{check, seeds};

fn locals(line: &str) -> Vec<&str> {
    line.split(['\n', ' ', ',', '(', ')', ']']).filter(|word| word.starts_with('%')).collect()
}

fn damage(module: &str, rng: &mut Rng) -> String {
    let (function, rest) = module.split_at(module.find("\n}").unwrap());
    let names = locals(function);
    let mut lines: Vec<String> = function.lines().map(String::from).collect();
    let wanted = rng.choice([" phi ", " br ", "%"]).unwrap();
    let fitting: Vec<_> = (2..lines.len()).filter(|&at| lines[at].contains(wanted)).collect();
    let at = rng.choice(fitting).unwrap_or(2);
    let line = lines[at].clone();
    let last_entry = line.rfind(", [").map(|start| line.split_at(start));
    match (rng.u8(..10), last_entry) {
        (0, _) => drop(lines.remove(at)),
        (1, _) => lines.swap(at, at - 1),
        (2, _) => lines[at] = line.replacen("i32", "i64", 1),
        (3, Some((rest, _))) => lines[at] = rest.into(),
        (4, Some((_, entry))) => lines[at] += entry,
        (5, Some((_, entry))) => {
            lines[at] += &format!(", [ 77{}", &entry[entry.rfind(',').unwrap()..])
        }
        _ => {
            let old = rng.choice(locals(&line)).unwrap_or(" ");
            let start = old.as_ptr().addr().wrapping_sub(line.as_ptr().addr());
            if start < line.len() {
                lines[at].replace_range(start..start + old.len(), rng.choice(names).unwrap());
            }
        }
    }
    lines.join("\n") + rest
}

#[test]
#[ignore = "needs LLVM"]
fn needs_llvm_to_agree_on_damaged_functions() {
    let mut verdicts = [0, 0];
    for seed in seeds(150) {
        let text = damage(&random_cfg::module(seed..seed + 1), &mut Rng::with_seed(seed));
        let errors: Vec<_> = check(&text).into_iter().filter(Diagnostic::is_error).collect();
        let theirs = llvm::verify(22, &text);
        assert_eq!(
            errors.is_empty(),
            theirs.is_ok(),
            "seed {seed}: {theirs:?} {errors:#?}\n{text}"
        );
        verdicts[usize::from(theirs.is_ok())] += 1;
        if let [only] = &errors[..]
            && only.code.starts_with("phi-")
        {
            assert!(!only.fixes.is_empty(), "seed {seed}: {only:#?}");
            for fix in &only.fixes {
                let fixed =
                    Edit::apply(&text, &fix.edits(&db::Document::new(text.clone())).unwrap());
                assert_eq!(llvm::verify(22, &fixed), Ok(()), "seed {seed}: {fix:?}\n{text}");
            }
        }
    }
    println!("{} invalid and {} valid", verdicts[0], verdicts[1]);
    assert!(verdicts.iter().all(|&count| count > 0));
}
