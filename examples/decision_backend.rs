//! A closure that settles which route is meant:
//! `cargo run -p schemarouter-examples --example decision_backend`.
#![expect(clippy::print_stdout, reason = "an example")]

use schemarouter::{
    Effect, Function, Router,
    core::model::{DecisionPolicy, DecisionRequest},
};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> schemarouter::Result<()> {
    let policy = DecisionPolicy {
        enabled: true,
        endpoint_selection: true,
        ..Default::default()
    };
    let indoor = |request: &DecisionRequest| {
        let ids = request.options.iter().map(|option| option.id.clone());
        Ok(ids.filter(|id| id.contains("indoor")).collect())
    };
    let router = Router::builder().decision_backend(indoor, policy).build();

    // Words alone cannot tell these two apart.
    for (name, degrees) in [("indoor_temperature", 21), ("outdoor_temperature", 4)] {
        let read = move |Nothing {}| degrees;
        router.add_function(Function::new(name, Effect::ReadOnly, read))?;
    }
    let result = &router.invoke("temperature").await?[0];
    println!("{} is {}", result.endpoint, result.data);
    Ok(())
}
