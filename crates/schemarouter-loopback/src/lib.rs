//! An HTTP server for one user of one machine. It listens only on loopback, refuses a foreign `Host` or
//! `Origin`, and asks for a bearer token. The gateway and the console both stand behind it.
//!
//! ```
//! use axum::{Router, routing::get};
//! use schemarouter_loopback::{Loopback, new_token};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let (server, token) = (Loopback::bind(([127, 0, 0, 1], 0).into()).await?, new_token()?);
//! let url = format!("http://{}/notes", server.address());
//! let private = Router::new().route("/notes", get(async || "for the token's holder"));
//! tokio::spawn(server.serve(private, Router::new(), token.clone()));
//!
//! let client = reqwest::Client::builder().no_proxy().build()?;
//! assert_eq!(client.get(&url).send().await?.status(), 401);
//! assert_eq!(client.get(&url).bearer_auth(token).send().await?.status(), 200);
//! # Ok(()) }
//! ```

mod admission;
mod guard;

use std::{net::SocketAddr, sync::Arc};

use admission::Admission;
pub use admission::MAX_CONNECTIONS;
use axum::{Router, middleware::from_fn_with_state, serve::Listener};
use schemarouter_core::{Error, ErrorCode, Fingerprint, Result};
use tokio::net::{TcpListener, TcpSocket};

/// A random token of 256 bits.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(ErrorCode::Io, format!("no randomness: {cause}")))?;
    Ok(Fingerprint(bytes).to_string())
}

/// A socket on loopback.
#[derive(Debug)]
pub struct Loopback {
    listener: TcpListener,
    address: SocketAddr,
}

impl Loopback {
    /// Listens on `address`, which must be of loopback. Port 0 takes a free one.
    pub async fn bind(address: SocketAddr) -> Result<Self> {
        if !address.ip().is_loopback() {
            return Err(
                Error::new(ErrorCode::Usage, format!("`{address}` is not on loopback"))
                    .with_hint("use `127.0.0.1:PORT`"),
            );
        }
        let failed = |cause| {
            Error::new(
                ErrorCode::Io,
                format!("cannot listen on `{address}`: {cause}"),
            )
        };
        let listener = listen(address).map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener,
        })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The ways to write its host and port.
    pub fn authorities(&self) -> Vec<String> {
        authorities(self.address)
    }

    /// Serves requests that come from no other site's page: `private` to those with
    /// `Authorization: Bearer TOKEN`, and `public` to all.
    pub async fn serve(self, private: Router, public: Router, token: String) -> Result<()> {
        let routes = public
            .merge(private.layer(from_fn_with_state(Arc::from(token), guard::token)))
            .layer(from_fn_with_state(
                Arc::from(self.authorities()),
                guard::own_site,
            ));
        let (admission, mut listener) = (Admission::new(routes, MAX_CONNECTIONS), self.listener);
        loop {
            let (stream, _) = Listener::accept(&mut listener).await;
            stream.set_nodelay(true).unwrap_or_default();
            admission.take(stream);
        }
    }
}

fn authorities(address: SocketAddr) -> Vec<String> {
    let full = [address.to_string(), format!("localhost:{}", address.port())];
    // Clients leave out HTTP's own port.
    let bare = full
        .iter()
        .filter_map(|one| one.strip_suffix(":80").map(str::to_owned));
    full.iter().cloned().chain(bare).collect()
}

/// With the usual backlog of 128, a burst of clients would wait a second or more to connect.
fn listen(address: SocketAddr) -> std::io::Result<TcpListener> {
    let socket = if address.is_ipv4() {
        TcpSocket::new_v4()
    } else {
        TcpSocket::new_v6()
    }?;
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(MAX_CONNECTIONS as u32)
}

#[cfg(test)]
mod tests {
    use super::authorities;

    #[test]
    fn only_the_default_port_may_be_left_out() {
        let on = |port| authorities(([127, 0, 0, 1], port).into());
        assert_eq!(on(8080), ["127.0.0.1:8080", "localhost:8080"]);
        assert_eq!(
            on(80),
            ["127.0.0.1:80", "localhost:80", "127.0.0.1", "localhost"]
        );
    }
}
