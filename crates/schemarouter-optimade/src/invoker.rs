//! Sending a search or a look-up, and flattening the reply.

use schemarouter_core::{
    BoxFuture, Error, ErrorCode, Failure, Invocation, Invoker, Json, JsonKind, Location, Payload,
    Reply, Result, excerpt,
};
use schemarouter_http::{Client, Method, Request, Response, Url, encode, parse_url};

use crate::discover::{below, link, text};

const MAX_WARNINGS: usize = 20;

pub(crate) struct OptimadeInvoker(pub(crate) Client);

impl Invoker for OptimadeInvoker {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let url = call.page_url.map_or_else(|| self.url(&call), parse_url)?;
            let response = self
                .0
                .send(Request::for_call(Method::GET, url, &call))
                .await
                .map_err(with_details)?;
            self.flatten(&call, response)
        })
    }
}

impl OptimadeInvoker {
    fn url(&self, call: &Invocation<'_>) -> Result<Url> {
        let spec = call.endpoint.spec();
        let mut path = spec
            .path
            .as_deref()
            .unwrap_or_default()
            .trim_start_matches('/')
            .to_owned();
        let mut pairs = Vec::new();
        for (parameter, value) in spec
            .parameters
            .iter()
            .filter_map(|parameter| Some((parameter, call.arguments.get(&parameter.name)?.plain())))
        {
            match (parameter.location, &*value) {
                (Location::Path, "" | "." | "..") => {
                    return Err(Error::new(
                        ErrorCode::InvalidArguments,
                        "`id` is part of the path, and cannot be empty, `.` or `..`",
                    ));
                }
                (Location::Path, id) => path = path.replace("{id}", &encode(id)),
                (_, value) => pairs.push(format!("{}={}", parameter.name, encode(value))),
            }
        }
        let mut wanted: Vec<String> = call
            .fields
            .iter()
            .filter_map(|field| field.keys().first())
            .map(|name| encode(name))
            .collect();
        wanted.sort();
        wanted.dedup();
        pairs.extend(
            wanted
                .first()
                .map(|_| format!("response_fields={}", wanted.join(","))),
        );
        let mut url = below(self.0.base(), &path);
        url.set_query(pairs.first().map(|_| pairs.join("&")).as_deref());
        Ok(url)
    }

    fn flatten(
        &self,
        call: &Invocation<'_>,
        Response { url, mut reply, .. }: Response,
    ) -> Result<Reply, Failure> {
        let refuse = |code, message: &str| Failure::refused(Error::new(code, message));
        let members = match &reply.payload {
            Payload::Unreadable(_) => return Ok(reply),
            Payload::Json(text) | Payload::Text(text) => Json::parse(text)
                .ok()
                .and_then(|json| json.members())
                .unwrap_or_default(),
            _ => Default::default(),
        };
        let data = members.get("data").ok_or_else(|| {
            refuse(
                ErrorCode::InvalidOutput,
                "the reply is not an OPTIMADE document with `data`",
            )
        })?;
        let data = match data.items() {
            _ if data.kind() == JsonKind::Null => {
                return Err(refuse(
                    ErrorCode::ToolFailed,
                    "the database has no entry with that id",
                ));
            }
            Some(entries) => Json::array(entries.iter().map(flat)),
            None => flat(data),
        };
        reply.payload = Payload::Json(data.text().to_owned());
        let meta = members.get("meta").cloned().unwrap_or_default();
        let warnings = meta
            .get("warnings")
            .and_then(|warnings| warnings.items())
            .unwrap_or_default();
        reply.warnings.extend(
            warnings
                .iter()
                .take(MAX_WARNINGS)
                .map(|warning| format!("the provider warns: {}", excerpt(&detail(warning), 400))),
        );
        if let more @ 1.. = warnings.len().saturating_sub(MAX_WARNINGS) {
            reply
                .warnings
                .push(format!("the provider gives {more} more warnings"));
        }
        let next = members
            .get("links")
            .and_then(|links| self.0.resolve(&url, &link(links, "next")?));
        let has_more = meta
            .get("more_data_available")
            .and_then(|more| more.read::<bool>().ok())
            .unwrap_or(next.is_some());
        reply.next_page = has_more.then(|| {
            next.map(|next| self.0.next_page(call, &next))
                .unwrap_or_default()
        });
        reply.warnings.extend(
            meta.get("data_returned")
                .filter(|count| has_more && count.kind() == JsonKind::Number)
                .map(|count| format!("{count} entries match")),
        );
        Ok(reply)
    }
}

/// An entry's `id`, `type` and attributes as one object.
fn flat(entry: &Json) -> Json {
    let Some(mut members) = entry.members() else {
        return entry.clone();
    };
    let mut attributes = members
        .shift_remove("attributes")
        .and_then(|attributes| attributes.members())
        .unwrap_or_default();
    attributes.retain(|name, _| !members.contains_key(name));
    Json::object(
        members
            .into_iter()
            .filter(|(_, value)| value.kind() != JsonKind::Null)
            .chain(attributes),
    )
}

fn detail(problem: &Json) -> String {
    text(problem, "detail")
        .or(text(problem, "title"))
        .unwrap_or(problem.to_string())
}

/// An error document starts with `meta`, which would crowd its details out of the explanation.
fn with_details(mut failure: Failure) -> Failure {
    if let Some(errors) = Json::parse(&failure.explanation)
        .ok()
        .and_then(|reply| reply.get("errors")?.items())
    {
        failure.explanation = errors.iter().map(detail).collect::<Vec<_>>().join("; ");
    }
    failure
}
