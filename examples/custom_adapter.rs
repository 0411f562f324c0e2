//! A source adapter of your own: a CSV file becomes a tool that looks rows up by their first column.
//! `cargo run -p schemarouter-examples --example custom_adapter`.
#![expect(clippy::print_stdout, reason = "an example")]

use std::{path::PathBuf, sync::Arc};

use schemarouter::{
    Effect, Error, ErrorCode, Json, Result, Router,
    core::{
        Binding, BoxFuture, EndpointSpec, Failure, Host, Imported, Invocation, Invoker,
        ParameterSpec, Payload, Reply, Schema, SourceAdapter, SourceSettings, ToolSpec, Trust,
    },
};
use serde_json::json;

/// What a user says to add a table. It is stored with the tool, so it holds no secret.
#[derive(serde::Serialize, serde::Deserialize)]
struct Table {
    name: String,
    path: PathBuf,
}

impl SourceSettings for Table {
    const ADAPTER: &'static str = "csv";
}

impl Table {
    fn open(&self) -> Result<(Vec<String>, csv::Reader<std::fs::File>)> {
        let mut reader = csv::Reader::from_path(&self.path).map_err(unreadable)?;
        Ok((
            reader
                .headers()
                .map_err(unreadable)?
                .iter()
                .map(str::to_owned)
                .collect(),
            reader,
        ))
    }
}

fn unreadable(cause: csv::Error) -> Error {
    Error::new(
        ErrorCode::InvalidSource,
        format!("cannot read the table: {cause}"),
    )
}

struct CsvAdapter;

impl SourceAdapter for CsvAdapter {
    fn kind(&self) -> &str {
        Table::ADAPTER
    }

    /// Describes the tool. The router fingerprints, indexes and stores what this returns.
    fn read<'a>(&'a self, settings: &'a Json, _: &'a Host) -> BoxFuture<'a, Result<Imported>> {
        Box::pin(async move {
            let table: Table = settings.read()?;
            let (columns, _) = table.open()?;
            let properties: serde_json::Map<_, _> = columns
                .iter()
                .map(|column| (column.clone(), json!({"type": "string"})))
                .collect();
            let key = ParameterSpec {
                name: columns.first().cloned().unwrap_or_default(),
                required: true,
                schema: Schema::new(json!({"type": "string"}))?,
                ..ParameterSpec::default()
            };
            let mut spec = ToolSpec::new(table.name.parse()?);
            spec.endpoints.push(EndpointSpec {
                name: format!("get_{}", key.name),
                effect: Effect::ReadOnly,
                parameters: vec![key],
                output: Some(Schema::new(
                    json!({"type": "object", "properties": properties}),
                )?),
                ..EndpointSpec::default()
            });
            let binding = Binding {
                target: table.path.display().to_string(),
                settings: settings.clone(),
            };
            // Reading a file changes nothing, whatever the file says, so the effect is trusted.
            Ok(Imported {
                spec,
                trust: Trust::Trusted,
                binding: Some(binding),
                refresh: Some(settings.clone()),
            })
        })
    }

    fn connect(&self, binding: &Binding, _: &Host) -> Result<Arc<dyn Invoker>> {
        Ok(Arc::new(binding.settings.read::<Table>()?))
    }
}

impl Invoker for Table {
    /// Sees only calls that passed policy and validation, and need not project its reply.
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let (columns, mut reader) = self.open()?;
            let wanted = call
                .arguments
                .values()
                .next()
                .map(Json::plain)
                .unwrap_or_default();
            let rows: Vec<_> = reader
                .records()
                .collect::<Result<_, _>>()
                .map_err(unreadable)?;
            let row = rows.iter().find(|row| row.get(0) == Some(&wanted));
            let row = row.ok_or_else(|| {
                Failure::refused(Error::new(ErrorCode::ToolFailed, "no such row"))
            })?;
            Ok(Payload::Json(
                Json::object(columns.iter().zip(row.iter().map(Json::from))).to_string(),
            )
            .into())
        })
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let router = Router::builder().adapter(CsvAdapter).build();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/planets.csv").into();
    router
        .add(&Table {
            name: "planets".to_owned(),
            path,
        })
        .await?;
    println!(
        "{}",
        router.invoke("number of moons of the planet Mars").await?[0].data
    );
    Ok(())
}
