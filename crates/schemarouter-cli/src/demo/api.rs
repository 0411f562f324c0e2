//! The demo's materials API.

use axum::{
    Router,
    extract::{Path, RawQuery},
    http::{StatusCode, header::CONTENT_TYPE},
    response::IntoResponse,
    routing::get,
};
use schemarouter::{Error, ErrorCode, Result};
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// Formula, crystal system, band gap and density.
const MATERIALS: [(&str, &str, f64, f64); 6] = [
    ("Si", "cubic", 1.12, 2.33),
    ("GaAs", "cubic", 1.42, 5.32),
    ("GaN", "hexagonal", 3.4, 6.15),
    ("ZnO", "hexagonal", 3.37, 5.61),
    ("TiO2", "tetragonal", 3.0, 4.23),
    ("C", "cubic", 5.47, 3.51),
];
/// A photon's energy in eV times its wavelength in nm.
const PLANCK_EV_NM: f64 = 1239.84;

/// Serves on a free port of loopback until the process ends, and gives the description's URL.
pub(super) async fn start() -> Result<String> {
    let failed = |cause: std::io::Error| {
        Error::new(ErrorCode::Io, format!("cannot listen on loopback: {cause}"))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await.map_err(failed)?;
    let address = listener.local_addr().map_err(failed)?;
    let routes = Router::new()
        .route(
            "/openapi.json",
            get(async || reply(include_str!("openapi.json").to_owned())),
        )
        .route("/materials", get(list))
        .route("/materials/{id}", get(one));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(format!("http://{address}/openapi.json"))
}

fn reply(json: String) -> impl IntoResponse {
    ([(CONTENT_TYPE, "application/json")], json)
}

async fn list(RawQuery(query): RawQuery) -> impl IntoResponse {
    let wanted = query
        .as_deref()
        .and_then(|query| query.strip_prefix("crystal_system="));
    reply(
        materials()
            .filter(|material| wanted.is_none_or(|wanted| material["crystal_system"] == wanted))
            .collect::<Value>()
            .to_string(),
    )
}

async fn one(Path(id): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    materials()
        .find(|material| material["id"] == *id)
        .map(|material| reply(material.to_string()))
        .ok_or(StatusCode::NOT_FOUND)
}

fn materials() -> impl Iterator<Item = Value> {
    MATERIALS
        .into_iter()
        .zip(1..)
        .map(|((formula, crystal_system, band_gap, density), number)| {
            let absorbance = |wavelength: u32| {
                let excess = PLANCK_EV_NM / f64::from(wavelength) - band_gap;
                (excess.max(0.0).sqrt() * 1e3).round() / 1e3
            };
            let point = |at| json!({"wavelength": at, "absorbance": absorbance(at)});
            let spectrum = (200..=1100).step_by(25).map(point);
            json!({
                "id": format!("mat-{number}"),
                "formula": formula,
                "crystal_system": crystal_system,
                "band_gap": band_gap,
                "density": density,
                "spectrum": spectrum.collect::<Value>(),
            })
        })
}
