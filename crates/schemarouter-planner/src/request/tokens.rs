//! Cutting a request into words and values, each with its place in the text.

use std::ops::Range;

use super::{
    dates,
    values::{Form, form},
};
use crate::words::{english, is_unspaced};

const QUOTES: [(char, char); 8] = [
    ('"', '"'),
    ('\'', '\''),
    ('`', '`'),
    ('“', '”'),
    ('‘', '’'),
    ('«', '»'),
    ('「', '」'),
    ('『', '』'),
];
/// A quote that does not close within this many bytes is a stray mark.
const MAX_QUOTED_BYTES: usize = 4000;

/// What stands between a token and the one before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Gap {
    Space,
    /// A comma, colon, bracket or dash.
    Pause,
    Sentence,
}

#[derive(Debug, Clone)]
pub(crate) struct Token<'q> {
    /// Without quotes, or a sign such as `#` or `$`.
    pub(crate) text: &'q str,
    pub(crate) span: Range<usize>,
    /// None for a plain word.
    pub(crate) form: Option<Form>,
    /// A plain word in lower case, without `'s`; empty for a value.
    pub(crate) word: String,
    pub(crate) gap: Gap,
    /// The name before `=`.
    pub(crate) assigned_to: Option<&'q str>,
    /// The value in its standard spelling, where that differs: `1200`, `2026-03-14`.
    pub(crate) standard: Option<String>,
    /// Whether its sentence ends in a question mark.
    pub(crate) is_asked: bool,
    /// Whether it looks like a name, and is one of the catalog's own: `Actions`, `pull-request`.
    pub(crate) is_catalog_word: bool,
}

impl Token<'_> {
    pub(crate) fn value(&self) -> &str {
        self.standard.as_deref().unwrap_or(self.text)
    }
}

pub(super) fn tokens(query: &str) -> Vec<Token<'_>> {
    let mut lexer = Lexer {
        query,
        tokens: Vec::new(),
        gap: Gap::Sentence,
        assigned_to: None,
        sentence_start: 0,
    };
    let mut at = 0;
    while let Some(rest) = query.get(at..).filter(|rest| !rest.is_empty()) {
        at += lexer.step(at, rest);
    }
    dates::join(query, lexer.tokens)
}

struct Lexer<'q> {
    query: &'q str,
    tokens: Vec<Token<'q>>,
    gap: Gap,
    assigned_to: Option<&'q str>,
    sentence_start: usize,
}

impl<'q> Lexer<'q> {
    /// Reads what `rest` starts with, and gives its length.
    fn step(&mut self, at: usize, rest: &'q str) -> usize {
        let mut characters = rest.chars();
        let (first, second) = (
            characters.next().unwrap_or(' '),
            characters.next().unwrap_or(' '),
        );
        if let Some((inside, length)) = quoted(rest, first) {
            self.push(at + first.len_utf8(), inside, Some(Form::Quoted));
            return length;
        }
        let is_signed = matches!(first, '-' | '+') && second.is_ascii_digit();
        let is_path = matches!(first, '/' | '~' | '.')
            && (second == '/'
                || (second.is_alphanumeric() && first != '~' && self.follows_space(at)));
        if first.is_alphanumeric() || is_signed || is_path || first == '_' {
            return self.chunk(at, rest, first);
        }
        match first {
            '.' | '?' | '!' | ';' | '\n' | '。' | '？' | '！' => {
                self.gap = Gap::Sentence;
                self.tokens[self.sentence_start..]
                    .iter_mut()
                    .for_each(|token| token.is_asked = matches!(first, '?' | '？'));
                self.sentence_start = self.tokens.len();
            }
            ',' | ':' | '(' | ')' | '-' | '–' | '—' | '、' | '，' => {
                self.gap = self.gap.max(Gap::Pause)
            }
            _ => {}
        }
        first.len_utf8()
    }

    fn follows_space(&self, at: usize) -> bool {
        self.query
            .split_at(at)
            .0
            .chars()
            .next_back()
            .is_none_or(|before| before.is_whitespace() || before == '=')
    }

    fn chunk(&mut self, at: usize, rest: &'q str, first: char) -> usize {
        let is_url = rest.get(..12).unwrap_or(rest).contains("://");
        let mut characters = rest.char_indices().peekable();
        let mut before = first;
        let with_next = || {
            Some((
                characters.next()?,
                characters.peek().map_or(' ', |next| next.1),
            ))
        };
        let end = std::iter::from_fn(with_next).find(|&((_, this), next)| {
            let is_inside_number = before.is_ascii_digit() && next.is_ascii_digit();
            before = this;
            match this {
                _ if this.is_whitespace() || is_unspaced(this) != is_unspaced(first) => true,
                '"' | '“' | '”' | '<' | '>' | '`' => true,
                _ if is_url => false,
                ',' => !is_inside_number,
                '=' | '(' | ')' | '[' | ']' | '{' | '}' | ';' | '?' | '!' | '#' | '–' | '—'
                | '…' => true,
                '々' => false,
                '\u{3000}'..='\u{303f}' | '\u{ff01}'..='\u{ff0f}' | '\u{ff1a}'..='\u{ff1f}' => true,
                _ => false,
            }
        });
        let (whole, after) = rest.split_at(
            end.map_or(rest.len(), |((end, _), _)| end)
                .max(first.len_utf8()),
        );
        let text = whole.trim_end_matches(|last: char| {
            last.is_ascii_punctuation() && !matches!(last, '/' | '_' | '=' | '+' | '*')
                || last == '’'
        });
        let value = after
            .trim_start_matches(' ')
            .strip_prefix('=')
            .filter(|_| self.assigned_to.is_none());
        if let Some(value) =
            value.filter(|value| !value.trim_start().is_empty() && !text.is_empty())
        {
            self.assigned_to = Some(text);
            return rest.len() - value.len();
        }
        if !text.is_empty() {
            self.word_or_value(at, text);
        }
        text.len().max(first.len_utf8())
    }

    fn word_or_value(&mut self, at: usize, text: &'q str) {
        if let Some((base, ending)) = text.rsplit_once(['\'', '’']).filter(|(_, ending)| {
            ["s", "d", "m", "t", "ll", "re", "ve"].contains(&&*ending.to_lowercase())
        }) {
            let is_negative = ending.eq_ignore_ascii_case("t");
            let base = if is_negative && !base.eq_ignore_ascii_case("can") {
                base.strip_suffix(['n', 'N']).unwrap_or(base)
            } else {
                base
            };
            self.push(at, base, form(base));
            if is_negative {
                self.push(at + base.len(), text.split_at(base.len()).1, None);
                self.tokens
                    .last_mut()
                    .into_iter()
                    .for_each(|token| token.word = "not".to_owned());
            }
            return;
        }
        // `id:3` gives a value its name, and `3-bedroom` its unit.
        let named = text.split_once(':').filter(|(name, value)| {
            name.len() > 1
                && name.bytes().all(|letter| letter.is_ascii_alphabetic())
                && form(value) == Some(Form::Integer)
                && name.to_lowercase().ends_with("id")
        });
        let measured = text.split_once('-').filter(|(number, unit)| {
            number.len() <= 3
                && form(number) == Some(Form::Integer)
                && unit.len() > 2
                && unit
                    .bytes()
                    .all(|letter| letter.is_ascii_lowercase() || letter == b'-')
        });
        if let Some((first, second)) = named.or(measured) {
            self.push(at, first, form(first));
            return self.push(
                at + first.len() + 1,
                second,
                form(second).filter(|_| named.is_some()),
            );
        }
        let is_handle =
            self.query.split_at(at).0.ends_with(['@', '#']) || self.assigned_to.is_some();
        let found = if text.starts_with(is_unspaced) {
            None
        } else {
            form(text)
        };
        self.push(at, text, found.or(is_handle.then_some(Form::Slug)));
    }

    fn push(&mut self, at: usize, text: &'q str, mut form: Option<Form>) {
        let word = if form.is_none() {
            text.to_lowercase()
        } else {
            String::new()
        };
        let mut standard = (matches!(form, Some(Form::Integer | Form::Decimal))
            && text.contains(','))
        .then(|| text.replace(',', ""));
        if form == Some(Form::Date) {
            standard = dates::year_first(text);
        }
        // `one` is as often a pronoun.
        if let Some(number) = english::number(&word).filter(|&number| number != 1) {
            (form, standard) = (Some(Form::Integer), Some(number.to_string()));
        }
        let gap = std::mem::replace(&mut self.gap, Gap::Space);
        self.tokens.push(Token {
            text,
            span: at..at + text.len(),
            form,
            word,
            gap,
            assigned_to: self.assigned_to.take(),
            standard,
            is_asked: false,
            is_catalog_word: false,
        });
    }
}

/// The text between the quotes that `rest` starts with, and the length with them.
fn quoted(rest: &str, first: char) -> Option<(&str, usize)> {
    let (_, closer) = QUOTES.iter().find(|(opener, _)| *opener == first)?;
    let inside = rest.get(first.len_utf8()..)?;
    let is_apostrophe = |end: usize| {
        matches!(closer, '\'' | '’')
            && inside
                .split_at(end + closer.len_utf8())
                .1
                .starts_with(|next: char| next.is_ascii_alphanumeric())
    };
    let reach = inside
        .split_at(inside.floor_char_boundary(MAX_QUOTED_BYTES))
        .0;
    let (end, _) = reach
        .match_indices(*closer)
        .find(|&(end, _)| !is_apostrophe(end))?;
    let is_stray = first == '\'' && inside.starts_with(' ');
    (end > 0 && !is_stray).then(|| {
        (
            inside.split_at(end).0,
            first.len_utf8() + end + closer.len_utf8(),
        )
    })
}
