//! A home with the tracker API registered, and a server that plays that API.

use std::{fs, path::PathBuf};

use assert_cmd::cargo::cargo_bin_cmd;
use serde_json::Value;
use tempfile::TempDir;
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

pub(crate) const TRACKER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/openapi/tracker.json"
);
pub(crate) const TOKEN: &str = "planted-token-4f9c1d";

pub(crate) struct Site {
    folder: TempDir,
    pub(crate) server: MockServer,
}

#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{self:?}"))
    }

    #[track_caller]
    pub(crate) fn succeeded(self) -> Self {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }
}

impl Site {
    pub(crate) async fn empty() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            server: MockServer::start().await,
        }
    }

    pub(crate) async fn new() -> Self {
        let site = Self::empty().await;
        site.add(TRACKER, &[]).succeeded();
        site
    }

    pub(crate) fn add(&self, description: &str, more: &[&str]) -> Ran {
        self.run(
            &[
                &[
                    "add",
                    "openapi",
                    description,
                    "--base-url",
                    &self.server.uri(),
                    "--credential",
                    "TRACKER_TOKEN",
                ],
                more,
            ]
            .concat(),
        )
    }

    pub(crate) async fn answer(&self, status: u16, json: &str) {
        self.server.reset().await;
        Mock::given(any())
            .respond_with(ResponseTemplate::new(status).set_body_raw(json, "application/json"))
            .mount(&self.server)
            .await;
    }

    pub(crate) async fn requests(&self) -> Vec<wiremock::Request> {
        self.server.received_requests().await.unwrap()
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// Writes a file beside the home, or inside it as `home/NAME`.
    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        path.display().to_string()
    }

    pub(crate) fn run(&self, arguments: &[&str]) -> Ran {
        self.pipe(arguments, "")
    }

    pub(crate) fn pipe(&self, arguments: &[&str], input: &str) -> Ran {
        let mut command = cargo_bin_cmd!("schemarouter");
        let output = command
            .env("SCHEMAROUTER_HOME", self.home())
            .env("TRACKER_TOKEN", TOKEN)
            .args(arguments)
            .write_stdin(input)
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let ran = Ran {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        };
        assert!(!format!("{ran:?}").contains(TOKEN), "{ran:?}");
        ran
    }

    /// Whether any file of the home holds `text`.
    pub(crate) fn stores(&self, text: &str) -> bool {
        fs::read_dir(self.home()).unwrap().any(|file| {
            String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap()).contains(text)
        })
    }
}
