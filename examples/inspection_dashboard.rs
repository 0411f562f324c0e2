//! A stored registry, one traced run, the live view and a dashboard:
//! `cargo run -p schemarouter-examples --example inspection_dashboard`.
#![expect(clippy::print_stdout, reason = "an example")]

use std::{path::PathBuf, sync::Arc};

use clap::Parser;
use schemarouter::{
    Effect, Function, Json, Router, SqliteRegistry, SqliteTraces, inspect::inspect_activity,
};

#[derive(Parser)]
struct Files {
    #[arg(long, default_value = "artifacts/inspection-demo/registry.sqlite3")]
    registry: PathBuf,
    #[arg(long, default_value = "artifacts/inspection-demo/traces.sqlite3")]
    traces: PathBuf,
    #[arg(long, default_value = "artifacts/inspection-demo/dashboard.html")]
    output: PathBuf,
}

/// Get the current weather of a city.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    city: String,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Weather {
    city: String,
    temperature: f64,
    humidity: f64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> schemarouter::Result<()> {
    let files = Files::parse();
    let traces = Arc::new(SqliteTraces::open(&files.traces)?);
    let router = Router::builder()
        .registry(Arc::new(SqliteRegistry::open(&files.registry)?))
        .traces(traces.clone())
        .build();
    let weather = |Place { city }| Weather {
        city,
        temperature: 20.5,
        humidity: 0.4,
    };
    router.add_function(Function::new("current_weather", Effect::ReadOnly, weather))?;
    router.invoke("current temperature in Seoul").await?;

    let live = router.inspect()?;
    println!("{}", Json::of(&live)?.pretty());
    schemarouter_dashboard::write_dashboard(
        &files.output,
        &live.registry,
        Some(&inspect_activity(&*traces)?),
    )?;
    for path in [files.registry, files.traces, files.output] {
        println!("wrote {}", path.display());
    }
    Ok(())
}
