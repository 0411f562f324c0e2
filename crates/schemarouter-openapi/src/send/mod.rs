//! The invoker: a checked call becomes an HTTP request.

mod body;
mod headers;
mod paging;
mod style;
mod url;

use std::collections::BTreeMap;

pub(crate) use headers::{is_authority_header, is_protocol_header};
use schemarouter_core::{
    BoxFuture, Error, ErrorCode, Failure, Host, Invocation, Invoker, Json, JsonKind, Location,
    Reply, Result, Shape, Types,
};
use schemarouter_http::{Client, Method, Request, parse_url};

use crate::{
    bind::Destination,
    wire::{Encoding, Wire},
};

pub(crate) struct HttpInvoker(Client);

/// A declared parameter with its value.
struct Argument<'a> {
    /// The argument's own name.
    label: &'a str,
    /// Its name on the wire.
    name: &'a str,
    location: Location,
    value: &'a Json,
    encoding: Encoding,
}

impl HttpInvoker {
    pub(crate) fn new(destination: Destination, host: &Host) -> Result<Self> {
        Client::new(destination.base_url, destination.credentials, host.clone()).map(Self)
    }

    fn request(&self, call: &Invocation<'_>) -> Result<Request> {
        let spec = call.endpoint.spec();
        let wire: Wire = spec
            .wire
            .as_ref()
            .map(Json::read)
            .transpose()?
            .unwrap_or_default();
        let (Some(method), Some(path)) = (
            spec.method
                .as_ref()
                .and_then(|method| method.parse::<Method>().ok()),
            &spec.path,
        ) else {
            return Err(Error::new(
                ErrorCode::Unsupported,
                format!("`{}` has no HTTP method and path", call.endpoint.route()),
            ));
        };
        let values = spec.parameters.iter().filter_map(|parameter| {
            let value = call
                .arguments
                .get(&parameter.name)
                .filter(|value| value.kind() != JsonKind::Null)?;
            // JSON Schema takes `7.0` for an integer, and a server that reads it from a URL does not.
            let is_integer = || {
                Shape::of(&parameter.schema, call.endpoint.definitions())
                    .types()
                    .has(Types::INTEGER)
            };
            let whole = value.text().strip_suffix(".0").filter(|_| is_integer());
            Some((
                parameter,
                whole
                    .and_then(|whole| Json::parse(whole).ok())
                    .unwrap_or(value.clone()),
            ))
        });
        let values: Vec<_> = values.collect();
        let given = values.iter().map(|(parameter, value)| {
            let encoding = wire.parameters.get(&parameter.name);
            Argument {
                label: &parameter.name,
                name: encoding
                    .and_then(|encoding| encoding.name.as_deref())
                    .unwrap_or(&parameter.name),
                location: parameter.location,
                value,
                encoding: encoding.cloned().unwrap_or_default(),
            }
        });
        let arguments: Vec<_> = given.collect();
        let url = match call.page_url {
            Some(link) => parse_url(link)?,
            None => url::build(self.0.base(), path, &wire, &arguments)?,
        };
        let mut request = Request::for_call(method, url, call);
        request.headers = headers::build(&wire, &arguments)?;
        request.body = body::build(call, &wire)?;
        if let Some(alternatives) = &wire.security {
            let chosen = self.choose(alternatives);
            request.schemes = Some(
                chosen
                    .iter()
                    .flat_map(|schemes| schemes.keys())
                    .cloned()
                    .collect(),
            );
            request.scopes = chosen
                .iter()
                .flat_map(|schemes| schemes.values())
                .flatten()
                .cloned()
                .collect();
        }
        Ok(request)
    }

    /// The first set of schemes that the credentials cover, or else the one that they cover most of.
    fn choose<'w>(
        &self,
        alternatives: &'w [BTreeMap<String, Vec<String>>],
    ) -> Option<&'w BTreeMap<String, Vec<String>>> {
        let is_held = |name: &&String| {
            self.0
                .credentials()
                .iter()
                .any(|held| held.scheme.as_ref() == Some(*name))
        };
        let lack = |schemes: &&BTreeMap<String, Vec<String>>| {
            let held = schemes.keys().filter(is_held).count();
            (held == 0, schemes.len() - held)
        };
        alternatives
            .iter()
            .filter(|schemes| !schemes.is_empty())
            .min_by_key(lack)
    }
}

impl Invoker for HttpInvoker {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let request = self.request(&call)?;
            let method = request.method.clone();
            let mut response = self.0.send(request).await?;
            let mut next_page = paging::next_page(&self.0, &call, &response);
            // A link found after a 303 is meant for GET, and must not be sent the call's body.
            if let Some(next) = next_page.as_mut().filter(|_| response.method != method) {
                next.url = None;
            }
            response.reply.next_page = next_page;
            Ok(response.reply)
        })
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
