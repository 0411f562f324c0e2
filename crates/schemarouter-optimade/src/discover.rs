//! Finding a server's versioned base URL, and reading what it says about itself.

use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt};
use schemarouter_http::{Client, Url, encode, public_url};

const MAX_INFO_BYTES: usize = 32 << 20;
const MAX_ENTRY_TYPES: usize = 100;
const MAX_LINK_PAGES: usize = 50;

pub(crate) struct Server<'a> {
    client: &'a Client,
    /// The base URL of version 1.
    pub(crate) base: Url,
    /// The reply of `/info`.
    pub(crate) info: Json,
}

/// A member that is a string.
pub(crate) fn text(object: &Json, key: &str) -> Option<String> {
    Some(object.get(key)?.as_str()?.into_owned())
}

/// A JSON:API link, which is a string or an object with `href`.
pub(crate) fn link(object: &Json, key: &str) -> Option<String> {
    text(object, key)
        .or_else(|| text(&object.get(key)?, "href"))
        .filter(|link| !link.is_empty())
}

/// `path`, which is already encoded, below `base`.
pub(crate) fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

impl<'a> Server<'a> {
    pub(crate) async fn discover(client: &'a Client) -> Result<Self> {
        let given = client.base();
        let last = given
            .path()
            .trim_end_matches('/')
            .rsplit('/')
            .next()
            .unwrap_or_default();
        let is_versioned = last
            .strip_prefix('v')
            .is_some_and(|version| version.split('.').all(|part| part.parse::<u32>().is_ok()));
        if is_versioned {
            return Self::at(client, given.clone()).await;
        }
        // `/versions` is a CSV of major versions under a header. Servers from before 1.0 lack it.
        if let Ok((_, list)) = client
            .fetch(&below(given, "versions"), MAX_INFO_BYTES)
            .await
        {
            let offered: Vec<&str> = list
                .lines()
                .skip(1)
                .filter_map(|line| line.split(',').next())
                .map(str::trim)
                .collect();
            if list.starts_with("version") && !offered.contains(&"1") {
                return Err(other_version(given, &offered.join(", ")));
            }
        }
        match Self::at(client, below(given, "v1")).await {
            Err(error) if error.code == ErrorCode::HttpStatus => {
                Self::at(client, given.clone()).await.map_err(|_| error)
            }
            found => found,
        }
    }

    async fn at(client: &'a Client, base: Url) -> Result<Self> {
        let server = Self {
            info: fetch(client, &below(&base, "info")).await?,
            client,
            base,
        };
        match server.attribute("api_version").as_str() {
            Some(version) if version.trim_start_matches('v').split('.').next() == Some("1") => {}
            Some(version) => return Err(other_version(&server.base, &version)),
            None => {
                return Err(not_optimade(
                    &server.base,
                    "its `/info` has no `api_version`",
                ));
            }
        }
        Ok(server)
    }

    /// An attribute of `/info`, or null.
    pub(crate) fn attribute(&self, name: &str) -> Json {
        ["data", "attributes", name]
            .iter()
            .try_fold(self.info.clone(), |inside, key| inside.get(key))
            .unwrap_or_default()
    }

    pub(crate) fn entry_types(&self) -> Result<Vec<String>> {
        let listed = self
            .attribute("entry_types_by_format")
            .get("json")
            .and_then(|types| types.items())
            .unwrap_or_default();
        let is_name = |name: &String| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let mut names: Vec<String> = listed
            .iter()
            .map(|name| name.plain().into_owned())
            .filter(is_name)
            .collect();
        names.sort();
        names.dedup();
        if names.len() > MAX_ENTRY_TYPES {
            let message = format!("the server lists more than {MAX_ENTRY_TYPES} entry types");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        Ok(names)
    }

    /// The description and properties of one entry type.
    pub(crate) async fn entry_info(&self, entry_type: &str) -> Result<Json> {
        let data = fetch(
            self.client,
            &below(&self.base, &format!("info/{}", encode(entry_type))),
        )
        .await?
        .get("data")
        .unwrap_or_default();
        Ok(data
            .get("attributes")
            .filter(|_| data.get("properties").is_none())
            .unwrap_or(data))
    }

    /// The id and base URL of each database that an index lists.
    pub(crate) async fn children(&self) -> Result<Vec<(String, String)>> {
        let (mut children, mut next) = (Vec::new(), Some(below(&self.base, "links")));
        for _ in 0..MAX_LINK_PAGES {
            let Some(url) = next.take().filter(|url| self.client.reaches(url)) else {
                break;
            };
            let page = fetch(self.client, &url).await?;
            children.extend(
                page.get("data")
                    .and_then(|links| links.items())
                    .into_iter()
                    .flatten()
                    .filter_map(|entry| {
                        let attributes = entry.get("attributes")?;
                        let is_below = matches!(
                            text(&attributes, "link_type").as_deref(),
                            Some("child" | "external")
                        );
                        text(&entry, "id")
                            .filter(|_| is_below)
                            .zip(link(&attributes, "base_url"))
                    }),
            );
            next = page
                .get("links")
                .and_then(|links| self.client.resolve(&url, &link(&links, "next")?));
        }
        Ok(children)
    }
}

async fn fetch(client: &Client, url: &Url) -> Result<Json> {
    Json::parse(&client.fetch(url, MAX_INFO_BYTES).await?.1)
        .map_err(|_| not_optimade(url, "its reply is not JSON"))
}

fn not_optimade(url: &Url, cause: &str) -> Error {
    Error::new(
        ErrorCode::InvalidSource,
        format!("`{}` is not an OPTIMADE server: {cause}", public_url(url)),
    )
}

fn other_version(url: &Url, offered: &str) -> Error {
    Error::new(
        ErrorCode::InvalidSource,
        format!(
            "`{}` speaks OPTIMADE {}, and only version 1 is known",
            public_url(url),
            excerpt(offered, 40)
        ),
    )
}
