//! From a description's operations to a tool.

mod body;
mod effect;
mod names;
mod parameters;

use schemarouter_core::{
    CompatibilityNote, EndpointSpec, Error, ErrorCode, Host, Json, Provenance, Result, Schema,
    Severity, ToolKey, ToolSpec, Tree,
    schema::{Bundler, Dialect},
};
use schemarouter_http::{Method, Placement, Url, public_url};

use crate::{
    MAX_DESCRIPTION_BYTES,
    model::{Description, Flaw, Operation, Version},
    wire::Wire,
};

const OPERATIONS_BETWEEN_REPORTS: usize = 500;

pub(crate) struct Importer<'a> {
    bundler: Bundler<'a>,
    /// Places that credentials take, and no argument may.
    reserved: &'a [Placement],
    server: Option<&'a Url>,
    /// What could not be honoured in the operation at hand.
    flaws: Vec<Flaw>,
    notes: Vec<CompatibilityNote>,
}

impl<'a> Importer<'a> {
    pub(crate) fn new(
        description: &Description<'a>,
        reserved: &'a [Placement],
        server: Option<&'a Url>,
    ) -> Self {
        let (dialect, home) = match description.version {
            Version::Swagger => (Dialect::Legacy, "#/definitions/"),
            Version::OpenApi30 => (Dialect::Legacy, "#/components/schemas/"),
            Version::OpenApi31 => (Dialect::Modern, "#/components/schemas/"),
        };
        Self {
            bundler: Bundler::new(description.locator, dialect, home),
            reserved,
            server,
            flaws: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(crate) fn import(
        mut self,
        description: &Description<'a>,
        name: Option<ToolKey>,
        host: &Host,
    ) -> Result<ToolSpec> {
        let root = description.root();
        let info = root.node.at("info");
        let stated =
            |value: &Tree<'_>| Some(value.text().trim().to_owned()).filter(|text| !text.is_empty());
        let mut spec =
            ToolSpec::new(name.unwrap_or_else(|| ToolKey::from_title(info.at("title").text())));
        let about = ["title", "description"]
            .iter()
            .filter_map(|key| stated(info.at(key)));
        spec.description = about.collect::<Vec<_>>().join("\n");
        spec.provenance = Provenance {
            provider: stated(info.at("contact").at("name")).or(stated(info.at("title"))),
            license: ["identifier", "name", "url"]
                .iter()
                .find_map(|key| stated(info.at("license").at(key))),
            protocol_version: Some(description.stated_version.to_owned()),
            api_version: stated(info.at("version")),
            ..Provenance::default()
        };
        let mut operations = description.operations(&mut self.flaws)?;
        if let count @ 1.. = root.node.at("webhooks").members().count() {
            self.flaws.push(Flaw::at(
                &root.at("webhooks"),
                format!("{count} webhooks are left out: they are calls that the API makes"),
            ));
        }
        self.file_flaws(None);
        let (names, mut bytes) = (names::assign(&mut operations), 0);
        for (done, (operation, name)) in operations.into_iter().zip(&names).enumerate() {
            if done % OPERATIONS_BETWEEN_REPORTS == 0 {
                (host.progress)(&format!("importing operation {done} of {}", names.len()));
            }
            let endpoint = self.endpoint(operation, name)?;
            bytes += text_bytes(&endpoint);
            if bytes > MAX_DESCRIPTION_BYTES {
                let message = format!(
                    "its references repeat what they lead to until it is past {} MiB",
                    MAX_DESCRIPTION_BYTES >> 20
                );
                return Err(Error::new(ErrorCode::LimitExceeded, message));
            }
            spec.endpoints.push(endpoint);
        }
        spec.compatibility = self.notes;
        spec.definitions = self.bundler.finish();
        Ok(spec)
    }

    fn endpoint(&mut self, mut operation: Operation<'a>, name: &str) -> Result<EndpointSpec> {
        self.flaws.append(&mut operation.flaws);
        let node = operation.place.node;
        let mut wire = Wire {
            security: operation.security.take(),
            base_path: self.own_server(&operation),
            ..Wire::default()
        };
        let spec = EndpointSpec {
            name: name.to_owned(),
            summary: operation.summary.trim().to_owned(),
            description: operation.description.trim().to_owned(),
            tags: node
                .at("tags")
                .items()
                .iter()
                .filter_map(Tree::as_str)
                .map(str::to_owned)
                .collect(),
            effect: effect::classify(&operation, &mut self.flaws),
            method: Some(operation.method.clone()),
            path: Some(operation.path.to_owned()),
            parameters: self.parameters(&operation, &mut wire),
            body: self.body(&operation, &mut wire),
            output: self.output(&operation, &mut wire),
            deprecated: node.at("deprecated").is_true(),
            unsupported: obstacle(&operation),
            wire: (wire != Wire::default())
                .then(|| Json::of(&wire))
                .transpose()?,
            ..EndpointSpec::default()
        };
        self.file_flaws(Some(name));
        self.notes
            .extend(spec.unsupported.iter().map(|cause| CompatibilityNote {
                endpoint: Some(name.to_owned()),
                location: operation.place.location.clone(),
                severity: Severity::Unsupported,
                message: cause.clone(),
            }));
        Ok(spec)
    }

    /// The base paths to swap for an operation that has its own on the same origin.
    fn own_server(&mut self, operation: &Operation<'_>) -> Option<(String, String)> {
        let server = self.server?;
        let own = server.join(operation.server.as_ref()?).ok()?;
        if own.origin() != server.origin() {
            let message = format!(
                "it names its own server, `{}`; its calls go to the tool's base URL",
                public_url(&own)
            );
            self.flaws.push(Flaw::at(&operation.place, message));
            return None;
        }
        let [usual, own] = [server, &own].map(|url| url.path().trim_end_matches('/').to_owned());
        (usual != own).then_some((usual, own))
    }

    fn file_flaws(&mut self, endpoint: Option<&str>) {
        let of_schemas = self.bundler.take_notes().into_iter().map(|note| Flaw {
            location: note.location,
            message: note.message,
        });
        self.notes.extend(
            self.flaws
                .drain(..)
                .chain(of_schemas)
                .map(|flaw| flaw.degrades(endpoint)),
        );
    }
}

impl Flaw {
    pub(crate) fn degrades(self, endpoint: Option<&str>) -> CompatibilityNote {
        CompatibilityNote {
            endpoint: endpoint.map(str::to_owned),
            location: self.location,
            severity: Severity::Degraded,
            message: self.message,
        }
    }
}

/// The size of the parts that an endpoint may have copied from a shared place.
fn text_bytes(endpoint: &EndpointSpec) -> usize {
    let parameters = endpoint.parameters.iter();
    let words = parameters
        .flat_map(|one| [&one.name, &one.description])
        .chain([&endpoint.name, &endpoint.summary, &endpoint.description])
        .chain(&endpoint.tags);
    let json = endpoint.schemas().map(Schema::json).chain(&endpoint.wire);
    let texts = words.map(String::as_str).chain(json.map(Json::text));
    texts.map(str::len).sum()
}

/// Why the operation cannot run.
fn obstacle(operation: &Operation<'_>) -> Option<String> {
    let node = operation.place.node;
    match operation.method.as_str() {
        _ if !node.is_object() || node.get("$ref").is_some() => {
            Some("its description is missing".to_owned())
        }
        "CONNECT" => Some("CONNECT opens a tunnel".to_owned()),
        method if Method::from_bytes(method.as_bytes()).is_err() => {
            Some("its method is not one of HTTP".to_owned())
        }
        _ => None,
    }
}
