//! Each analysis by itself: IR in, text out.

mod control_flow;
mod gc;
mod memory;
mod undef_flow;

use db::Document;
use ir::{Block, Function, Inst, Module, Value};

use crate::Cfg;

/// The first function of a module, and ways to name its parts.
struct Subject<'a> {
    text: &'a str,
    module: &'a Module,
    function: &'a Function,
    cfg: Cfg,
}

/// The lines that `describe` makes of the first function, which must parse.
#[track_caller]
fn analyse(text: &str, describe: impl FnOnce(&Subject<'_>) -> Vec<String>) -> String {
    let document = Document::new(text.replace("gcptr", "ptr addrspace(1)"));
    let parsed = document.parse(document.functions().next().unwrap());
    assert_eq!(parsed.errors, []);
    let (module, function) = (document.module(), parsed.function().unwrap());
    let lines =
        describe(&Subject { text: &parsed.text, module, function, cfg: Cfg::compute(function) });
    lines.iter().map(|line| format!("{}\n", line.trim_end())).collect()
}

impl Subject<'_> {
    fn value(&self, value: Value) -> String {
        self.function.display(self.module, value).to_string()
    }

    fn values(&self, values: impl IntoIterator<Item = Value>) -> String {
        values.into_iter().map(|value| self.value(value)).collect::<Vec<_>>().join(" ")
    }

    fn blocks(&self, blocks: impl IntoIterator<Item = Block>) -> String {
        self.values(blocks.into_iter().map(|block| self.function[block].value))
    }

    /// Its result, or else its text.
    fn inst(&self, inst: Inst) -> String {
        let data = &self.function[inst];
        data.result.map_or_else(|| format!("`{}`", &self.text[data.span]), |it| self.value(it))
    }
}
