//! The server, driven over real stdio.

use std::fs;
use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use serde_json::{Value, json};
use test_support::llvm;
use test_support::lsp::{Client, notification};

use crate::BINARY;

/// One open file. Every edit is taken back by the next, so its lines stay as they are.
struct Editor<'a> {
    client: Client,
    uri: String,
    version: u64,
    lines: Vec<&'a str>,
}

/// Types `text` at a line and column.
#[derive(Clone, Copy)]
struct Keystroke<'a>(usize, usize, &'a str);

impl<'a> Editor<'a> {
    /// With the seconds until its diagnostics came.
    fn open(text: &'a str) -> (Self, f64) {
        let client = Client::start_with(
            BINARY,
            test_support::lsp::usual_capabilities(),
            json!({"opt": llvm::tool("opt", 22)}),
        );
        let uri = client.uri("input.ll");
        let item = json!({"uri": uri, "languageId": "llvm", "version": 0, "text": text});
        let message = notification("textDocument/didOpen", json!({"textDocument": item}));
        let mut editor = Self { client, uri, version: 0, lines: text.lines().collect() };
        let start = Instant::now();
        editor.client.send_bytes(&message);
        editor.await_all();
        (editor, start.elapsed().as_secs_f64())
    }

    /// Says whether they are complete.
    fn await_diagnostics(&mut self) -> bool {
        let version = self.version;
        let message = self.client.receive(|it| it["params"]["version"] == version);
        message["params"]["partial"] != true
    }

    fn await_all(&mut self) {
        while !self.await_diagnostics() {}
        self.client.take_unread();
    }

    /// Types it, or takes it back.
    fn toggle(&mut self, Keystroke(line, column, text): Keystroke<'_>) {
        self.version += 1;
        let (end, text) =
            if self.version % 2 == 1 { (column, text) } else { (column + text.len(), "") };
        let range = json!({"start": position(line, column), "end": position(line, end)});
        let document = json!({"uri": self.uri, "version": self.version});
        let change =
            json!({"textDocument": document, "contentChanges": [{"range": range, "text": text}]});
        self.client.notify("textDocument/didChange", change);
    }

    /// The 95th percentiles of the time to the first diagnostics, and to all.
    fn time_edits<'k>(&mut self, keystrokes: impl Iterator<Item = Keystroke<'k>>) -> [f64; 2] {
        let (mut first, mut all) = (Vec::new(), Vec::new());
        for keystroke in keystrokes.flat_map(|it| [it, it]) {
            let start = Instant::now();
            self.toggle(keystroke);
            let is_complete = self.await_diagnostics();
            first.push(start.elapsed().as_secs_f64());
            if !is_complete {
                self.await_all();
            }
            all.push(start.elapsed().as_secs_f64());
        }
        [first, all].map(p95)
    }

    /// In the name of an operand, on `count` lines all over `lines`. Each makes an error.
    fn operands(&self, lines: Range<usize>, count: usize) -> Vec<Keystroke<'static>> {
        let operand = |line: usize| {
            let text = self.lines[line];
            let column =
                text.rfind(" %").filter(|_| text.contains(" = ") && !text.contains(';'))?;
            text.starts_with("  %").then_some(Keystroke(line, column + 2, "99999"))
        };
        let all: Vec<_> = lines.filter_map(operand).filter(|it| it.1 > 8).collect();
        (0..count).map(|index| all[index * all.len() / count]).collect()
    }

    /// Just after `needle`, in the first line that starts with `start` and holds it.
    fn after<'k>(&self, start: &str, needle: &str, text: &'k str) -> Keystroke<'k> {
        let line =
            self.lines.iter().position(|it| it.starts_with(start) && it.contains(needle)).unwrap();
        Keystroke(line, self.lines[line].find(needle).unwrap() + needle.len(), text)
    }

    /// The lines of each function, the longest first.
    fn functions(&self) -> Vec<Range<usize>> {
        let lines = || self.lines.iter().enumerate();
        let starts = lines().filter(|(_, it)| it.starts_with("define "));
        let ends = lines().filter(|(_, it)| **it == "}");
        let mut all: Vec<_> = starts.zip(ends).map(|(start, end)| start.0..end.0).collect();
        all.sort_by_key(|lines| std::cmp::Reverse(lines.len()));
        all
    }

    fn time_request(&mut self, method: &str, Keystroke(line, column, _): Keystroke<'_>) -> f64 {
        let range = match method {
            "codeAction" => json!({"start": position(line, column), "end": position(line, column)}),
            _ => json!({"start": position(line - 40, 0), "end": position(line + 40, 0)}),
        };
        let params = json!({
            "textDocument": {"uri": self.uri},
            "position": position(line, column),
            "range": range,
            "context": {"diagnostics": [], "triggerKind": 1},
        });
        let start = Instant::now();
        self.client.request(&format!("textDocument/{method}"), params);
        start.elapsed().as_secs_f64()
    }

    fn resident_megabytes(&self) -> f64 {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.client.process_id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

fn position(line: usize, character: usize) -> Value {
    json!({"line": line, "character": character})
}

fn p95(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[(times.len() - 1) * 95 / 100]
}

/// `peer` is the seconds that `llvm-as` takes.
pub(crate) fn run(file: &Path, peer: f64) {
    let text = fs::read_to_string(file).unwrap();
    let ratio = |seconds: f64| format!("{:.1} ms, 1/{:.0}", seconds * 1e3, peer / seconds);
    let mut opens: Vec<_> = (0..5).map(|_| Editor::open(&text).1).collect();
    opens.sort_by(f64::total_cmp);
    let (mut editor, _) = Editor::open(&text);
    let memory = |editor: &Editor<'_>| editor.resident_megabytes() / crate::megabytes(file);
    println!("\n| Server on SQLite; `llvm-as` takes {peer:.2} s | Result |\n|---|--:|");
    println!(
        "| Open to all diagnostics | {:.2} s, {:.1} times faster |",
        opens[2],
        peer / opens[2]
    );
    println!("| Memory once open | {:.2} times the file |", memory(&editor));

    let functions = editor.functions();
    let (longest, long) = (&functions[0], functions.iter().find(|it| it.len() <= 5000).unwrap());
    let [in_long, in_longest] = [long, longest].map(|lines| {
        let [_, all] = editor.time_edits(editor.operands(lines.clone(), 100).into_iter());
        println!("| Edit in a function of {} lines | {} |", lines.len(), ratio(all));
        (editor.operands(lines.clone(), 60), all)
    });
    let name = editor.lines[long.start]
        .split(['@', '('])
        .find(|it| editor.lines[long.start].contains(&format!("@{it}(")))
        .unwrap();
    let alone = llvm::run("llvm-extract", 22, &["-S", "--func", name], &text).unwrap();
    let (mut other, _) = Editor::open(&alone);
    let [_, all] = other.time_edits(other.operands(other.functions().remove(0), 100).into_iter());
    println!("| The shorter, against a file of it alone | {:.2} times |", in_long.1 / all);

    let signature = editor.after("define", "@sqlite3_free(", "i8, ");
    let Keystroke(line, ..) = in_long.0[30];
    for (what, keystroke) in [
        ("a metadata node", editor.after("!", "!DIBasicType(name: \"int", "x")),
        ("a metadata node's number", editor.after("!1000 ", "!1000", "000")),
        ("a widely used signature", signature),
        ("a type", editor.after("%struct.sqlite3_value =", "{ ", "i8, ")),
        ("in an unclosed `{`", Keystroke(line, 2, "{")),
        ("in an unclosed `\"`", Keystroke(line, 2, "\"")),
    ] {
        let [first, all] = editor.time_edits(std::iter::repeat_n(keystroke, 20));
        println!("| Edit {what} | {}; dependants {:.0} ms |", ratio(first), all * 1e3);
    }
    for lines in functions.iter().cycle().step_by(7).take(500) {
        if lines.len() > 30 {
            editor.time_edits(editor.operands(lines.clone(), 10).into_iter());
        }
    }
    while editor.version < 10_000 {
        editor.time_edits(in_long.0.iter().copied());
    }
    println!("| Memory after {} edits | {:.2} times the file |", editor.version, memory(&editor));

    println!(
        "\n| Request | Idle | In the longest function | During a check | During `opt` |\n|---|--:|--:|--:|--:|"
    );
    for method in
        ["hover", "definition", "completion", "semanticTokens/range", "inlayHint", "codeAction"]
    {
        let time = |editor: &mut Editor<'_>, places: &[Keystroke<'_>]| {
            p95(places.iter().map(|&place| editor.time_request(method, place)).collect())
        };
        let (idle, longest) = (time(&mut editor, &in_long.0), time(&mut editor, &in_longest.0));
        let during_check = in_long.0.iter().map(|&place| {
            editor.toggle(signature);
            assert!(!editor.await_diagnostics(), "the dependants are still to be checked");
            let seconds = editor.time_request(method, place);
            editor.await_all();
            seconds
        });
        let during_check = p95(during_check.collect());
        let pass = json!([{"uri": editor.uri, "pass": "default<O2>"}]);
        let command = json!({"command": "phiscope.previewPass", "arguments": pass});
        let id = editor.client.send_request("workspace/executeCommand", command);
        std::thread::sleep(std::time::Duration::from_secs(2));
        let during_opt = time(&mut editor, &in_long.0);
        editor.client.notify("$/cancelRequest", json!({"id": id}));
        editor.client.response(id).expect_err("opt was still running");
        std::thread::sleep(std::time::Duration::from_secs(1));
        println!(
            "| {method} | {} |",
            [idle, longest, during_check, during_opt].map(ratio).join(" | ")
        );
    }
}
