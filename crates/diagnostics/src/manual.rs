//! Keeps `docs/diagnostics.md` and its examples true. `UPDATE_EXPECT=1` rewrites the page.

use db::Document;

use crate::{RULES, check};

#[test]
fn each_example_gets_its_diagnostic() {
    for rule in RULES {
        let explanation = rule.explanation();
        let Some((_, example)) = explanation.rsplit_once("```llvm\n") else {
            assert!(explanation.contains("```console\n"), "{} has no example", rule.code);
            continue;
        };
        let found = check(&Document::new(example.split("```").next().unwrap().to_owned()));
        assert!(found.iter().any(|it| it.code == rule.code), "{}: {found:#?}", rule.code);
        let is_stray = |it: &&crate::Diagnostic| it.is_error() && it.code != rule.code;
        assert!(found.iter().find(is_stray).is_none(), "{}: {found:#?}", rule.code);
    }
}

#[test]
fn the_page_ends_with_every_rule() {
    let page = expect_test::expect_file!["../../../docs/diagnostics.md"];
    let text = page.data();
    let introduction = text.split("\n## syntax\n").next().unwrap();
    let rules: Vec<_> = RULES.iter().map(|rule| rule.explanation()).collect();
    page.assert_eq(&format!("{introduction}\n{}", rules.join("\n")));
}
