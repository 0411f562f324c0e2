//! The one HTTP client. It stays on its origin, caps what it reads, adds credentials by name, and
//! takes them out of whatever comes back.
//!
//! ```
//! use std::sync::Arc;
//! use schemarouter_core::Host;
//! use schemarouter_http::{Client, Credential, Placement, parse_url};
//! # use wiremock::{Mock, MockServer, ResponseTemplate, matchers::bearer_token};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let server = MockServer::start().await;
//! # let echo = ResponseTemplate::new(200).set_body_string("your token is open-sesame");
//! # Mock::given(bearer_token("open-sesame")).respond_with(echo).mount(&server).await;
//! // The default host reads credentials from the environment.
//! let host = Host { credentials: Arc::new(|_| Some("open-sesame".into())), ..Host::default() };
//! let token = Credential::new("LAB_TOKEN", Placement::Bearer)?;
//! let client = Client::new(parse_url(&server.uri())?, vec![token], host)?;
//! let (_, text) = client.fetch(&client.base().join("/echo")?, 1024).await?;
//! assert_eq!(text, "your token is [redacted]");
//! assert!(!client.reaches(&parse_url("https://elsewhere.example")?));
//! # Ok(()) }
//! ```

mod address;
mod client;
mod content;
mod credential;
mod echoes;
mod oauth;
mod redact;
mod request;
mod response;

pub use address::{
    ALL_BUT_UNRESERVED, encode, has_secret_query, is_loopback, is_url, parse_base_url, parse_url,
    secret_query_values,
};
pub use client::{Client, describe, transport};
pub use content::{essence, is_json};
pub use credential::{Credential, Placement};
pub use echoes::header_secrets;
pub use redact::{REDACTED, Redactor};
pub use request::{Body, Part, Request};
pub use reqwest::{Method, header};
pub use response::Response;
pub use schemarouter_core::public_url;
pub use url::Url;
