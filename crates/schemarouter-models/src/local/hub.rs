//! Fetching a model from the Hugging Face hub, into the cache that its other clients use.

use std::{
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use schemarouter_core::{Error, ErrorCode, Host, Result, excerpt};
use schemarouter_http::{Url, parse_base_url};
use serde::Deserialize;

use super::{
    bert::{CONFIG, POOLING, TOKENIZER, WEIGHTS, check_config},
    install::sha256,
};
use crate::service::{read, unusable};

/// Each short name with its repository, the commit that is fetched, and the digest of its weights.
const NAMED: [[&str; 4]; 2] = [
    [
        "default",
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ],
    [
        "multilingual",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ],
];
const MAX_FILE_BYTES: u64 = 4 << 30;

/// The hub, as the `HF_*` settings have it.
#[derive(Debug)]
pub struct Hub {
    endpoint: Url,
    cache: PathBuf,
    is_offline: bool,
    stall: Duration,
    host: Host,
    home: PathBuf,
}

/// One commit of a repository.
#[derive(Deserialize)]
struct Revision {
    sha: String,
    #[serde(default)]
    siblings: Vec<Sibling>,
}

#[derive(Deserialize)]
struct Sibling {
    rfilename: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    sha256: String,
}

impl Hub {
    /// Reads `HF_ENDPOINT`, `HF_HOME`, `HF_HUB_CACHE`, `HF_HUB_OFFLINE`, `HF_HUB_DOWNLOAD_TIMEOUT` and
    /// `HF_TOKEN` through `host`, which also hears the progress.
    pub fn new(host: Host) -> Result<Self> {
        let setting = |name: &str| host.credential(name).ok();
        let caches = setting("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(etcetera::home_dir().ok()?.join(".cache")));
        let home = setting("HF_HOME")
            .map(PathBuf::from)
            .or(caches.map(|caches| caches.join("huggingface")));
        let home = home.ok_or_else(|| {
            Error::new(ErrorCode::Usage, "this user has no cache folder").with_hint("set `HF_HOME`")
        })?;
        Ok(Self {
            endpoint: parse_base_url(
                setting("HF_ENDPOINT")
                    .as_deref()
                    .unwrap_or("https://huggingface.co"),
            )
            .map_err(|error| error.about("`HF_ENDPOINT`"))?,
            cache: setting("HF_HUB_CACHE").map_or(home.join("hub"), PathBuf::from),
            is_offline: setting("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "true", "yes"].contains(&&*value.to_lowercase())),
            stall: Duration::from_secs(
                setting("HF_HUB_DOWNLOAD_TIMEOUT")
                    .and_then(|seconds| seconds.parse::<u32>().ok())
                    .unwrap_or(60)
                    .into(),
            ),
            home,
            host,
        })
    }

    /// The repository and the cached folder of `default`, `multilingual` or `owner/name`, with its weights
    /// checked against their digest.
    pub async fn fetch(&self, name: &str) -> Result<(String, PathBuf)> {
        let pinned = NAMED
            .iter()
            .find(|[short, repository, ..]| [*short, *repository].contains(&name));
        let repository = pinned.map_or(name, |[_, repository, ..]| repository);
        let is_part = |part: &str| {
            part.starts_with(|first: char| first.is_ascii_alphanumeric())
                && part
                    .chars()
                    .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        if !repository
            .split_once('/')
            .is_some_and(|(owner, model)| is_part(owner) && is_part(model))
        {
            return Err(Error::new(
                ErrorCode::Usage,
                format!(
                    "`{}` is neither a folder that exists nor the name of a model",
                    excerpt(name, 120)
                ),
            )
            .with_hint(
                "give `default`, `multilingual`, a name on the hub such as \
                 `intfloat/e5-small-v2`, or a folder",
            ));
        }
        let cached = self
            .cache
            .join(format!("models--{}", repository.replace('/', "--")));
        let (commit, digest) = match pinned {
            Some([.., commit, digest]) => ((*commit).to_owned(), Some((*digest).to_owned())),
            None => self.latest(repository, &cached).await?,
        };
        if commit.len() != 40 || !commit.bytes().all(|digit| digit.is_ascii_hexdigit()) {
            return Err(unusable(format!(
                "the hub names no commit of `{repository}`"
            )));
        }
        let folder = cached.join("snapshots").join(&commit);
        for file in [CONFIG, POOLING, TOKENIZER, WEIGHTS] {
            let (path, wanted) = (
                folder.join(file),
                digest.as_deref().filter(|_| file == WEIGHTS),
            );
            let is_sound = |path: &Path| {
                path.is_file()
                    && wanted.is_none_or(|wanted| sha256(path).is_ok_and(|found| found == wanted))
            };
            if !is_sound(&path) {
                match self
                    .download(
                        &format!("{repository}/resolve/{commit}/{file}"),
                        &path,
                        &is_sound,
                    )
                    .await
                {
                    Err(error) if file == POOLING && error.code == ErrorCode::MissingFile => {}
                    outcome => outcome.map_err(|error| {
                        error.about(format_args!("cannot fetch `{file}` of `{repository}`"))
                    })?,
                }
            }
            // Before anything large is fetched.
            if file == CONFIG {
                check_config(&path)?;
            }
        }
        if pinned.is_none() {
            fs_err::create_dir_all(cached.join("refs"))
                .and_then(|()| fs_err::write(cached.join("refs/main"), commit))
                .unwrap_or_default();
        }
        Ok((repository.to_owned(), folder))
    }

    /// The newest commit, and the digest that the hub gives for its weights.
    async fn latest(&self, repository: &str, cached: &Path) -> Result<(String, Option<String>)> {
        if let Some(commit) = fs_err::read_to_string(cached.join("refs/main"))
            .ok()
            .filter(|_| self.is_offline)
        {
            return Ok((commit.trim().to_owned(), None));
        }
        let asking = async {
            self.get(&format!("api/models/{repository}/revision/main?blobs=true"))
                .await?
                .text()
                .await
                .map_err(broken)
        };
        let Revision { sha, siblings } = read(
            &asking
                .await
                .map_err(|error| error.about(format_args!("cannot look `{repository}` up")))?,
        )?;
        Ok((
            sha,
            siblings
                .into_iter()
                .find(|file| file.rfilename == WEIGHTS)
                .and_then(|file| Some(file.lfs?.sha256)),
        ))
    }

    /// Files lie on other hosts, so redirects are followed. The token is not sent on to those.
    async fn get(&self, path: &str) -> Result<reqwest::Response> {
        if self.is_offline {
            return Err(Error::new(
                ErrorCode::MissingFile,
                "it is not in the cache, and `HF_HUB_OFFLINE` is set",
            ));
        }
        let mut client = reqwest::Client::builder()
            .user_agent(concat!("schemarouter/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(self.stall)
            .read_timeout(self.stall);
        if schemarouter_http::is_loopback(&self.endpoint) {
            client = client.no_proxy();
        }
        let mut request = client.build().map_err(broken)?.get(format!(
            "{}/{path}",
            self.endpoint.as_str().trim_end_matches('/')
        ));
        if let Some(token) = self
            .host
            .credential("HF_TOKEN")
            .ok()
            .or_else(|| fs_err::read_to_string(self.home.join("token")).ok())
        {
            request = request.bearer_auth(token.trim());
        }
        let response = request.send().await.map_err(broken)?;
        let refusal =
            |code| Error::new(code, format!("the hub answered HTTP {}", response.status()));
        match response.status().as_u16() {
            200 => Ok(response),
            404 => Err(refusal(ErrorCode::MissingFile)),
            _ => Err(refusal(ErrorCode::HttpStatus)
                .with_hint("check the name, and for a private model `HF_TOKEN`")),
        }
    }

    async fn download(
        &self,
        from: &str,
        to: &Path,
        is_sound: &(dyn Fn(&Path) -> bool + Sync),
    ) -> Result<()> {
        let (mut response, failed) = (self.get(from).await?, |cause| Error::file(to, &cause));
        let folder = to.parent().unwrap_or(to);
        let mut file = fs_err::create_dir_all(folder)
            .and_then(|()| tempfile::NamedTempFile::new_in(folder))
            .map_err(failed)?;
        let (total, mut done) = (
            response
                .content_length()
                .map(|bytes| format!(" of {}", bytes / 1_000_000))
                .unwrap_or_default(),
            0_u64,
        );
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            let before = done;
            done += chunk.len() as u64;
            if done > MAX_FILE_BYTES {
                return Err(Error::new(
                    ErrorCode::LimitExceeded,
                    format!("it is larger than {MAX_FILE_BYTES} bytes"),
                ));
            }
            file.write_all(&chunk).map_err(failed)?;
            if done / 1_000_000 > before / 1_000_000 {
                (self.host.progress)(&format!(
                    "fetching the model: {}{total} MB",
                    done / 1_000_000
                ));
            }
        }
        if !is_sound(file.path()) {
            return Err(unusable("its SHA-256 is not the expected one")
                .with_hint("try again, and check `HF_ENDPOINT`"));
        }
        file.persist(to)
            .map(drop)
            .map_err(|refused| failed(refused.error))
    }
}

fn broken(error: reqwest::Error) -> Error {
    Error::new(ErrorCode::Unreachable, schemarouter_http::describe(error))
        .with_hint("`model install FOLDER` takes a model that was fetched elsewhere")
}
