//! A message's JSON. Parsing a `didOpen` in one go would hold its document three times: as it
//! came, in the parser's buffer and as the result. So that one string is decoded where it lies.

use std::ops::Range;

use bstr::ByteVec;
use memchr::memmem;
use serde::de::DeserializeOwned;
use serde_json::{Result, Value};

/// How much of a document is decoded at a time. A shorter one needs no special care.
const PIECE_LENGTH: usize = 64 << 10;

pub(super) fn parse(body: String) -> Result<Value> {
    if let Some(text) = find_text(&body).filter(|text| text.len() > PIECE_LENGTH) {
        let mut message: Value =
            parse_leniently([&body[..text.start], &body[text.end..]].concat())?;
        if let Some(slot) = message.pointer_mut("/params/textDocument/text") {
            *slot = unescape(body, text)?.into();
            return Ok(message);
        }
    }
    parse_leniently(body)
}

/// What is between the quotes of the first string whose key is `text`.
fn find_text(body: &str) -> Option<Range<usize>> {
    const KEY: &str = "\"text\"";
    let after_key = &body[memmem::find(body.as_bytes(), KEY.as_bytes())? + KEY.len()..];
    let value = after_key.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
    let backslashes =
        |end: usize| value[..end].bytes().rev().take_while(|&byte| byte == b'\\').count();
    let length =
        memchr::memchr_iter(b'"', value.as_bytes()).find(|&at| backslashes(at) % 2 == 0)?;
    let start = body.len() - value.len();
    Some(start..start + length)
}

/// Decoding never lengthens a piece, so each overwrites only what has been read.
fn unescape(body: String, Range { mut start, end }: Range<usize>) -> Result<String> {
    let mut bytes = body.into_bytes();
    let mut length = 0;
    while start < end {
        // No escape or character continues after `\n`.
        let from = end.min(start + PIECE_LENGTH);
        let cut = memmem::find(&bytes[from..end], br"\n").map_or(end, |at| from + at + 2);
        let literal = [b"\"", &bytes[start..cut], b"\""].concat();
        let piece: String = parse_leniently(literal.into_string_lossy())?;
        bytes[length..][..piece.len()].copy_from_slice(piece.as_bytes());
        length += piece.len();
        start = cut;
    }
    bytes.truncate(length);
    Ok(bytes.into_string_lossy())
}

fn parse_leniently<T: DeserializeOwned>(mut json: String) -> Result<T> {
    serde_json::from_str(&json).or_else(|_| {
        replace_lone_surrogates(&mut json);
        serde_json::from_str(&json)
    })
}

/// JavaScript strings may hold half of a surrogate pair. U+FFFD has the same width in UTF-16, so
/// positions stay right.
fn replace_lone_surrogates(json: &mut String) {
    const ESCAPE_LENGTH: usize = r"\uD800".len();
    let unit_at = |json: &str, at: usize| {
        let digits = json.get(at..at + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut at = 0;
    while let Some(found) = json.as_bytes().iter().skip(at).position(|&byte| byte == b'\\') {
        at += found;
        match (unit_at(json, at), unit_at(json, at + ESCAPE_LENGTH)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => at += ESCAPE_LENGTH,
            (Some(0xd800..0xe000), _) => json.replace_range(at..at + ESCAPE_LENGTH, r"\ufffd"),
            _ => {}
        }
        at += 2;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn long_texts_decode_as_serde_decodes_them() {
        const PIECES: [&str; 9] =
            [r"\n", r"\\", "n", r#"\""#, r"\u00e9", r"\ud83d\ude00", "😀", r"\r\n", "text"];
        for seed in 0..4 {
            let mut random = fastrand::Rng::with_seed(seed);
            let text: String = (0..PIECE_LENGTH).filter_map(|_| random.choice(PIECES)).collect();
            for body in [
                format!(r#"{{"params":{{"textDocument":{{"text" : "{text}\\","version":1}}}}}}"#),
                format!(r#"{{"params":{{"contentChanges":[{{"text":"{text}"}}]}}}}"#),
            ] {
                let expected: Value = serde_json::from_str(&body).unwrap();
                assert!(parse(body).unwrap() == expected, "seed {seed}");
            }
        }
    }

    #[test]
    fn a_long_text_may_hold_a_lone_surrogate_but_no_wrong_escape() {
        let padding = " ".repeat(PIECE_LENGTH);
        let open = |end| {
            parse(format!(r#"{{"params":{{"textDocument":{{"text":"{padding}\n{end}"}}}}}}"#))
        };
        let text = format!("{padding}\n\u{fffd}");
        assert!(
            open(r"\ud800").unwrap() == json!({ "params": { "textDocument": { "text": text } } })
        );
        assert!(open(r"\x").is_err());
    }
}
