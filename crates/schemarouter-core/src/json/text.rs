//! The payload type.

use std::{borrow::Cow, fmt, sync::Arc};

use indexmap::IndexMap;
use jiter::{Jiter, JiterError};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{borrow_from, layout, malformed, push_string, too_deep};
use crate::{Error, ErrorCode, Result};

/// One JSON value as valid text without white space. Cheap to clone; equal when the text is.
///
/// ```
/// let id = schemarouter_core::Json::parse("[ 1.10, 123456789012345678901234567890 ]")?;
/// assert_eq!(id.text(), "[1.10,123456789012345678901234567890]");
/// # Ok::<(), schemarouter_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Json(Arc<str>);

/// The type of a JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "JSON's own names")]
pub enum JsonKind {
    Null,
    Boolean,
    Number,
    String,
    Array,
    Object,
}

impl Json {
    /// Checks `text` and drops its white space.
    pub fn parse(text: &str) -> Result<Self> {
        let mut reader = Jiter::new(text.as_bytes());
        let checked = reader.next_skip().and_then(|()| reader.finish());
        checked.map_err(|error| malformed(&error, &reader))?;
        Self::from_checked(text)
    }

    /// Drops the white space of text that another JSON parser has accepted, and checks only its depth.
    pub fn from_checked(text: &str) -> Result<Self> {
        layout::compact(text)
            .map(Self::from_compact)
            .ok_or_else(too_deep)
    }

    /// Serializes a value.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self> {
        serde_json::to_string(value)
            .map_err(unfit)
            .and_then(|text| Self::parse(&text))
    }

    pub(crate) fn from_compact(text: impl Into<Arc<str>>) -> Self {
        Self(text.into())
    }

    /// `null`.
    pub fn null() -> Self {
        Self::from_compact("null")
    }

    /// An array of `items`.
    pub fn array(items: impl IntoIterator<Item = Json>) -> Self {
        let mut text = String::from("[");
        for item in items {
            text.push_str(if text.len() > 1 { "," } else { "" });
            text.push_str(item.text());
        }
        Self::from_compact(text + "]")
    }

    /// An object of `members`, in their order.
    pub fn object<K: AsRef<str>>(members: impl IntoIterator<Item = (K, Json)>) -> Self {
        let mut text = String::from("{");
        for (key, value) in members {
            text.push_str(if text.len() > 1 { "," } else { "" });
            push_string(&mut text, key.as_ref());
            text.push(':');
            text.push_str(value.text());
        }
        Self::from_compact(text + "}")
    }

    /// The JSON text.
    pub fn text(&self) -> &str {
        &self.0
    }

    /// The JSON text, indented for people.
    pub fn pretty(&self) -> String {
        layout::indent(&self.0)
    }

    /// Deserializes the value.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.0).map_err(unfit)
    }

    /// The value's type.
    pub fn kind(&self) -> JsonKind {
        match self.0.as_bytes().first() {
            Some(b'"') => JsonKind::String,
            Some(b'[') => JsonKind::Array,
            Some(b'{') => JsonKind::Object,
            Some(b't' | b'f') => JsonKind::Boolean,
            Some(b'n') => JsonKind::Null,
            _ => JsonKind::Number,
        }
    }

    /// The content of a string.
    pub fn as_str(&self) -> Option<Cow<'_, str>> {
        Jiter::new(self.0.as_bytes())
            .next_str()
            .ok()
            .map(|text| borrow_from(&self.0, text))
    }

    /// The content of a string, or the JSON text of anything else.
    pub fn plain(&self) -> Cow<'_, str> {
        self.as_str().unwrap_or(Cow::Borrowed(&self.0))
    }

    /// The items of an array.
    pub fn items(&self) -> Option<Vec<Json>> {
        Some(
            self.item_texts()?
                .into_iter()
                .map(Self::from_compact)
                .collect(),
        )
    }

    pub(super) fn item_texts(&self) -> Option<Vec<&str>> {
        let mut reader = Jiter::new(self.0.as_bytes());
        let mut items = Vec::new();
        let mut next = reader.next_array().ok()?;
        while next.is_some() {
            items.push(self.take_value(&mut reader).ok()?);
            next = reader.array_step().ok()?;
        }
        Some(items)
    }

    /// One item of an array.
    pub fn item(&self, index: usize) -> Option<Json> {
        let mut reader = Jiter::new(self.0.as_bytes());
        reader.next_array().ok()??;
        for _ in 0..index {
            reader.next_skip().ok()?;
            reader.array_step().ok()??;
        }
        self.take_value(&mut reader).ok().map(Self::from_compact)
    }

    /// The members of an object, in order. A repeated key has its last value.
    pub fn members(&self) -> Option<IndexMap<String, Json>> {
        let mut reader = Jiter::new(self.0.as_bytes());
        let mut members = IndexMap::new();
        let mut next = reader.next_object().ok()?.map(str::to_owned);
        while let Some(key) = next {
            members.insert(key, Self::from_compact(self.take_value(&mut reader).ok()?));
            next = reader.next_key().ok()?.map(str::to_owned);
        }
        Some(members)
    }

    /// One member of an object.
    pub fn get(&self, key: &str) -> Option<Json> {
        self.members()?.swap_remove(key)
    }

    fn take_value(&self, reader: &mut Jiter<'_>) -> Result<&str, JiterError> {
        let start = reader.current_index();
        reader.next_skip()?;
        Ok(self.0.get(start..reader.current_index()).unwrap_or("null"))
    }
}

fn unfit(error: serde_json::Error) -> Error {
    Error::new(ErrorCode::InvalidJson, error.to_string())
}

impl Default for Json {
    fn default() -> Self {
        Self::null()
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        let mut quoted = String::with_capacity(text.len() + 2);
        push_string(&mut quoted, text);
        Self::from_compact(quoted)
    }
}

impl From<String> for Json {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

macro_rules! from_displayed {
    ($($source:ty),*) => {$(
        impl From<$source> for Json {
            fn from(value: $source) -> Self {
                Self::from_compact(value.to_string())
            }
        }
    )*};
}
from_displayed!(
    bool,
    i32,
    i64,
    i128,
    u32,
    u64,
    u128,
    usize,
    serde_json::Value
);

impl From<f64> for Json {
    fn from(value: f64) -> Self {
        serde_json::Value::from(value).into()
    }
}

impl fmt::Display for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl fmt::Debug for Json {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl Serialize for Json {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let raw: &RawValue = serde_json::from_str(&self.0).map_err(serde::ser::Error::custom)?;
        raw.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = Box::<RawValue>::deserialize(deserializer)?;
        Self::from_checked(raw.get()).map_err(serde::de::Error::custom)
    }
}
