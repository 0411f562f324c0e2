//! Streamable HTTP on loopback, behind a bearer token. The token ends here: no header goes upstream.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use axum::Router;
use rmcp::transport::streamable_http_server::{
    StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
};
use schemarouter::Result;
use schemarouter_loopback::Loopback;

use crate::Gateway;

const MAX_REQUEST_BYTES: usize = 16 << 20;

/// A socket on loopback that a gateway can serve on.
#[derive(Debug)]
pub struct HttpServer(Loopback);

impl HttpServer {
    /// Listens on `address`, which must be of loopback. Port 0 takes a free one.
    pub async fn bind(address: SocketAddr) -> Result<Self> {
        Loopback::bind(address).await.map(Self)
    }

    /// The URL for clients.
    pub fn url(&self) -> String {
        format!("http://{}/mcp", self.0.address())
    }

    /// Serves every request that has `Authorization: Bearer TOKEN` and comes from no other site's page.
    pub async fn serve(self, gateway: Gateway, token: String) -> Result<()> {
        let config = StreamableHttpServerConfig::default()
            .with_json_response(true)
            .with_allowed_hosts(self.0.authorities())
            .with_max_request_body_bytes(MAX_REQUEST_BYTES);
        // By default a session keeps a minute of answers, so its memory and time grow with the load.
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.completed_cache_ttl = Duration::ZERO;
        let service =
            StreamableHttpService::new(move || Ok(gateway.clone()), Arc::new(sessions), config);
        let routes = Router::new().route_service("/mcp", service);
        self.0.serve(routes, Router::new(), token).await
    }
}
