//! Streamable HTTP on loopback, behind a bearer token. The token ends here: no header goes upstream.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
    serve::ListenerExt,
};
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use schemarouter::{Error, ErrorCode, Result, core::Fingerprint};
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use crate::Gateway;

const MAX_REQUEST_BYTES: usize = 16 << 20;

/// A random token of 256 bits.
pub fn new_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::new(ErrorCode::Io, format!("no randomness: {cause}")))?;
    Ok(Fingerprint(bytes).to_string())
}

/// A socket on loopback that a gateway can serve on.
#[derive(Debug)]
pub struct HttpServer {
    listener: TcpListener,
    address: SocketAddr,
}

struct Guard {
    /// The ways to write our own host and port.
    authorities: Vec<String>,
    token: String,
}

impl HttpServer {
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
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener,
        })
    }

    /// The URL for clients.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.address)
    }

    /// Serves every request that has `Authorization: Bearer TOKEN` and comes from no other site's page.
    pub async fn serve(self, gateway: Gateway, token: String) -> Result<()> {
        let authorities = vec![
            self.address.to_string(),
            format!("localhost:{}", self.address.port()),
        ];
        let config = StreamableHttpServerConfig::default()
            .with_allowed_hosts(authorities.clone())
            .with_max_request_body_bytes(MAX_REQUEST_BYTES);
        let service = StreamableHttpService::new(
            move || Ok(gateway.clone()),
            Arc::new(LocalSessionManager::default()),
            config,
        );
        let routes = axum::Router::new()
            .route_service("/mcp", service)
            .layer(from_fn_with_state(
                Arc::new(Guard { authorities, token }),
                guard,
            ));
        let listener = self
            .listener
            .tap_io(|stream| stream.set_nodelay(true).unwrap_or_default());
        axum::serve(listener, routes)
            .await
            .map_err(|cause| Error::new(ErrorCode::Io, format!("the server stopped: {cause}")))
    }
}

async fn guard(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    match refusal(&guard, request.headers()) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    }
}

fn refusal(guard: &Guard, headers: &HeaderMap) -> Option<Response> {
    let text = |name: HeaderName| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let is_ours = |authority: &str| {
        guard
            .authorities
            .iter()
            .any(|own| own.eq_ignore_ascii_case(authority))
    };
    let is_own_page = text(header::ORIGIN)
        .is_none_or(|origin| origin.strip_prefix("http://").is_some_and(is_ours));
    let bearer = text(header::AUTHORIZATION)
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    if !text(header::HOST).is_some_and(is_ours) || !is_own_page {
        Some(
            (
                StatusCode::FORBIDDEN,
                "the Host or Origin is not this server's\n",
            )
                .into_response(),
        )
    } else if !bearer
        .is_some_and(|(_, token)| bool::from(token.as_bytes().ct_eq(guard.token.as_bytes())))
    {
        Some(
            (
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                "the bearer token is missing or wrong\n",
            )
                .into_response(),
        )
    } else {
        None
    }
}
