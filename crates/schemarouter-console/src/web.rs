//! The web console: its files, which are built in, and one endpoint for the table of methods.

use axum::{
    Router,
    body::Bytes,
    extract::{DefaultBodyLimit, State},
    http::{HeaderName, header},
    response::IntoResponse,
    routing::{get, post},
};
use schemarouter::Result;
use schemarouter_loopback::{Loopback, new_token};

use crate::{Service, service::MAX_REQUEST_BYTES};

const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'";

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$((concat!("/", $name), include_str!(concat!("../web/", $name)))),*]
    };
}

/// They hold no data, so they need no token: a browser sends none for a page or its scripts.
const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "theme.css",
    "layout.css",
    "viewers.css",
    "api.js",
    "camera.js",
    "composer.js",
    "dom.js",
    "editor.js",
    "evidence.js",
    "geometry.js",
    "image.js",
    "inventory.js",
    "json.js",
    "lattice.js",
    "main.js",
    "plan.js",
    "plot.js",
    "raster.js",
    "search.js",
    "store.js",
    "table.js",
    "text.js",
];

/// A socket on loopback for the console, and the token that opens it.
pub struct Console {
    server: Loopback,
    token: String,
}

impl Console {
    /// Listens on `port`, or for 0 on a free one, with a new token.
    pub async fn bind(port: u16) -> Result<Self> {
        Ok(Self {
            server: Loopback::bind(([127, 0, 0, 1], port).into()).await?,
            token: new_token()?,
        })
    }

    /// The address to open. The token is in its fragment, which a browser sends to no server.
    pub fn url(&self) -> String {
        format!("http://{}/#token={}", self.server.address(), self.token)
    }

    /// Serves until the process ends.
    pub async fn serve(self, service: Service) -> Result<()> {
        let public = FILES
            .iter()
            .fold(Router::new(), |routes, &(path, content)| {
                let file = get(async move || (headers(media_type(path)), content));
                routes.route(path.trim_end_matches("index.html"), file)
            });
        let private = Router::new()
            .route("/api/inspection", post(inspection))
            .layer(DefaultBodyLimit::max(MAX_REQUEST_BYTES))
            .with_state(service);
        self.server.serve(private, public, self.token).await
    }
}

async fn inspection(State(service): State<Service>, body: Bytes) -> impl IntoResponse {
    let reply = service.reply_to(&body, "action").await;
    (headers("application/json"), reply.text().to_owned())
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

fn headers(media_type: &'static str) -> [(HeaderName, &'static str); 5] {
    [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ]
}
