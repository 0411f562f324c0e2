//! The one table of methods. A method's signature is both what `methods` lists and what is enforced.

mod authoring;
mod references;
mod running;
mod snapshots;

use schemarouter::{
    Error, ErrorCode, Json, Result,
    core::{BoxFuture, excerpt, listed},
    evidence::Workspace,
};
use serde::Serialize;

use crate::{
    Service,
    request::{Request, usage},
};

const PAGING: [&str; 4] = ["pointer?", "offset?", "limit?", "max_bytes?"];

struct Method {
    name: &'static str,
    /// Names between spaces. `?` marks an optional one, and `page` stands for those of bounded paging.
    signature: &'static str,
    summary: &'static str,
    handler: Handler,
}

enum Handler {
    /// Shares the workspace with other readers.
    Shared(fn(&Workspace, &Request) -> Result<Json>),
    /// Has the workspace to itself until it is done.
    Exclusive(fn(&mut Workspace, &Request) -> Result<Json>),
    /// Takes the workspace only for as long as it needs it, if at all.
    Unlocked(fn(&Service, &Request) -> Result<Json>),
    /// May wait for the router, and leaves the workspace to others meanwhile.
    Calling(for<'a> fn(&'a Service, &'a Request) -> BoxFuture<'a, Result<Json>>),
}

#[derive(Serialize)]
struct Listing {
    name: &'static str,
    summary: &'static str,
    parameters: Vec<Parameter>,
}

#[derive(Serialize)]
struct Parameter {
    name: &'static str,
    required: bool,
}

const OWN: Method = Method {
    name: "methods",
    signature: "",
    summary: "List every method with its parameters.",
    handler: Handler::Unlocked(|_, _| {
        let listing = |method: &Method| Listing {
            name: method.name,
            summary: method.summary,
            parameters: method.parameters(),
        };
        Json::of(&all().map(listing).collect::<Vec<_>>())
    }),
};

fn all() -> impl Iterator<Item = &'static Method> {
    [
        &[OWN],
        snapshots::METHODS,
        references::METHODS,
        authoring::METHODS,
        running::METHODS,
    ]
    .into_iter()
    .flatten()
}

pub(crate) async fn call(service: &Service, name: &str, request: &Request) -> Result<Json> {
    let method = all().find(|method| method.name == name).ok_or_else(|| {
        Error::new(
            ErrorCode::UnknownMethod,
            format!("there is no method `{}`", excerpt(name, 60)),
        )
        .with_hint("`methods` lists them")
        .suggesting(name, all().map(|method| method.name))
    })?;
    method.check(request)?;
    let request = request.clone();
    match method.handler {
        Handler::Shared(handle) => {
            service
                .apart(move |service| handle(&service.workspace.read(), &request))
                .await
        }
        Handler::Exclusive(handle) => {
            service
                .apart(move |service| handle(&mut service.workspace.write(), &request))
                .await
        }
        Handler::Unlocked(handle) => {
            service
                .apart(move |service| handle(service, &request))
                .await
        }
        Handler::Calling(handle) => handle(service, &request).await,
    }
}

impl Method {
    fn parameters(&self) -> Vec<Parameter> {
        let words = self.signature.split_whitespace();
        let names = words.flat_map(|word| {
            if word == "page" {
                PAGING.to_vec()
            } else {
                vec![word]
            }
        });
        let parameter = |word: &'static str| Parameter {
            name: word.trim_end_matches('?'),
            required: !word.ends_with('?'),
        };
        names.map(parameter).collect()
    }

    fn check(&self, request: &Request) -> Result<()> {
        let parameters = self.parameters();
        let known = || parameters.iter().map(|parameter| parameter.name);
        if let Some(other) = request.names().find(|name| known().all(|own| own != *name)) {
            let takes = if parameters.is_empty() {
                "none".to_owned()
            } else {
                listed(known())
            };
            return Err(usage(format!(
                "`{}` has no parameter `{}`",
                self.name,
                excerpt(other, 60)
            ))
            .with_hint(format!("it takes {takes}"))
            .suggesting(other, known()));
        }
        let is_missing = |parameter: &&Parameter| {
            parameter.required && request.names().all(|name| name != parameter.name)
        };
        match parameters.iter().find(is_missing) {
            Some(missing) => Err(usage(format!("`{}` needs `{}`", self.name, missing.name))),
            None => Ok(()),
        }
    }
}

/// Deletes what the parameter `name` identifies.
fn delete(request: &Request, name: &str, delete: impl FnOnce(&str) -> Result<()>) -> Result<Json> {
    let id: String = request.get(name)?;
    delete(&id).map(|()| Json::object([("deleted", id.into())]))
}
