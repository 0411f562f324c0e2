//! The parameters of one request, and the bytes that its result may take.

use std::collections::BTreeMap;

use schemarouter::{
    Error, ErrorCode, Json, JsonKind, Result,
    core::{excerpt, json::Window},
    evidence::{MAX_REPLY_BYTES, Slice},
};
use serde::{Serialize, de::DeserializeOwned};

/// A smaller budget would hold neither a page nor the fault that says so.
const LEAST_REPLY_BYTES: usize = 256;

#[derive(Clone)]
pub(crate) struct Request {
    params: BTreeMap<String, Json>,
    /// The most bytes of the whole reply, with its line end.
    pub(crate) max_bytes: usize,
    /// How many of those are not the result's.
    envelope_bytes: usize,
}

impl Request {
    /// A parameter that is `null` counts as absent.
    pub(crate) fn new(params: &Json, envelope_bytes: usize) -> Result<Self> {
        if !matches!(params.kind(), JsonKind::Object | JsonKind::Null) {
            return Err(usage("`params` is an object"));
        }
        let members = params.members().into_iter().flatten();
        let mut request = Self {
            params: members
                .filter(|(_, value)| value.kind() != JsonKind::Null)
                .collect(),
            max_bytes: MAX_REPLY_BYTES,
            envelope_bytes,
        };
        request.max_bytes = request
            .get::<Option<_>>("max_bytes")?
            .unwrap_or(MAX_REPLY_BYTES);
        match (LEAST_REPLY_BYTES..=MAX_REPLY_BYTES).contains(&request.max_bytes) {
            true => Ok(request),
            false => Err(usage(format!(
                "`max_bytes` is from {LEAST_REPLY_BYTES} to {MAX_REPLY_BYTES}"
            ))),
        }
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.params.keys().map(String::as_str)
    }

    /// One parameter. It may be absent only where `T` can be read from `null`.
    pub(crate) fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let given = self.params.get(name);
        given.cloned().unwrap_or_default().read().map_err(|error| {
            let cause = schemarouter::core::json::without_place(&error.message);
            match given {
                Some(_) => usage(format!("in `{name}`: {}", excerpt(cause, 300))),
                None => usage(format!("`{name}` is missing")),
            }
        })
    }

    pub(crate) fn get_or_default<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.get::<Option<T>>(name).map(Option::unwrap_or_default)
    }

    pub(crate) fn budget(&self) -> usize {
        self.max_bytes.saturating_sub(self.envelope_bytes)
    }

    pub(crate) fn slice(&self) -> Result<Slice> {
        let limit = self.get("limit")?;
        if limit == Some(0) {
            return Err(usage("`limit` is at least 1"));
        }
        Ok(Slice {
            offset: self.get_or_default("offset")?,
            limit,
            budget: self.budget(),
        })
    }

    pub(crate) fn window(&self) -> Result<Window> {
        let Slice {
            offset,
            limit,
            budget,
        } = self.slice()?;
        let pointer = self.get_or_default("pointer")?;
        Ok(Window {
            pointer,
            offset,
            limit,
            budget,
        })
    }

    /// The part of `whole` that the paging parameters ask for.
    pub(crate) fn paged(&self, whole: &impl Serialize) -> Result<Json> {
        Json::of(&self.window()?.observe(&Json::of(whole)?)?)
    }
}

pub(crate) fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Usage, message)
}
