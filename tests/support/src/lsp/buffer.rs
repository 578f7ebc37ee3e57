//! The editor's side of an open document. Columns are in UTF-16 units.

use serde_json::{Value, json};

pub struct Buffer {
    pub uri: String,
    pub version: i32,
    pub text: String,
}

impl Buffer {
    /// The parameters of a request about the whole document.
    pub fn params(&self) -> Value {
        json!({ "textDocument": { "uri": self.uri } })
    }

    /// The parameters of a request at the first occurrence of `needle`: at a `|` in it, which is
    /// not searched for, or else at its start.
    pub fn params_at(&self, needle: &str) -> Value {
        let offset = self.find(&needle.replacen('|', "", 1)) + needle.find('|').unwrap_or(0);
        json!({ "textDocument": { "uri": self.uri }, "position": self.position(offset) })
    }

    /// The range of the first occurrence of `needle`.
    pub fn range(&self, needle: &str) -> Value {
        let start = self.find(needle);
        json!({ "start": self.position(start), "end": self.position(start + needle.len()) })
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        let on_line = before.rsplit('\n').next().unwrap_or(before);
        json!({ "line": before.matches('\n').count(), "character": on_line.encode_utf16().count() })
    }

    /// The text in an LSP range.
    pub fn slice(&self, range: &Value) -> &str {
        &self.text[self.offset(&range["start"])..self.offset(&range["end"])]
    }

    /// Makes the next version, and gives the content changes that lead to it.
    pub(super) fn apply(&mut self, edits: &Value) -> Vec<Value> {
        let edits = edits.as_array().expect("a list of text edits").iter();
        let span = |range: &Value| self.offset(&range["start"])..self.offset(&range["end"]);
        let mut edits: Vec<_> = edits.map(|edit| (span(&edit["range"]), edit)).collect();
        edits.sort_by_key(|(span, _)| span.start);
        assert!(edits.is_sorted_by(|first, next| first.0.end <= next.0.start), "edits overlap");
        self.version += 1;
        let change = |(span, edit): (_, &Value)| {
            self.text.replace_range(span, edit["newText"].as_str().unwrap());
            json!({ "range": edit["range"], "text": edit["newText"] })
        };
        edits.into_iter().rev().map(change).collect()
    }

    fn find(&self, needle: &str) -> usize {
        self.text.find(needle).unwrap_or_else(|| panic!("`{needle}` is not in the buffer"))
    }

    /// Stricter than the protocol: a position outside the text is a fault of the server.
    fn offset(&self, position: &Value) -> usize {
        let [line, column] =
            ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let mut lines = self.text.split('\n');
        let start: usize = lines.by_ref().take(line).map(|line| line.len() + 1).sum();
        let line = lines.next().unwrap_or_else(|| panic!("{position} is past the last line"));
        let units: Vec<_> = line.encode_utf16().take(column).collect();
        assert_eq!(units.len(), column, "{position} is past the end of its line");
        start + String::from_utf16(&units).expect("a position between characters").len()
    }
}
