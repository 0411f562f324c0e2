//! The security schemes that a description declares.

use std::collections::BTreeMap;

use openapiv3::{APIKeyLocation, SecurityScheme};
use schemarouter_core::Tree;
use schemarouter_http::Placement;
use serde_json::json;

use super::{Description, Version};

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Scheme {
    Placed(Placement),
    OAuth2 {
        /// Where client credentials are traded, if that flow is offered.
        token_url: Option<String>,
        /// Whether a user may hold a token from another flow.
        has_other_flows: bool,
    },
    /// Digest, mutual TLS and the like.
    Unsupported,
}

impl<'a> Description<'a> {
    pub(crate) fn schemes(&self) -> BTreeMap<&'a str, Scheme> {
        let declared = match self.version {
            Version::Swagger => self.root().at("securityDefinitions"),
            _ => self.root().at("components").at("securitySchemes"),
        };
        let read = |(name, place)| {
            (
                name,
                self.locator
                    .follow(place)
                    .map_or(Scheme::Unsupported, |place| scheme(place.node)),
            )
        };
        declared.members().map(read).collect()
    }
}

fn scheme(node: &Tree<'_>) -> Scheme {
    let text = |key: &str| node.at(key).text();
    let outline = match text("type") {
        "basic" => json!({"type": "http", "scheme": "basic"}),
        "oauth2" => {
            let is_swagger_client = text("flow") == "application";
            let client = if is_swagger_client {
                node
            } else {
                node.at("flows").at("clientCredentials")
            };
            let token_url = client.at("tokenUrl").as_str().map(str::to_owned);
            return Scheme::OAuth2 {
                has_other_flows: token_url.is_none() || node.at("flows").members().count() > 1,
                token_url,
            };
        }
        kind => {
            json!({"type": kind, "in": text("in"), "name": text("name"), "scheme": text("scheme"), "openIdConnectUrl": ""})
        }
    };
    Scheme::Placed(match serde_json::from_value(outline) {
        Ok(SecurityScheme::APIKey {
            location: APIKeyLocation::Header,
            name,
            ..
        }) => Placement::Header(name),
        Ok(SecurityScheme::APIKey {
            location: APIKeyLocation::Query,
            name,
            ..
        }) => Placement::Query(name),
        Ok(SecurityScheme::APIKey {
            location: APIKeyLocation::Cookie,
            name,
            ..
        }) => Placement::Cookie(name),
        Ok(SecurityScheme::HTTP { scheme, .. }) if scheme.eq_ignore_ascii_case("basic") => {
            Placement::Basic
        }
        Ok(SecurityScheme::HTTP { scheme, .. }) if scheme.eq_ignore_ascii_case("bearer") => {
            Placement::Bearer
        }
        Ok(SecurityScheme::OpenIDConnect { .. }) => Placement::Bearer,
        _ => return Scheme::Unsupported,
    })
}

pub(super) fn requirements(security: &Tree<'_>) -> Option<Vec<BTreeMap<String, Vec<String>>>> {
    let Tree::Array(alternatives) = security else {
        return None;
    };
    let scopes = |list: &Tree<'_>| {
        list.items()
            .iter()
            .map(|scope| scope.text().to_owned())
            .collect()
    };
    let alternative = |schemes: &Tree<'_>| {
        schemes
            .members()
            .map(|(name, list)| (name.to_owned(), scopes(list)))
            .collect()
    };
    Some(alternatives.iter().map(alternative).collect())
}
