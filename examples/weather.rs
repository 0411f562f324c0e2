//! A Rust function as a tool: `cargo run -p schemarouter-examples --example weather`.
#![expect(clippy::print_stdout, reason = "an example")]

use schemarouter::{Effect, Function, PlanRequest, Router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    city: String,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Weather {
    city: String,
    temperature: f64,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> schemarouter::Result<()> {
    let weather = |Place { city }| Weather {
        city,
        temperature: 20.5,
    };
    let router = Router::new();
    router.add_function(Function::new("current_weather", Effect::ReadOnly, weather))?;
    let request = PlanRequest::new("city temperature").argument("city", "Seoul");
    println!("{}", router.invoke(request).await?[0].data);
    Ok(())
}
