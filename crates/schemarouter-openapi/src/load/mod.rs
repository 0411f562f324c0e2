//! Reading a description, and the documents that it refers to, as JSON text.

mod preamble;
mod yaml;

use std::{
    borrow::Cow,
    collections::BTreeMap,
    fs::File,
    path::{Path, PathBuf},
};

use schemarouter_core::{
    Error, ErrorCode, Host, Result, Tree, read_text,
    schema::{Document, Locator},
};
use schemarouter_http::{
    Client, Credential, Placement, Redactor, Url, is_url, parse_url, public_url,
    secret_query_values,
};

use crate::OpenApiSource;

/// The most bytes of a description, with all that it refers to.
pub const MAX_DESCRIPTION_BYTES: usize = 256 << 20;
const MAX_LOCAL_DOCUMENTS: usize = 20_000;
const MAX_REMOTE_DOCUMENTS: usize = 500;
/// A shorter value of `code` or `key` in a description's URL is likelier a word that the description uses.
const SHORTEST_QUERY_SECRET: usize = 16;

/// One document.
pub(crate) struct Text {
    pub(crate) url: Url,
    pub(crate) json: String,
}

pub(crate) struct Loaded {
    pub(crate) first: Text,
    pub(crate) others: Vec<Text>,
    /// Why each other document that is referred to was not read.
    pub(crate) refused: BTreeMap<Url, String>,
}

/// Where further documents may come from.
enum Reach {
    Folder(PathBuf),
    Origin(Box<Client>),
    Nowhere,
}

pub(crate) async fn load(source: &OpenApiSource, host: &Host) -> Result<Loaded> {
    let (first, reach) = if is_url(&source.location) {
        fetch_first(source, host).await?
    } else {
        read_first(source)?
    };
    let mut room = MAX_DESCRIPTION_BYTES.saturating_sub(first.json.len());
    let mut pending = first
        .references()
        .map_err(|error| error.about(subject(source)))?;
    let mut loaded = Loaded {
        first,
        others: Vec::new(),
        refused: BTreeMap::new(),
    };
    let mut seen = std::collections::BTreeSet::from([loaded.first.url.clone()]);
    while let Some(url) = pending.pop() {
        if !seen.insert(url.clone()) {
            continue;
        }
        (host.progress)(&format!("reading document {}", seen.len()));
        let text = reach
            .read(&url, room, seen.len())
            .await
            .and_then(|text| Text::new(url.clone(), text));
        match text.and_then(|text| {
            Ok((
                Tree::parse(&text.json).and_then(|_| text.references())?,
                text,
            ))
        }) {
            Ok((references, text)) => {
                room = room.saturating_sub(text.json.len());
                pending.extend(references);
                loaded.others.push(text);
            }
            Err(error) => drop(loaded.refused.insert(url, error.message)),
        }
    }
    Ok(loaded)
}

/// The description as errors name it.
pub(crate) fn subject(source: &OpenApiSource) -> String {
    format!(
        "`{}`",
        parse_url(&source.location)
            .map_or_else(|_| source.location.clone(), |url| public_url(&url))
    )
}

async fn fetch_first(source: &OpenApiSource, host: &Host) -> Result<(Text, Reach)> {
    let url = parse_url(&source.location)?;
    let headers = source
        .source_headers
        .iter()
        .map(|(name, variable)| Credential::new(variable, Placement::Header(name.clone())));
    let client = Client::new(url.clone(), headers.collect::<Result<_>>()?, host.clone())?;
    (host.progress)("fetching the description");
    let secrets = secret_query_values(&url).filter(|value| value.len() >= SHORTEST_QUERY_SECRET);
    let redactor = Redactor::new(secrets)?;
    let (mut url, mut text) = client.fetch(&url, MAX_DESCRIPTION_BYTES).await?;
    if let Cow::Owned(clean) = redactor.redact(&text) {
        text = clean;
    }
    url.set_query(None);
    url.set_fragment(None);
    let first = Text::new(url, text).map_err(|error| error.about(subject(source)))?;
    Ok((
        first,
        if source.remote_refs {
            Reach::Origin(Box::new(client))
        } else {
            Reach::Nowhere
        },
    ))
}

fn read_first(source: &OpenApiSource) -> Result<(Text, Reach)> {
    let named = Path::new(&source.location);
    let text = read_file(named, MAX_DESCRIPTION_BYTES)?;
    // A pipe has no canonical path.
    let path = named
        .canonicalize()
        .or_else(|_| std::path::absolute(named))
        .map_err(|error| Error::file(named, &error))?;
    let folder = match &source.ref_root {
        Some(root) => root
            .canonicalize()
            .map_err(|error| Error::file(root, &error))?,
        None => path.parent().unwrap_or(&path).to_owned(),
    };
    let url = Url::from_file_path(&path)
        .map_err(|()| refusal(format!("{} has no URL", subject(source))))?;
    Ok((
        Text::new(url, text).map_err(|error| error.about(subject(source)))?,
        Reach::Folder(folder),
    ))
}

fn read_file(path: &Path, limit: usize) -> Result<String> {
    let file = File::open(path).map_err(|error| Error::file(path, &error))?;
    if file
        .metadata()
        .is_ok_and(|metadata| metadata.len() > limit as u64)
    {
        let message = format!(
            "`{}` takes the description past {} MiB",
            path.display(),
            MAX_DESCRIPTION_BYTES >> 20
        );
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    read_text(file, limit).map_err(|error| error.about(format!("`{}`", path.display())))
}

fn refusal(message: String) -> Error {
    Error::new(ErrorCode::InvalidSource, message)
}

impl Reach {
    async fn read(&self, url: &Url, room: usize, count: usize) -> Result<String> {
        let too_many = |most: usize| {
            Err(refusal(format!(
                "a description may have at most {most} documents"
            )))
        };
        match (
            self,
            url.to_file_path().ok().filter(|_| url.scheme() == "file"),
        ) {
            (Self::Folder(_), _) if count > MAX_LOCAL_DOCUMENTS => too_many(MAX_LOCAL_DOCUMENTS),
            (Self::Folder(folder), Some(path)) => match path.canonicalize().unwrap_or(path) {
                path if !path.starts_with(folder) => Err(refusal(
                    "it is outside the description's folder; `--ref-root DIR` widens that".into(),
                )),
                path if !path.is_file() => Err(refusal("there is no such file".into())),
                path => read_file(&path, room),
            },
            (Self::Folder(_), None) => Err(refusal("a file may refer only to files".into())),
            (_, Some(_)) => Err(refusal("a remote document never reads a file".into())),
            (Self::Nowhere, None) => Err(refusal(
                "remote references are off; `--remote-refs` follows those of the same origin"
                    .into(),
            )),
            (Self::Origin(_), None) if count > MAX_REMOTE_DOCUMENTS => {
                too_many(MAX_REMOTE_DOCUMENTS)
            }
            (Self::Origin(client), None) => Ok(client.fetch(url, room).await?.1),
        }
    }
}

impl Text {
    fn new(url: Url, text: String) -> Result<Self> {
        let json = if text.trim_start().starts_with(['{', '[']) {
            text
        } else {
            let json = yaml::to_json(&text);
            preamble::check(&text, json.as_deref().ok())?;
            json?
        };
        Ok(Self { url, json })
    }

    pub(crate) fn parse(&self) -> Result<Document<'_>> {
        Ok(Document {
            url: self.url.clone(),
            root: Tree::parse(&self.json)?,
        })
    }

    /// The other documents that this one refers to. Most refer to none, and are not parsed for it.
    fn references(&self) -> Result<Vec<Url>> {
        const KEY: &str = "\"$ref\"";
        let values = memchr::memmem::find_iter(self.json.as_bytes(), KEY)
            .filter_map(|at| self.json.get(at + KEY.len()..));
        let mut strings = values.filter_map(|rest| {
            rest.trim_start()
                .strip_prefix(':')?
                .trim_start()
                .strip_prefix('"')
        });
        if strings.all(|reference| reference.starts_with('#')) {
            return Ok(Vec::new());
        }
        Ok(Locator::new(&self.parse()?, &[]).absent_documents())
    }
}
