//! Where a tool's calls go and which credentials go with them. The user decides both, once: a later
//! edition of the description can move neither.

use std::collections::BTreeMap;

use schemarouter_core::{Binding, Error, ErrorCode, Json, Result, listed};
use schemarouter_http::{Credential, Placement, Url, parse_base_url, public_url};
use serde::{Deserialize, Serialize};

use crate::{OpenApiSource, model::Scheme};

/// The stored form of a binding.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Destination {
    pub(crate) base_url: Url,
    pub(crate) credentials: Vec<Credential>,
}

pub(crate) struct Binder<'a> {
    pub(crate) source: &'a OpenApiSource,
    /// Where the description was read.
    pub(crate) own_url: &'a Url,
    pub(crate) schemes: BTreeMap<&'a str, Scheme>,
}

impl Binder<'_> {
    pub(crate) fn binding(&self, servers: &[Url]) -> Result<Option<Binding>> {
        let credentials = self.credentials()?;
        let base_url = match &self.source.base_url {
            Some(approved) => {
                Some(parse_base_url(approved).map_err(|error| error.about("`--base-url`"))?)
            }
            None => servers.iter().find_map(|server| self.on_own_origin(server)),
        };
        let bind = |base_url: Url| {
            Ok(Binding {
                target: public_url(&base_url),
                settings: Json::of(&Destination {
                    base_url,
                    credentials,
                })?,
            })
        };
        base_url.map(bind).transpose()
    }

    fn on_own_origin(&self, url: &Url) -> Option<Url> {
        parse_base_url(url.as_str())
            .ok()
            .filter(|url| url.origin() == self.own_url.origin())
    }

    /// Every place that a declared scheme or a given credential takes.
    pub(crate) fn reserved(&self) -> Vec<Placement> {
        let declared = self.schemes.values().filter_map(|scheme| match scheme {
            Scheme::Placed(placement) => Some(placement.clone()),
            _ => None,
        });
        declared
            .chain(self.placed().map(|(placement, _)| placement))
            .collect()
    }

    fn placed(&self) -> impl Iterator<Item = (Placement, &String)> {
        let headers = self
            .source
            .headers
            .iter()
            .map(|(name, variable)| (Placement::Header(name.clone()), variable));
        headers.chain(
            self.source
                .query
                .iter()
                .map(|(name, variable)| (Placement::Query(name.clone()), variable)),
        )
    }

    fn credentials(&self) -> Result<Vec<Credential>> {
        let by_scheme = self.source.credentials.iter().map(|(scheme, variable)| {
            // The variable is checked first: were it a secret with `=` in it, the scheme would be part of it.
            let credential = Credential::new(variable, Placement::Bearer)?;
            Ok(match scheme {
                Some(name) => Credential {
                    placement: self.placement(name)?,
                    scheme: Some(name.clone()),
                    ..credential
                },
                None => Credential {
                    placement: self.only_placement(variable)?,
                    ..credential
                },
            })
        });
        by_scheme
            .chain(
                self.placed()
                    .map(|(placement, variable)| Credential::new(variable, placement)),
            )
            .collect()
    }

    fn only_placement(&self, variable: &str) -> Result<Placement> {
        let mut placements: Vec<_> = self
            .schemes
            .keys()
            .map(|name| self.placement(name))
            .collect();
        placements.dedup();
        match placements.len() {
            0 => self
                .approved_token_url()
                .map(|url| url.map_or(Placement::Bearer, Placement::ClientCredentials)),
            1 => placements.remove(0),
            _ => Err(Error::new(
                ErrorCode::Usage,
                format!(
                    "the description has several security schemes: {}",
                    listed(self.schemes.keys())
                ),
            )
            .with_hint(format!(
                "say which one, as in `--credential SCHEME={variable}`"
            ))),
        }
    }

    fn placement(&self, name: &str) -> Result<Placement> {
        let usage = |message: String| Error::new(ErrorCode::Usage, message);
        match self.schemes.get(name) {
            None => Err(
                usage(format!("the description has no security scheme `{name}`"))
                    .with_hint("`--header-env HEADER=VARIABLE` sends any header")
                    .suggesting(name, self.schemes.keys()),
            ),
            Some(Scheme::Unsupported) => Err(usage(format!(
                "the security scheme `{name}` is of a kind that cannot be sent"
            ))
            .with_hint("`--header-env HEADER=VARIABLE` sends any header")),
            Some(Scheme::Placed(placement)) => Ok(placement.clone()),
            Some(Scheme::OAuth2 {
                token_url,
                has_other_flows,
            }) => {
                let declared = token_url
                    .as_ref()
                    .and_then(|url| self.own_url.join(url).ok());
                match self.approved_token_url()? {
                    Some(approved) => Ok(Placement::ClientCredentials(approved)),
                    None if *has_other_flows => Ok(Placement::Bearer),
                    None => declared
                        .as_ref()
                        .and_then(|url| self.on_own_origin(url))
                        .map(Placement::ClientCredentials)
                        .ok_or_else(|| {
                            let url = declared
                                .filter(|url| url.scheme() != "file")
                                .as_ref()
                                .map_or("URL".to_owned(), public_url);
                            usage(format!(
                                "`{name}` trades a client secret for tokens, at a URL that is not \
                                 approved"
                            ))
                            .with_hint(format!(
                                "pass `--token-url {url}`, or send a ready token with \
                                 `--header-env Authorization=VARIABLE`"
                            ))
                        }),
                }
            }
        }
    }

    fn approved_token_url(&self) -> Result<Option<Url>> {
        self.source
            .token_url
            .as_deref()
            .map(parse_base_url)
            .transpose()
            .map_err(|error| error.about("`--token-url`"))
    }
}
