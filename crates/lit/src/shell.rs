//! The shell syntax of a RUN line: words, pipes and redirections. Substitutions such as `%s` stay
//! as they are written.

use std::ops::Range;

/// Commands joined by `|`. Never empty.
pub type Pipeline = Vec<Command>;

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// With any leading `not` or `env`, and without redirections. Never empty.
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Redirect {
    /// Such as `<`, `>`, `2>` or `2>&`.
    pub operator: String,
    pub target: Word,
}

impl Word {
    pub(crate) fn is_part(&self, name: &str) -> bool {
        self.text.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    }
}

impl Command {
    /// The program that does the work, after any `not`, `not --crash` or `env NAME=VALUE`.
    pub fn program(&self) -> &Word {
        &self.words[self.program_index()]
    }

    pub fn arguments(&self) -> &[Word] {
        &self.words[self.program_index() + 1..]
    }

    /// The program's name without a folder or a release: `opt` for `%opt` and `/usr/bin/opt-22`.
    pub fn tool(&self) -> &str {
        split_release(&self.program().text).0
    }

    /// The release in the program's name: 22 for `opt-22`.
    pub fn release(&self) -> Option<u32> {
        split_release(&self.program().text).1
    }

    /// Whether the program runs under `not`, and so has to fail.
    pub fn is_negated(&self) -> bool {
        let wrappers = self.words[..self.program_index()].iter();
        wrappers.filter(|word| matches!(split_release(&word.text).0, "not" | "!")).count() % 2 == 1
    }

    /// The file after `<`.
    pub fn input(&self) -> Option<&Word> {
        self.redirected(&["<"])
    }

    /// The file after `>`.
    pub fn output(&self) -> Option<&Word> {
        self.redirected(&[">", "1>", "&>"])
    }

    /// Whether `file`, such as `%s`, is an argument or the standard input.
    pub fn reads(&self, file: &str) -> bool {
        self.arguments().iter().chain(self.input()).any(|word| word.text == file)
    }

    /// Whether an argument or the standard input is the `split-file` part of this name.
    pub fn names_part(&self, name: &str) -> bool {
        self.arguments().iter().chain(self.input()).any(|word| word.is_part(name))
    }

    fn redirected(&self, operators: &[&str]) -> Option<&Word> {
        let found = self.redirects.iter().rfind(|it| operators.contains(&it.operator.as_str()));
        found.map(|redirect| &redirect.target)
    }

    fn program_index(&self) -> usize {
        let is_wrapper = |word: &Word| {
            matches!(split_release(&word.text).0, "not" | "!" | "env" | "--crash")
                || word.text.contains('=')
        };
        self.words.iter().position(|word| !is_wrapper(word)).unwrap_or(0)
    }
}

fn split_release(program: &str) -> (&str, Option<u32>) {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    let name = name.trim_start_matches('%').trim_end_matches(".exe");
    let versioned = name.rsplit_once('-').and_then(|(tool, it)| Some((tool, it.parse().ok()?)));
    versioned.map_or((name, None), |(tool, release)| (tool, Some(release)))
}

/// A command put together from several lines, with the offset in the file of each of its bytes.
#[derive(Clone, Default)]
pub(crate) struct Source {
    pub(crate) text: String,
    origins: Vec<usize>,
}

impl Source {
    pub(crate) fn push(&mut self, text: &str, origin: usize) {
        self.text.push_str(text);
        self.origins.extend(origin..origin + text.len());
    }

    /// The last `length` bytes.
    pub(crate) fn tail(&self, length: usize) -> Self {
        let mut tail = Self::default();
        tail.append(self, self.text.len() - length..self.text.len());
        tail
    }

    pub(crate) fn replace(self, name: &str, value: &Self) -> Self {
        let (mut result, mut from) = (Self::default(), 0);
        for (start, _) in self.text.match_indices(name) {
            result.append(&self, from..start);
            result.append(value, 0..value.text.len());
            from = start + name.len();
        }
        result.append(&self, from..self.text.len());
        result
    }

    fn append(&mut self, other: &Self, range: Range<usize>) {
        self.text.push_str(&other.text[range.clone()]);
        self.origins.extend(&other.origins[range]);
    }

    fn word(&self, range: Range<usize>) -> Word {
        let raw = &self.text[range.clone()];
        // `shlex` takes a leading `#` for a comment, and lit does not.
        let text = shlex::split(raw).and_then(|mut words| words.pop());
        // A word that a `DEFINE` helped to make is placed by the bytes that lie together.
        let origins = &self.origins[range];
        let together =
            origins.iter().zip(origins[0]..).take_while(|(at, next)| *at == next).count();
        Word { text: text.unwrap_or_else(|| raw.into()), range: origins[0]..origins[0] + together }
    }
}

enum Token {
    Word(Word),
    Redirect(String),
    Pipe,
    /// `;`, `&`, `&&` or `||`.
    Separator,
}

const REDIRECTS: [&str; 7] = ["&>", ">>", ">&", "<&", "<<", ">", "<"];

fn tokens(source: &Source) -> Vec<Token> {
    let text = &source.text;
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let after_digit = rest.strip_prefix(|it: char| it.is_ascii_digit()).unwrap_or(rest);
        let redirect = REDIRECTS.into_iter().find(|operator| after_digit.starts_with(operator));
        let (token, length) = match (redirect, rest.as_bytes()) {
            (Some(operator), _) => {
                let length = rest.len() - after_digit.len() + operator.len();
                (Token::Redirect(rest[..length].into()), length)
            }
            (None, [b'&', b'&', ..] | [b'|', b'|', ..]) => (Token::Separator, 2),
            (None, [b'|', b'&', ..]) => (Token::Pipe, 2),
            (None, [b'|', ..]) => (Token::Pipe, 1),
            (None, [b';' | b'&', ..]) => (Token::Separator, 1),
            (None, _) => {
                let (start, length) = (text.len() - rest.len(), word_length(rest));
                (Token::Word(source.word(start..start + length)), length)
            }
        };
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn word_length(text: &str) -> usize {
    let mut quote = None;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match (quote, character) {
            (Some(open), _) if open == character => quote = None,
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '\'' | '"') => quote = Some(character),
            (None, '|' | ';' | '&' | '<' | '>') => return at,
            (None, _) if character.is_whitespace() => return at,
            (None | Some(_), _) => continue,
        }
    }
    text.len()
}

/// The pipelines of a command line, and whether it has an `%if`.
pub(crate) fn parse(source: &Source) -> (Vec<Pipeline>, bool) {
    let mut pipelines = vec![vec![Command::default()]];
    let (mut is_conditional, mut branches_are_commands) = (false, false);
    let mut tokens = tokens(source).into_iter();
    while let Some(token) = tokens.next() {
        let pipeline = pipelines.last_mut().expect("starts with one");
        let command = pipeline.last_mut().expect("starts with one");
        match token {
            Token::Word(word) if word.text == "%if" => {
                (is_conditional, branches_are_commands) = (true, command.words.is_empty());
                tokens.find(|it| matches!(it, Token::Word(word) if word.text == "%{"));
            }
            Token::Word(word) if word.text == "%else" && branches_are_commands => {
                pipelines.push(vec![Command::default()]);
            }
            Token::Word(mut word) => {
                if is_conditional && word.text.ends_with("%}") {
                    word.text.truncate(word.text.len() - 2);
                }
                if !is_conditional || !matches!(word.text.as_str(), "" | "%{" | "%else") {
                    command.words.push(word);
                }
            }
            Token::Redirect(operator) => {
                if let Some(Token::Word(target)) = tokens.next() {
                    command.redirects.push(Redirect { operator, target });
                }
            }
            Token::Pipe => pipeline.push(Command::default()),
            Token::Separator => pipelines.push(vec![Command::default()]),
        }
    }
    pipelines.iter_mut().for_each(|it| it.retain(|command| !command.words.is_empty()));
    pipelines.retain(|pipeline| !pipeline.is_empty());
    (pipelines, is_conditional)
}
