//! Where spans go.

use std::collections::BTreeMap;

use schemarouter_core::{Error, Result};
use schemarouter_http::{Credential, Placement, Url, parse_base_url};
use serde::Deserialize;

const TRACES_PATH: &str = "/v1/traces";

/// An OTLP/HTTP endpoint. In a file this is the `[telemetry]` table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Table")]
pub struct Collector {
    url: Url,
    pub(crate) service_name: String,
    pub(crate) credentials: Vec<Credential>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    otlp_endpoint: String,
    service_name: Option<String>,
    #[serde(default)]
    header_env: BTreeMap<String, String>,
}

impl Collector {
    /// The collector at a base URL, or at a URL that ends in `/v1/traces`.
    pub fn new(endpoint: &str) -> Result<Self> {
        let mut url = parse_base_url(endpoint)?;
        let base = url
            .path()
            .trim_end_matches('/')
            .trim_end_matches(TRACES_PATH);
        url.set_path(&format!("{base}{TRACES_PATH}"));
        Ok(Self {
            url,
            service_name: "schemarouter".to_owned(),
            credentials: Vec::new(),
        })
    }

    /// Sets the `service.name` of the spans.
    #[must_use]
    pub fn service_name(mut self, name: impl Into<String>) -> Self {
        self.service_name = name.into();
        self
    }

    /// Sends a header whose value is the credential called `variable`.
    pub fn header_env(mut self, header: &str, variable: &str) -> Result<Self> {
        self.credentials.push(Credential::new(
            variable,
            Placement::Header(header.to_owned()),
        )?);
        Ok(self)
    }

    /// The URL that spans are posted to.
    pub fn url(&self) -> &Url {
        &self.url
    }
}

impl TryFrom<Table> for Collector {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        let mut collector = Self::new(&table.otlp_endpoint)?;
        collector.service_name = table.service_name.unwrap_or(collector.service_name);
        table
            .header_env
            .iter()
            .try_fold(collector, |collector, (header, variable)| {
                collector.header_env(header, variable)
            })
    }
}
