//! Markdown for hovers. Whatever comes from a file passes through [`code`], [`text`] or
//! [`Markdown::code_block`], so that it can never become a link, an image or HTML.

use std::fmt::Display;

/// A document built block by block. Every `&str` that its methods take is Markdown already.
#[derive(Default)]
pub(crate) struct Markdown(String);

impl Markdown {
    pub(crate) fn paragraph(&mut self, markdown: &str) {
        if !self.0.is_empty() {
            self.0.push_str("\n\n");
        }
        self.0.push_str(markdown);
    }

    pub(crate) fn append(&mut self, other: Self) {
        if !other.0.is_empty() {
            self.paragraph(&other.0);
        }
    }

    /// Raw IR, highlighted.
    pub(crate) fn code_block(&mut self, ir: impl Display) {
        let ir = ir.to_string();
        let fence = "`".repeat(longest_backtick_run(&ir).max(2) + 1);
        self.paragraph(&format!("{fence}llvm\n{}\n{fence}", ir.replace('\r', "")));
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let lines: Vec<String> = items.into_iter().map(|item| format!("- {item}")).collect();
        if !lines.is_empty() {
            self.paragraph(&lines.join("\n"));
        }
    }

    /// A heading that starts with `>` aligns its column to the right, as numbers want.
    pub(crate) fn table<const COLUMNS: usize>(
        &mut self,
        headings: [&str; COLUMNS],
        rows: impl IntoIterator<Item = [String; COLUMNS]>,
    ) {
        let titles = headings.map(|heading| heading.trim_start_matches('>'));
        let rules = headings.map(|heading| if heading.starts_with('>') { "--:" } else { ":--" });
        let mut table = format!("| {} |\n|{}|", titles.join(" | "), rules.join("|"));
        for row in rows {
            table.push_str(&format!("\n| {} |", row.join(" | ")));
        }
        self.paragraph(&table);
    }

    pub(crate) fn finish(self) -> String {
        self.0
    }
}

/// A name, a type or any other snippet as inline code. Safe in a table cell too.
pub(crate) fn code(snippet: impl Display) -> String {
    let snippet = snippet.to_string().replace(char::is_control, " ");
    // Renderers disagree on how a bar is escaped inside code inside a table.
    if snippet.contains('|') || snippet.is_empty() {
        return text(snippet);
    }
    let backticks = longest_backtick_run(&snippet);
    let fence = "`".repeat(backticks + 1);
    let padding = if backticks > 0 { " " } else { "" };
    format!("{fence}{padding}{snippet}{padding}{fence}")
}

/// Prose that holds anything from a file, on one line, with its markup disarmed.
pub(crate) fn text(prose: impl Display) -> String {
    let prose = prose.to_string().replace(char::is_control, " ");
    let prose = prose.trim_start();
    let mut escaped = String::with_capacity(prose.len());
    for (index, character) in prose.char_indices() {
        let (before, after) = prose.split_at(index);
        let is_markup = match character {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '$' | '@' => true,
            '#' | '-' | '+' | '=' => index == 0,
            // Bare addresses turn into links, and a leading number into a list.
            ':' => after.starts_with(":/"),
            '.' | ')' => {
                before.ends_with(['w', 'W']) || before.bytes().all(|byte| byte.is_ascii_digit())
            }
            _ => false,
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_be_closed_from_inside() {
        assert_eq!(code("%x"), "`%x`");
        assert_eq!(code("%\"a` <b>``\""), "``` %\"a` <b>``\" ```");
        assert_eq!(code("a\n\n# b"), "`a  # b`");
        assert_eq!(code(r"a\|<b>"), r"a\\\|\<b\>");

        let mut markdown = Markdown::default();
        markdown.code_block("@\"a\n```\n<b>\"");
        assert_eq!(markdown.finish(), "````llvm\n@\"a\n```\n<b>\"\n````");
    }

    #[test]
    fn text_holds_no_markup() {
        assert_eq!(text("# ![a](b) <i>*c*"), r"\# !\[a\](b) \<i\>\*c\*");
        assert_eq!(text("1. http://a www.b"), r"1\. http\://a www\.b");
        assert_eq!(text("live across suspend 2, in a loop."), "live across suspend 2, in a loop.");
    }

    #[test]
    fn table_aligns_numbers() {
        let mut markdown = Markdown::default();
        markdown.table([">Offset", "Type"], [["0".to_owned(), code("i8")]]);
        assert_eq!(markdown.finish(), "| Offset | Type |\n|--:|:--|\n| 0 | `i8` |");
    }
}
