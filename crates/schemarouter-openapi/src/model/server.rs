//! The server that a description names.

use openapiv3::Server;
use schemarouter_core::Tree;
use schemarouter_http::Url;
use serde_json::{Map, json};

use super::{Description, Version};

impl Description<'_> {
    /// The URLs of its servers, which may be relative to the description's own.
    pub(crate) fn servers(&self, own_url: &Url) -> Vec<String> {
        let root = self.root().node;
        if self.version != Version::Swagger {
            return root.at("servers").items().iter().filter_map(url).collect();
        }
        let (host, base_path) = (root.at("host").text(), root.at("basePath").text());
        let base_path = format!("/{}", base_path.trim_start_matches('/'));
        if host.is_empty() {
            return vec![base_path];
        }
        let mut schemes: Vec<&str> = root.at("schemes").items().iter().map(Tree::text).collect();
        schemes.sort_by_key(|scheme| *scheme != "https");
        if schemes.is_empty() {
            schemes.push(if own_url.scheme() == "http" {
                "http"
            } else {
                "https"
            });
        }
        schemes
            .iter()
            .map(|scheme| format!("{scheme}://{host}{base_path}"))
            .collect()
    }
}

pub(super) fn first_url(servers: &Tree<'_>) -> Option<String> {
    url(servers.items().first()?)
}

/// A server's URL with the default of each variable put in.
fn url(server: &Tree<'_>) -> Option<String> {
    let defaults = server.at("variables").members().map(|(name, variable)| {
        (
            name.to_owned(),
            json!({"default": variable.at("default").text()}),
        )
    });
    let outline =
        json!({"url": server.at("url").as_str()?, "variables": defaults.collect::<Map<_, _>>()});
    let Server { url, variables, .. } = serde_json::from_value(outline).ok()?;
    Some(
        variables
            .into_iter()
            .flatten()
            .fold(url, |url, (name, variable)| {
                url.replace(&format!("{{{name}}}"), &variable.default)
            }),
    )
}
