//! The adapter: discover, describe, bind.

use std::sync::Arc;

use schemarouter_core::{
    Binding, BoxFuture, CompatibilityNote, Error, ErrorCode, Host, Imported, Invoker, Json,
    Provenance, Result, Severity, SourceAdapter, SourceSettings, ToolKey, ToolSpec, Trust,
};
use schemarouter_http::{Client, Credential, Placement, Url, parse_base_url, public_url};
use serde::{Deserialize, Serialize};

use crate::{
    describe::endpoints,
    discover::{Server, text},
    invoker::OptimadeInvoker,
};

/// An OPTIMADE database. Its calls go to the URL that the user gave.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OptimadeSource {
    /// Its base URL, with or without a version.
    pub url: String,
    /// The tool's key; the provider's prefix where unset.
    pub name: Option<ToolKey>,
    /// Headers that go with every request, and the variables that hold their values.
    pub headers: Vec<(String, String)>,
}

impl OptimadeSource {
    /// The database at `url`.
    pub fn new(url: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            ..Self::default()
        }
    }
}

impl SourceSettings for OptimadeSource {
    const ADAPTER: &'static str = "optimade";
}

/// The stored form of a binding.
#[derive(Serialize, Deserialize)]
struct Destination {
    base_url: Url,
    credentials: Vec<Credential>,
}

/// Reads [`OptimadeSource`]s.
#[derive(Debug, Clone, Copy, Default)]
pub struct OptimadeAdapter;

impl SourceAdapter for OptimadeAdapter {
    fn kind(&self) -> &str {
        OptimadeSource::ADAPTER
    }

    fn read<'a>(&'a self, settings: &'a Json, host: &'a Host) -> BoxFuture<'a, Result<Imported>> {
        Box::pin(async move {
            let source: OptimadeSource = settings.read()?;
            let url = parse_base_url(&source.url)?;
            let credentials = source
                .headers
                .iter()
                .map(|(name, variable)| Credential::new(variable, Placement::Header(name.clone())));
            let client = Client::new(
                url.clone(),
                credentials.collect::<Result<_>>()?,
                host.clone(),
            )?;
            let server = Server::discover(&client).await?;
            if server.attribute("is_index").text() == "true" {
                return Err(index_error(&url, &server.children().await?));
            }
            let spec = describe(&server, source.name, &url, host).await?;
            let destination = Destination {
                base_url: server.base.clone(),
                credentials: client.credentials().to_vec(),
            };
            let binding = Binding {
                target: public_url(&server.base),
                settings: Json::of(&destination)?,
            };
            Ok(Imported {
                spec,
                trust: Trust::Trusted,
                binding: Some(binding),
                refresh: Some(settings.clone()),
            })
        })
    }

    fn connect(&self, binding: &Binding, host: &Host) -> Result<Arc<dyn Invoker>> {
        let Destination {
            base_url,
            credentials,
        } = binding.settings.read()?;
        Ok(Arc::new(OptimadeInvoker(Client::new(
            base_url,
            credentials,
            host.clone(),
        )?)))
    }
}

async fn describe(
    server: &Server<'_>,
    name: Option<ToolKey>,
    url: &Url,
    host: &Host,
) -> Result<ToolSpec> {
    let provider = server
        .info
        .get("meta")
        .and_then(|meta| meta.get("provider"))
        .unwrap_or_default();
    let prefix = text(&provider, "prefix");
    let mut spec = ToolSpec::new(
        name.unwrap_or_else(|| ToolKey::from_title(prefix.as_deref().unwrap_or("optimade"))),
    );
    spec.description = ["name", "description"]
        .iter()
        .filter_map(|key| text(&provider, key))
        .collect::<Vec<_>>()
        .join("\n");
    let license = server.attribute("license");
    let identifiers = server
        .attribute("available_licenses")
        .items()
        .unwrap_or_default();
    let identifiers = Some(
        identifiers
            .iter()
            .map(Json::plain)
            .collect::<Vec<_>>()
            .join(" OR "),
    )
    .filter(|joined| !joined.is_empty());
    spec.provenance = Provenance {
        provider: text(&provider, "name"),
        license: identifiers
            .or(license.as_str().map(Into::into))
            .or(text(&license, "href")),
        source_url: Some(public_url(url)),
        protocol_version: server.attribute("api_version").as_str().map(Into::into),
        ..Provenance::default()
    };
    for entry_type in server.entry_types()? {
        (host.progress)(&format!("reading the properties of {entry_type}"));
        let info = server
            .entry_info(&entry_type)
            .await
            .unwrap_or_else(|error| {
                spec.compatibility.push(CompatibilityNote {
                    endpoint: Some(format!("search_{entry_type}")),
                    location: format!("/info/{entry_type}"),
                    severity: Severity::Degraded,
                    message: format!(
                        "its properties are not known, so no filter is planned for it: {error}"
                    ),
                });
                Json::null()
            });
        spec.endpoints.extend(endpoints(&entry_type, &info)?);
    }
    Ok(spec)
}

fn index_error(url: &Url, children: &[(String, String)]) -> Error {
    let listed: Vec<String> = children
        .iter()
        .map(|(id, url)| format!("{id} at {url}"))
        .collect();
    let hint = if listed.is_empty() {
        "it lists none".to_owned()
    } else {
        format!("add one of them: {}", listed.join(", "))
    };
    Error::new(
        ErrorCode::InvalidSource,
        format!(
            "`{}` is an OPTIMADE index of databases, not a database",
            public_url(url)
        ),
    )
    .with_hint(hint)
}
