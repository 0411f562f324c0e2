//! How an endpoint's calls are written. The importer stores it with the endpoint, and the invoker
//! reads it. Whatever is usual is left out.

use std::collections::BTreeMap;

use schemarouter_core::Location;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Wire {
    /// By argument.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) parameters: BTreeMap<String, Encoding>,
    /// The body's media type, where it is not JSON's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) media_type: Option<String>,
    /// By member of a form or multipart body.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) members: BTreeMap<String, Encoding>,
    /// The `Accept` header, where it is not JSON's own type.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) accept: Option<String>,
    /// Sets of security schemes with their scopes, of which one is needed; unset where unstated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) security: Option<Vec<BTreeMap<String, Vec<String>>>>,
    /// The base path of the description's server, and the one that this operation has instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) base_path: Option<(String, String)>,
}

pub(crate) const JSON: &str = "application/json";
pub(crate) const FORM: &str = "application/x-www-form-urlencoded";
pub(crate) const MULTIPART: &str = "multipart/form-data";

/// How one value is written.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Encoding {
    /// Its name on the wire, where the argument had to be called otherwise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) style: Option<Style>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) explode: Option<bool>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) allow_reserved: bool,
    /// The media type in which it is written, in place of a style.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) media_type: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    Cookie,
    SpaceDelimited,
    PipeDelimited,
    /// Swagger's `tsv`.
    TabDelimited,
    DeepObject,
    /// OpenAPI 3.2's `in: querystring`: the value is the whole query.
    QueryString,
}

impl Style {
    pub(crate) fn usual(location: Location) -> Self {
        match location {
            Location::Path | Location::Header => Self::Simple,
            Location::Query | Location::Cookie | Location::Body => Self::Form,
        }
    }

    pub(crate) fn usually_explodes(self) -> bool {
        matches!(self, Self::Form | Self::Cookie)
    }
}

/// A path key in its parts: the path, and a query that some descriptions put there. A fragment only
/// tells keys apart, and is never sent.
pub(crate) fn split_path_key(key: &str) -> (&str, &str) {
    let sent = key.split('#').next().unwrap_or_default();
    sent.split_once('?').unwrap_or((sent, ""))
}

/// The names between braces.
pub(crate) fn variables(template: &str) -> impl Iterator<Item = &str> {
    template
        .split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
}
