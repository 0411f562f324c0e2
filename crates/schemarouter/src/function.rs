//! Rust functions as tools, with schemas derived from their types.

use std::{fmt::Display, future::Future, sync::Arc};

use schemarouter_core::{
    BodyPresence, BodySpec, BoxFuture, Effect, EndpointSpec, Error, ErrorCode, Failure, FieldSpec,
    Invocation, Invoker, Json, Payload, Reply, Result, Schema, Shape, ToolKey, ToolSpec, Types,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};

type Handler = dyn Fn(&str) -> Result<BoxFuture<'static, Result<String, Failure>>> + Send + Sync;

/// A function as a tool with one endpoint of the same name.
///
/// Its arguments are the fields of its input type, whose doc comments describe them; the type's own
/// comment describes the function.
#[derive(Clone)]
pub struct Function {
    key: String,
    endpoint: EndpointSpec,
    schemas: [Json; 2],
    handler: Arc<Handler>,
}

impl Function {
    /// A plain function. It runs on a thread of its own, so it may block.
    pub fn new<I, O>(
        name: &str,
        effect: Effect,
        function: impl Fn(I) -> O + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + Send + 'static,
        O: Serialize + JsonSchema + Send + 'static,
    {
        let function = Arc::new(function);
        Self::with(name, effect, move |input: I| {
            let function = function.clone();
            async move {
                tokio::task::spawn_blocking(move || function(input))
                    .await
                    .map_err(panicked)
            }
        })
    }

    /// An asynchronous function that may fail. An error means that it did not do what was asked.
    pub fn asynchronous<I, O, E, F>(
        name: &str,
        effect: Effect,
        function: impl Fn(I) -> F + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema + Send + 'static,
        O: Serialize + JsonSchema + Send + 'static,
        E: Display,
        F: Future<Output = Result<O, E>> + Send + 'static,
    {
        Self::with(name, effect, move |input: I| {
            let running = function(input);
            async move {
                let failed = Error::new(ErrorCode::ToolFailed, "the function failed");
                running.await.map_err(|cause| Failure {
                    explanation: cause.to_string(),
                    ..Failure::refused(failed)
                })
            }
        })
    }

    fn with<I, O, F>(
        name: &str,
        effect: Effect,
        function: impl Fn(I) -> F + Send + Sync + 'static,
    ) -> Self
    where
        I: DeserializeOwned + JsonSchema,
        O: Serialize + JsonSchema,
        F: Future<Output = Result<O, Failure>> + Send + 'static,
    {
        let settings = SchemaSettings::draft2020_12;
        let input = settings()
            .for_deserialize()
            .into_generator()
            .into_root_schema_for::<I>();
        let output = settings()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<O>();
        let description = input
            .get("description")
            .and_then(|text| text.as_str())
            .unwrap_or_default()
            .to_owned();
        let handler = move |arguments: &str| {
            let input = serde_json::from_str(arguments).map_err(|cause| {
                Error::new(
                    ErrorCode::InvalidArguments,
                    format!("the function cannot take these arguments: {cause}"),
                )
            })?;
            let running = function(input);
            let written = |output: O| {
                serde_json::to_string(&output).map_err(|cause| {
                    Failure::unknown(Error::new(ErrorCode::InvalidOutput, cause.to_string()))
                })
            };
            Ok(Box::pin(async move { running.await.and_then(written) }) as BoxFuture<'static, _>)
        };
        Self {
            key: name.to_owned(),
            endpoint: EndpointSpec {
                description,
                effect,
                ..EndpointSpec::default()
            },
            schemas: [input, output].map(|schema| schema.to_value().into()),
            handler: Arc::new(handler),
        }
    }

    /// Says what it does, in place of the input type's comment.
    #[must_use]
    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.endpoint.description = description.into();
        self
    }

    /// Adds another way to ask for it.
    #[must_use]
    pub fn alias(mut self, alias: impl Into<String>) -> Self {
        self.endpoint.aliases.push(alias.into());
        self
    }

    /// Adds facts about an output field, such as its unit.
    #[must_use]
    pub fn field(mut self, field: FieldSpec) -> Self {
        self.endpoint.fields.push(field);
        self
    }

    pub(crate) fn into_tool(self) -> Result<(ToolSpec, Arc<dyn Invoker>)> {
        let key: ToolKey = self.key.parse()?;
        let mut endpoint = EndpointSpec {
            name: key.name().to_owned(),
            ..self.endpoint
        };
        let mut spec = ToolSpec::new(key);
        let [input, output] = self.schemas.map(Schema::new);
        let (input, output) = (input?, output?);
        let types = Shape::of(&input, &spec.definitions).types();
        let presence = if types == Types::OBJECT {
            BodyPresence::Arguments
        } else {
            BodyPresence::Required
        };
        endpoint.body = (types != Types::NULL).then_some(BodySpec {
            schema: input,
            presence,
        });
        endpoint.output = Some(output);
        spec.endpoints.push(endpoint);
        Ok((spec, Arc::new(Native(self.handler))))
    }
}

impl std::fmt::Debug for Function {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Function").field(&self.key).finish()
    }
}

fn panicked(_: tokio::task::JoinError) -> Failure {
    Failure::unknown(Error::new(ErrorCode::ToolFailed, "the function panicked"))
}

struct Native(Arc<Handler>);

impl Invoker for Native {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            Ok(Payload::Json((self.0)(call.body.map_or("null", Json::text))?.await?).into())
        })
    }

    fn is_remote(&self) -> bool {
        false
    }
}
