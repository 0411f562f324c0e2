//! The one HTTP client. It stays on its origin, caps what it reads, adds credentials by name, and
//! takes them out of whatever comes back.
//!
//! ```
//! use schemarouter_core::{ErrorCode, Host};
//! use schemarouter_http::{Client, Credential, Method, Placement, Request, parse_url};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter_core::Result<()> {
//! let token = Credential::new("LAB_TOKEN", Placement::Bearer)?;
//! let client = Client::new(parse_url("http://127.0.0.1:8000")?, vec![token], Host::default())?;
//! let elsewhere = Request::new(Method::GET, parse_url("http://127.0.0.1:9000/samples")?, 1024);
//! let refusal = client.send(elsewhere).await.unwrap_err();
//! assert_eq!(refusal.error.code, ErrorCode::PolicyDenied);
//! # Ok(()) }
//! ```

mod address;
mod client;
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
pub use credential::{Credential, Placement};
pub use echoes::header_secrets;
pub use redact::{REDACTED, Redactor};
pub use request::{Body, Part, Request};
pub use reqwest::{Method, header};
pub use response::{Response, is_json};
pub use schemarouter_core::public_url;
pub use url::Url;
