//! One form for the operations of every version. Schemas stay where they are, as places.
//!
//! `openapiv3` knows 3.0 alone and fails a whole document on one odd value, so it is handed small,
//! normalized pieces: a parameter, a status, a server, a security scheme.

mod parameter;
mod security;
mod server;
mod swagger;

use std::collections::{BTreeMap, HashMap};

use openapiv3::StatusCode;
pub(crate) use parameter::Parameter;
use schemarouter_core::{
    Error, ErrorCode, Result, Tree, excerpt,
    schema::{Locator, Place},
};
pub(crate) use security::Scheme;

use crate::wire::Encoding;

/// Through references, a small description can repeat its parts until they fill any memory.
const MAX_PARTS: usize = 1_000_000;
const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Version {
    Swagger,
    OpenApi30,
    /// 3.1 and later.
    OpenApi31,
}

pub(crate) struct Description<'a> {
    pub(crate) locator: &'a Locator<'a>,
    pub(crate) version: Version,
    pub(crate) stated_version: &'a str,
}

/// Something in the description that could not be read.
pub(crate) struct Flaw {
    pub(crate) location: String,
    pub(crate) message: String,
}

impl Flaw {
    pub(crate) fn at(place: &Place<'_>, message: impl Into<String>) -> Self {
        Self {
            location: place.location.clone(),
            message: message.into(),
        }
    }
}

pub(crate) struct Operation<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) method: String,
    pub(crate) path: &'a str,
    pub(crate) summary: &'a str,
    pub(crate) description: &'a str,
    pub(crate) parameters: Vec<Parameter<'a>>,
    pub(crate) body: Option<Body<'a>>,
    /// The media of each successful response that has content.
    pub(crate) responses: Vec<Vec<Media<'a>>>,
    pub(crate) security: Option<Vec<BTreeMap<String, Vec<String>>>>,
    /// The server that it or its path names for itself.
    pub(crate) server: Option<String>,
    pub(crate) flaws: Vec<Flaw>,
}

pub(crate) struct Body<'a> {
    pub(crate) required: bool,
    pub(crate) media: Vec<Media<'a>>,
}

pub(crate) struct Media<'a> {
    pub(crate) media_type: &'a str,
    pub(crate) content: Content<'a>,
    pub(crate) encodings: BTreeMap<String, Encoding>,
}

#[derive(Clone)]
pub(crate) enum Content<'a> {
    /// The place is null where no schema is given.
    Schema(Place<'a>),
    /// Swagger's `formData` parameters.
    Form(Vec<Parameter<'a>>),
}

impl Operation<'_> {
    fn parts(&self) -> usize {
        let bodies = self.body.iter().map(|body| &body.media);
        let media = bodies.chain(&self.responses).flatten();
        let of_media = media.map(|one| match &one.content {
            Content::Form(members) => 1 + one.encodings.len() + members.len(),
            _ => 1 + one.encodings.len(),
        });
        let of_security = self.security.as_ref().map_or(0, Vec::len);
        1 + self.parameters.len() + of_media.sum::<usize>() + of_security + self.flaws.len()
    }
}

impl<'a> Description<'a> {
    pub(crate) fn new(locator: &'a Locator<'a>) -> Result<Self> {
        let root = locator.root().node;
        let stated_version = root
            .get("openapi")
            .or(root.get("swagger"))
            .map_or("", Tree::text);
        let refuse = |message: String| Err(Error::new(ErrorCode::InvalidSource, message));
        let version = match stated_version.split('.').take(2).collect::<Vec<_>>()[..] {
            ["2", ..] => Version::Swagger,
            ["3"] | ["3", "0"] => Version::OpenApi30,
            ["3", _] => Version::OpenApi31,
            [""] if root.get("tools").is_some() => {
                return refuse("this is a tool list, not an OpenAPI description".into())
                    .map_err(|error| error.with_hint("use `add tools`"));
            }
            [""] => {
                return refuse(
                    "not an OpenAPI description: it has no `openapi` or `swagger` version".into(),
                );
            }
            _ => {
                return refuse(format!(
                    "version `{}` is none of Swagger 2.0 and OpenAPI 3",
                    excerpt(stated_version, 20)
                ));
            }
        };
        match root.get("paths") {
            Some(Tree::Object(_)) => {}
            // From 3.1 a description may hold only webhooks or components.
            None if ["components", "webhooks"]
                .iter()
                .any(|key| root.get(key).is_some())
                && version == Version::OpenApi31 => {}
            _ => {
                return refuse(
                    "the description has no `paths` object; the file may be cut short".into(),
                );
            }
        }
        Ok(Self {
            locator,
            version,
            stated_version,
        })
    }

    pub(crate) fn root(&self) -> &Place<'a> {
        self.locator.root()
    }

    /// What `place` refers to, or nothing and a flaw.
    fn follow(&self, place: Place<'a>, flaws: &mut Vec<Flaw>) -> Option<Place<'a>> {
        let broken = |reference| {
            Flaw::at(
                &place,
                format!(
                    "the reference `{}` leads nowhere, so this part is left out",
                    excerpt(reference, 120)
                ),
            )
        };
        self.locator
            .follow(place.clone())
            .map_err(|reference| flaws.push(broken(reference)))
            .ok()
    }

    /// Every operation, sorted by path.
    pub(crate) fn operations(&self, flaws: &mut Vec<Flaw>) -> Result<Vec<Operation<'a>>> {
        let (mut operations, mut parts) = (Vec::new(), 0);
        let Some(paths) = self.follow(self.root().at("paths"), flaws) else {
            return Ok(operations);
        };
        for (path, own) in paths.members().filter(|(path, _)| !path.starts_with("x-")) {
            let referred = own
                .node
                .get("$ref")
                .and_then(|_| self.follow(own.clone(), flaws));
            // What stands beside a path item's reference is added to it.
            let item = |key: &str| {
                referred
                    .as_ref()
                    .filter(|_| own.node.get(key).is_none())
                    .unwrap_or(&own)
                    .at(key)
            };
            let standard = METHODS
                .iter()
                .map(|method| (method.to_uppercase(), item(method)));
            let additional = item("additionalOperations");
            for (method, place) in standard.chain(
                additional
                    .members()
                    .map(|(method, place)| (method.to_owned(), place)),
            ) {
                if *place.node == Tree::Null {
                    continue;
                }
                let operation = self.operation(method, path, place, &item);
                parts += operation.parts();
                if parts > MAX_PARTS {
                    let message = format!(
                        "it has more than {MAX_PARTS} operations, parameters and media types in \
                         all"
                    );
                    return Err(Error::new(ErrorCode::LimitExceeded, message));
                }
                operations.push(operation);
            }
        }
        Ok(operations)
    }

    fn operation(
        &self,
        method: String,
        path: &'a str,
        place: Place<'a>,
        item: &dyn Fn(&str) -> Place<'a>,
    ) -> Operation<'a> {
        let mut flaws = Vec::new();
        let place = self.follow(place.clone(), &mut flaws).unwrap_or(place);
        let inherited = |key: &str| place.node.get(key).unwrap_or_else(|| item(key).node);
        let declared =
            self.declared_parameters([item("parameters"), place.at("parameters")], &mut flaws);
        let (parameters, body) = match self.version {
            Version::Swagger => self.swagger_input(&place, declared, &mut flaws),
            _ => {
                let parameters = declared
                    .iter()
                    .filter_map(|one| self.parameter(one, &mut flaws))
                    .collect();
                let body = self.follow(place.at("requestBody"), &mut flaws);
                let body = body.map(|body| Body {
                    required: body.node.at("required").is_true(),
                    media: self.media(&body, &mut flaws),
                });
                (parameters, body.filter(|body| !body.media.is_empty()))
            }
        };
        Operation {
            summary: inherited("summary").text(),
            description: inherited("description").text(),
            responses: self.responses(&place, &mut flaws),
            security: security::requirements(
                place
                    .node
                    .get("security")
                    .unwrap_or(self.root().node.at("security")),
            ),
            server: server::first_url(inherited("servers")),
            place,
            method,
            path,
            parameters,
            body,
            flaws,
        }
    }

    /// The parameters of the path and then of the operation, whose own replace the path's.
    fn declared_parameters(&self, lists: [Place<'a>; 2], flaws: &mut Vec<Flaw>) -> Vec<Place<'a>> {
        let mut declared: Vec<Place<'a>> = Vec::new();
        let mut positions = HashMap::new();
        for parameter in lists
            .iter()
            .flat_map(Place::items)
            .filter_map(|place| self.follow(place, flaws))
        {
            let identity = ["in", "name"].map(|key| parameter.node.at(key).text());
            let position = *positions.entry(identity).or_insert(declared.len());
            match declared.get_mut(position) {
                Some(earlier) => *earlier = parameter,
                None => declared.push(parameter),
            }
        }
        declared
    }

    fn media(&self, owner: &Place<'a>, flaws: &mut Vec<Flaw>) -> Vec<Media<'a>> {
        let content = owner.at("content");
        let read = |(media_type, place)| {
            let place = self.follow(place, flaws)?;
            let encodings = place
                .node
                .at("encoding")
                .members()
                .map(|(name, stated)| (name.to_owned(), parameter::member_encoding(stated)));
            Some(Media {
                media_type,
                content: Content::Schema(place.at("schema")),
                encodings: encodings.collect(),
            })
        };
        content.members().filter_map(read).collect()
    }

    fn responses(&self, operation: &Place<'a>, flaws: &mut Vec<Flaw>) -> Vec<Vec<Media<'a>>> {
        let responses = operation.at("responses");
        let is_success = |status: &str| {
            matches!(
                serde_json::from_value(status.into()),
                Ok(StatusCode::Code(200..=299) | StatusCode::Range(2))
            )
        };
        // Beside other statuses, `default` describes errors.
        let statuses = responses
            .node
            .members()
            .filter(|(key, _)| !key.starts_with("x-"))
            .count();
        let is_alone = |status: &str| status == "default" && statuses == 1;
        let successes = responses
            .members()
            .filter(|(status, _)| is_success(status) || is_alone(status));
        let read = |(_, place)| {
            let response = self.follow(place, flaws)?;
            let media = match self.version {
                Version::Swagger => self.swagger_output(operation, &response),
                _ => self.media(&response, flaws),
            };
            (!media.is_empty()).then_some(media)
        };
        successes.filter_map(read).collect()
    }
}
