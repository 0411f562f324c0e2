//! The kind of value that a parameter expects, read from its type, format, name and description.

use schemarouter_core::{Shape, Types, first_sentence};
use serde::{Deserialize, Serialize};

use crate::{
    request::{Form, identifier_prefix},
    words::each_word,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Expects {
    Choice,
    Flag,
    Email,
    Url,
    Date,
    Phone,
    Address,
    File,
    Identifier,
    /// How many results.
    Limit,
    Number,
    /// Words to search for.
    Query,
    /// A name or title.
    Name,
    /// A message or description.
    Prose,
    Text,
    /// An object.
    Structure,
}

impl Expects {
    /// `shape` is of one value: a list's is that of its items.
    pub(crate) fn of(name: &str, description: &str, shape: &Shape<'_>) -> Self {
        let mut words: Vec<String> = Vec::new();
        each_word(name, |word| words.push(word.to_owned()));
        let (last, types) = (
            words.last().map_or("", |last| last.trim_end_matches('s')),
            shape.types(),
        );
        let is_named = |options: &[&str]| words.iter().any(|word| options.contains(&word.as_str()));
        let about = schemarouter_core::excerpt(first_sentence(description), 120).to_lowercase();
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| about.contains(phrase));
        let is_numeric = types.has(Types::NUMERIC) && !types.has(Types::STRING);
        let is_count = is_named(&["limit", "top", "tail", "first", "take"])
            || matches!(
                words.concat().as_str(),
                "count"
                    | "perpage"
                    | "pagesize"
                    | "maxresults"
                    | "maxitems"
                    | "numresults"
                    | "rows"
            );
        match shape.format().unwrap_or_default() {
            _ if types.without(Types::NULL) == Types::BOOLEAN => Self::Flag,
            _ if shape.choices().next().is_some() => Self::Choice,
            _ if types.has(Types::OBJECT) && !types.has(Types::STRING | Types::NUMERIC) => {
                Self::Structure
            }
            "email" => Self::Email,
            "uri" | "url" => Self::Url,
            "date" | "date-time" | "time" => Self::Date,
            "phone-number" => Self::Phone,
            "ipv4" | "ipv6" => Self::Address,
            "uuid" => Self::Identifier,
            _ if matches!(
                last,
                "id" | "sid" | "gid" | "uuid" | "guid" | "key" | "sha" | "identifier"
            ) || is_named(&["id"]) =>
            {
                Self::Identifier
            }
            _ if is_count && (is_numeric || words.len() == 1) => Self::Limit,
            _ if is_numeric => Self::Number,
            _ if is_named(&["email", "emails"]) || mentions(&["email address"]) => Self::Email,
            _ if matches!(last, "url" | "uri" | "link" | "website")
                || about.starts_with("url ")
                || about.starts_with("the url") =>
            {
                Self::Url
            }
            _ if is_named(&["date", "time", "since", "until", "timestamp", "datetime"])
                || mentions(&["yyyy", "8601", "3339"]) =>
            {
                Self::Date
            }
            _ if is_named(&["phone"]) || mentions(&["phone number"]) => Self::Phone,
            _ if is_named(&["ip", "cidr"]) => Self::Address,
            _ if matches!(
                last,
                "path" | "file" | "filename" | "filepath" | "directory"
            ) =>
            {
                Self::File
            }
            _ if matches!(last, "q" | "query" | "keyword" | "term" | "search")
                || is_named(&["search"]) =>
            {
                Self::Query
            }
            _ if matches!(
                last,
                "name" | "title" | "subject" | "summary" | "label" | "username" | "slug"
            ) =>
            {
                Self::Name
            }
            _ if matches!(
                last,
                "text" | "body" | "message" | "description" | "content" | "comment" | "note"
            ) =>
            {
                Self::Prose
            }
            _ if about.starts_with("id ") || mentions(&[" id ", "identifier"]) => Self::Identifier,
            _ => Self::Text,
        }
    }

    /// The one kind that a value of this form plainly is.
    pub(crate) fn plainly(form: Form) -> Option<Self> {
        Some(match form {
            Form::Email => Self::Email,
            Form::Url => Self::Url,
            Form::Date | Form::Time => Self::Date,
            Form::Phone => Self::Phone,
            Form::Address => Self::Address,
            Form::File => Self::File,
            Form::Uuid | Form::Code => Self::Identifier,
            Form::Decimal => Self::Number,
            _ => return None,
        })
    }

    /// Whether only a value of its own form will do.
    pub(crate) fn is_strict(self) -> bool {
        matches!(
            self,
            Self::Email | Self::Url | Self::Date | Self::Phone | Self::Address
        )
    }

    pub(crate) fn bit(self) -> u16 {
        1 << self as u16
    }
}

/// The letters with which a parameter's identifiers start, by its pattern (`^(SM|MM)…`) or examples.
pub(crate) fn identifier_prefixes(shape: &Shape<'_>) -> Vec<String> {
    let literal = |text: &str| {
        text.chars()
            .take_while(char::is_ascii_alphabetic)
            .collect::<String>()
    };
    let mut prefixes: Vec<String> = match shape
        .pattern()
        .and_then(|pattern| pattern.strip_prefix('^'))
    {
        Some(pattern) if pattern.starts_with('(') => pattern
            .split(['(', ')'])
            .nth(1)
            .unwrap_or_default()
            .split('|')
            .map(literal)
            .collect(),
        Some(pattern) => vec![literal(pattern)],
        None => {
            let examples = shape.examples().filter_map(|example| example.as_str());
            let coded = examples.filter(|example| {
                example.contains(|digit: char| digit.is_ascii_digit()) && !example.contains(' ')
            });
            coded
                .map(|example| identifier_prefix(&example).to_owned())
                .collect()
        }
    };
    prefixes.retain(|prefix| !prefix.is_empty());
    prefixes
}

/// Whether an identifier's prefix abbreviates the words of `label`: `cus` for `customer`, `pi` for `payment intent`.
pub(crate) fn abbreviates(prefix: &str, label: &str) -> bool {
    let starts = |word: &str| {
        word.get(..prefix.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    let initials = || label.split(' ').filter_map(|word| word.bytes().next());
    !prefix.is_empty()
        && (label.split(' ').any(starts)
            || initials().eq(prefix.bytes().map(|letter| letter.to_ascii_lowercase())))
}

/// What an identifying parameter identifies, in lower-case words: `issue` for `issue_number`, and for a
/// bare `id` the segment before it in the path.
pub(crate) fn identified_thing(name: &str, path: &str) -> String {
    let is_generic = |word: &str| {
        matches!(
            word,
            "id" | "ids" | "sid" | "gid" | "uuid" | "key" | "number" | "name" | "slug" | "or"
        )
    };
    let mut words: Vec<String> = Vec::new();
    let read = |text: &str, words: &mut Vec<String>| {
        each_word(text, |word| {
            words.extend((!is_generic(word)).then(|| word.to_owned()))
        })
    };
    read(name, &mut words);
    if words.is_empty() {
        read(segment_before(name, path), &mut words);
    }
    words.join(" ")
}

/// The last literal segment of `path` before the variable `name`.
pub(crate) fn segment_before<'p>(name: &str, path: &'p str) -> &'p str {
    let before = path
        .split_once(&format!("{{{name}}}"))
        .map_or("", |(before, _)| before);
    before
        .rsplit('/')
        .find(|segment| !segment.is_empty() && !segment.contains('{'))
        .unwrap_or_default()
}
