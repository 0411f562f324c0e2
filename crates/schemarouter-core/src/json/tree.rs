//! A parsed document with sorted keys and numbers kept as text.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, Peek};

use super::{Json, MAX_DEPTH, borrow_from, malformed, push_string, too_deep};
use crate::Result;

/// A JSON value that borrows from its text.
#[derive(Debug, Clone, PartialEq, Default)]
#[expect(missing_docs, reason = "JSON's own names")]
pub enum Tree<'a> {
    #[default]
    Null,
    Boolean(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    Array(Vec<Tree<'a>>),
    Object(Members<'a>),
}

/// An object's members, sorted by key.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Members<'a>(Vec<(Cow<'a, str>, Tree<'a>)>);

static NULL: Tree<'static> = Tree::Null;

impl<'a> Tree<'a> {
    /// Parses `text`. A repeated key has its last value.
    pub fn parse(text: &'a str) -> Result<Self> {
        let mut parser = Parser {
            text,
            reader: Jiter::new(text.as_bytes()),
            members: Vec::new(),
        };
        let tree = parser
            .value(0)
            .and_then(|tree| parser.reader.finish().map(|()| tree));
        tree.map_err(|error| match error.error_type {
            JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => too_deep(),
            _ => malformed(&error, &parser.reader),
        })
    }

    /// An object of the given members.
    pub fn object<K: Into<Cow<'a, str>>>(members: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Object(
            members
                .into_iter()
                .map(|(key, value)| (key.into(), value))
                .collect(),
        )
    }

    /// A member of an object.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(members) => members.get(key),
            _ => None,
        }
    }

    /// A member of an object, or null.
    pub fn at(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&NULL)
    }

    /// The members of an object; none for anything else.
    pub fn members(&self) -> impl Iterator<Item = (&str, &Self)> {
        let members = match self {
            Self::Object(members) => members.0.as_slice(),
            _ => &[],
        };
        members.iter().map(|(key, value)| (key.as_ref(), value))
    }

    /// The items of an array; none for anything else.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    /// The content of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// The content of a string or the digits of a number; empty for anything else.
    pub fn text(&self) -> &str {
        match self {
            Self::String(text) => text,
            Self::Number(digits) => digits,
            _ => "",
        }
    }

    /// The nearest float to a number.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// Whether this is `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Boolean(true))
    }

    /// Whether this is an object.
    pub fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    /// The canonical text: sorted keys, the shortest escapes, no trailing zeros in a fraction.
    pub fn canonical(&self) -> Json {
        let mut out = String::new();
        self.write(&mut out);
        Json::from_compact(out)
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Boolean(value) => out.push_str(if *value { "true" } else { "false" }),
            Self::Number(digits) if digits.contains('.') && !digits.contains(['e', 'E']) => {
                out.push_str(digits.trim_end_matches('0').trim_end_matches('.'));
            }
            Self::Number(digits) => out.push_str(digits),
            Self::String(text) => push_string(out, text),
            Self::Array(items) => {
                out.push('[');
                for (place, item) in items.iter().enumerate() {
                    out.push_str(if place > 0 { "," } else { "" });
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (place, (key, value)) in members.0.iter().enumerate() {
                    out.push_str(if place > 0 { "," } else { "" });
                    push_string(out, key);
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}

impl<'a> From<&'a str> for Tree<'a> {
    fn from(text: &'a str) -> Self {
        Self::String(text.into())
    }
}

impl<'a> Members<'a> {
    fn place(&self, key: &str) -> Result<usize, usize> {
        self.0
            .binary_search_by(|(known, _)| known.as_ref().cmp(key))
    }

    /// The value of `key`.
    pub fn get(&self, key: &str) -> Option<&Tree<'a>> {
        // Most keys differ in length, so in a small object no bytes need comparing.
        let place = match self.0.len() {
            ..=16 => self.0.iter().position(|(known, _)| known == key),
            _ => self.place(key).ok(),
        };
        place.map(|place| &self.0[place].1)
    }

    /// Sets the value of `key`.
    pub fn insert(&mut self, key: impl Into<Cow<'a, str>>, value: Tree<'a>) {
        let key = key.into();
        match self.place(&key) {
            Ok(place) => self.0[place].1 = value,
            Err(place) => self.0.insert(place, (key, value)),
        }
    }

    /// Takes out the value of `key`.
    pub fn remove(&mut self, key: &str) -> Option<Tree<'a>> {
        self.place(key).ok().map(|place| self.0.remove(place).1)
    }
}

impl<'a> FromIterator<(Cow<'a, str>, Tree<'a>)> for Members<'a> {
    fn from_iter<I: IntoIterator<Item = (Cow<'a, str>, Tree<'a>)>>(members: I) -> Self {
        let mut members: Vec<_> = members.into_iter().collect();
        members.sort_by(|left, right| left.0.cmp(&right.0));
        members.dedup_by(|later, kept| {
            let repeated = later.0 == kept.0;
            if repeated {
                std::mem::swap(later, kept);
            }
            repeated
        });
        Self(members)
    }
}

struct Parser<'a> {
    text: &'a str,
    reader: Jiter<'a>,
    /// The members of every open object, so that each gets one allocation of its exact size.
    members: Vec<(Cow<'a, str>, Tree<'a>)>,
}

impl<'a> Parser<'a> {
    fn value(&mut self, depth: usize) -> Result<Tree<'a>, JiterError> {
        let text = self.text;
        let peek = self.reader.peek()?;
        let start = self.reader.current_index();
        Ok(match peek {
            Peek::Null => self.reader.known_null().map(|()| Tree::Null)?,
            Peek::True | Peek::False => Tree::Boolean(self.reader.known_bool(peek)?),
            Peek::String => Tree::String(borrow_from(text, self.reader.known_str()?)),
            Peek::Array | Peek::Object if depth == MAX_DEPTH => {
                let error_type = JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded);
                return Err(JiterError {
                    error_type,
                    index: start,
                });
            }
            Peek::Array => {
                let mut items = Vec::new();
                let mut next = self.reader.known_array()?;
                while next.is_some() {
                    items.push(self.value(depth + 1)?);
                    next = self.reader.array_step()?;
                }
                Tree::Array(items)
            }
            Peek::Object => {
                let first = self.members.len();
                let mut next = self
                    .reader
                    .known_object()?
                    .map(|key| borrow_from(text, key));
                while let Some(key) = next {
                    let value = self.value(depth + 1)?;
                    self.members.push((key, value));
                    next = self.reader.next_key()?.map(|key| borrow_from(text, key));
                }
                Tree::Object(self.members.drain(first..).collect())
            }
            _ => {
                self.reader.known_skip(peek)?;
                Tree::Number(text.get(start..self.reader.current_index()).unwrap_or("0"))
            }
        })
    }
}
