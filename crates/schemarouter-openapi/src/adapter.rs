//! The adapter: load, import, bind.

use std::sync::Arc;

use schemarouter_core::{
    Binding, BoxFuture, Error, ErrorCode, Host, Imported, Invoker, Json, Result, SourceAdapter,
    SourceSettings, ToolKey, Trust, schema::Locator,
};
use schemarouter_http::{Url, has_secret_query, parse_url, public_url};

use crate::{
    OpenApiSource,
    bind::Binder,
    import::Importer,
    load::{Loaded, Text, load, subject},
    model::{Description, Flaw},
    send::HttpInvoker,
};

/// Reads [`OpenApiSource`]s.
#[derive(Debug, Clone, Copy, Default)]
pub struct OpenApiAdapter;

impl SourceAdapter for OpenApiAdapter {
    fn kind(&self) -> &str {
        OpenApiSource::ADAPTER
    }

    fn read<'a>(&'a self, settings: &'a Json, host: &'a Host) -> BoxFuture<'a, Result<Imported>> {
        Box::pin(async move {
            let source: OpenApiSource = settings.read()?;
            let loaded = load(&source, host).await?;
            let host = host.clone();
            let imported =
                tokio::task::spawn_blocking(move || import(&loaded, &source, &host)).await;
            imported.map_err(|cause| {
                Error::new(
                    ErrorCode::InvalidSource,
                    format!("the import stopped: {cause}"),
                )
            })?
        })
    }

    fn connect(&self, binding: &Binding, host: &Host) -> Result<Arc<dyn Invoker>> {
        Ok(Arc::new(HttpInvoker::new(binding.settings.read()?, host)?))
    }
}

fn import(loaded: &Loaded, source: &OpenApiSource, host: &Host) -> Result<Imported> {
    let about = |error: Error| error.about(subject(source));
    let first = loaded.first.parse().map_err(about)?;
    let others = loaded
        .others
        .iter()
        .map(Text::parse)
        .collect::<Result<Vec<_>>>()?;
    let locator = Locator::new(&first, &others);
    let description = Description::new(&locator).map_err(about)?;

    let mut stated = description.servers(&first.url);
    if stated.is_empty() {
        stated.push("/".to_owned());
    }
    let servers: Vec<Url> = stated
        .iter()
        .filter_map(|server| first.url.join(server).ok())
        .collect();
    let binder = Binder {
        source,
        own_url: &first.url,
        schemes: description.schemes(),
    };
    let (binding, reserved) = (binder.binding(&servers)?, binder.reserved());
    let mut spec = Importer::new(&description, &reserved, servers.first())
        .import(&description, source.name.clone(), host)
        .map_err(about)?;

    let is_remote = |url: &Url| url.scheme() != "file";
    spec.provenance.declared_url = servers.first().filter(|url| is_remote(url)).map(public_url);
    spec.provenance.source_url = Some(if is_remote(&first.url) {
        public_url(&first.url)
    } else {
        first.url.to_string()
    });
    spec.provenance.external_documents = Some(others.len()).filter(|&count| count > 0);
    let absent = if loaded.refused.is_empty() {
        Vec::new()
    } else {
        locator.absent_documents()
    };
    let refused = loaded
        .refused
        .iter()
        .filter(|(url, _)| absent.contains(url))
        .map(|(url, cause)| Flaw {
            location: first.url.make_relative(url).unwrap_or_else(|| {
                if is_remote(url) {
                    public_url(url)
                } else {
                    url.to_string()
                }
            }),
            message: format!("this document was not read: {cause}"),
        });
    let flaws = refused.chain(dropped_base_path(source, servers.first()));
    spec.compatibility
        .splice(0..0, flaws.map(|flaw| flaw.degrades(None)));
    Ok(Imported {
        refresh: refresh_settings(source, &first.url, &spec.name)?,
        spec,
        // A model chose the methods of a proposal, so they are only claims.
        trust: if first.root.at("x-proposal").is_true() {
            Trust::Untrusted
        } else {
            Trust::Trusted
        },
        binding,
    })
}

/// An approved URL is used as it is written. One without the declared base path is often a slip.
fn dropped_base_path(source: &OpenApiSource, server: Option<&Url>) -> Option<Flaw> {
    let (approved, declared) = (parse_url(source.base_url.as_ref()?).ok()?, server?.path());
    (approved.path() == "/" && declared != "/").then(|| Flaw {
        location: "#/servers".to_owned(),
        message: format!(
            "the description's server has the base path `{declared}` and the base URL has none; \
             add it there if calls need it"
        ),
    })
}

/// The settings that find the same description from any folder, unless they would hold a secret.
fn refresh_settings(source: &OpenApiSource, own_url: &Url, name: &ToolKey) -> Result<Option<Json>> {
    let mut again = OpenApiSource {
        name: Some(name.clone()),
        credentials: Vec::new(),
        ..source.clone()
    };
    again.ref_root = again.ref_root.and_then(|root| root.canonicalize().ok());
    match parse_url(&source.location) {
        Ok(url) if has_secret_query(&url) => return Ok(None),
        Ok(_) => {}
        Err(_) => {
            again.location = own_url
                .to_file_path()
                .unwrap_or_default()
                .display()
                .to_string()
        }
    }
    Json::of(&again).map(Some)
}
