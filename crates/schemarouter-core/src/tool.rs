//! A checked, fingerprinted tool.

use std::sync::Arc;

use crate::{
    Definitions, Endpoint, EndpointSpec, Error, ErrorCode, Fingerprint, Json, Result, Route,
    ToolKey, ToolSpec, Tree, excerpt, schema::DefinitionDigests,
};

/// A [`ToolSpec`] that was checked, with its endpoints sorted by name and fingerprinted. Immutable.
#[derive(Debug, Clone)]
pub struct Tool {
    header: Arc<ToolSpec>,
    definitions: Arc<Definitions>,
    endpoints: Arc<[Endpoint]>,
    fingerprint: Fingerprint,
}

impl Tool {
    /// Checks `spec` and computes its fingerprints.
    pub fn new(mut spec: ToolSpec) -> Result<Self> {
        let definitions = Arc::new(std::mem::take(&mut spec.definitions));
        let mut specs = std::mem::take(&mut spec.endpoints);
        specs.sort_by(|left, right| left.name.cmp(&right.name));
        check(&specs)
            .map_err(|message| Error::new(ErrorCode::InvalidSource, message).about(&spec.name))?;
        let digests = DefinitionDigests::new(&definitions);
        let mut endpoints = Vec::with_capacity(specs.len());
        for mut endpoint in specs {
            if let Some(wire) = endpoint.wire.take() {
                endpoint.wire = Some(Tree::parse(wire.text())?.canonical());
            }
            let reached = digests.reached_from(endpoint.schemas());
            let fingerprint =
                Fingerprint::of([Json::of(&endpoint)?.text().as_bytes(), reached.as_ref()]);
            let route = Route::new(&spec.name, &endpoint.name);
            endpoints.push(Endpoint::new(
                route,
                endpoint,
                definitions.clone(),
                fingerprint,
            ));
        }
        Ok(Self::assemble(spec, definitions, endpoints))
    }

    /// Puts together a tool whose endpoints were fingerprinted before, as a store does.
    pub fn assemble(
        header: ToolSpec,
        definitions: Arc<Definitions>,
        endpoints: Vec<Endpoint>,
    ) -> Self {
        let own = Fingerprint::of([&header.description]);
        let fingerprint = Fingerprint::of(
            [own]
                .into_iter()
                .chain(endpoints.iter().map(Endpoint::fingerprint)),
        );
        Self {
            header: Arc::new(header),
            definitions,
            endpoints: endpoints.into(),
            fingerprint,
        }
    }

    /// The tool's key.
    pub fn key(&self) -> &ToolKey {
        &self.header.name
    }

    /// The spec without its endpoints and definitions.
    pub fn header(&self) -> &ToolSpec {
        &self.header
    }

    /// The shared schemas.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// The endpoints, sorted by name.
    pub fn endpoints(&self) -> &[Endpoint] {
        &self.endpoints
    }

    /// The endpoint called `name`.
    pub fn endpoint(&self, name: &str) -> Option<&Endpoint> {
        let place = self
            .endpoints
            .binary_search_by(|endpoint| endpoint.spec().name.as_str().cmp(name));
        self.endpoints.get(place.ok()?)
    }

    /// Covers the description and every endpoint's fingerprint.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The whole spec again.
    pub fn to_spec(&self) -> ToolSpec {
        ToolSpec {
            endpoints: self
                .endpoints
                .iter()
                .map(|endpoint| endpoint.spec().clone())
                .collect(),
            definitions: Definitions::clone(&self.definitions),
            ..ToolSpec::clone(&self.header)
        }
    }
}

fn check(sorted: &[EndpointSpec]) -> Result<(), String> {
    if let Some(pair) = sorted.windows(2).find(|pair| pair[0].name == pair[1].name) {
        return Err(format!(
            "two endpoints are named `{}`",
            excerpt(&pair[0].name, 80)
        ));
    }
    for endpoint in sorted {
        let name = excerpt(&endpoint.name, 80);
        if name.is_empty() || endpoint.name.contains(char::is_control) {
            return Err(format!(
                "the endpoint name {name:?} is empty or holds a control character"
            ));
        }
        let mut names: Vec<&str> = endpoint
            .parameters
            .iter()
            .map(|parameter| &*parameter.name)
            .collect();
        names.sort_unstable();
        if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!(
                "`{name}` has two parameters named `{}`",
                excerpt(pair[0], 80)
            ));
        }
    }
    Ok(())
}
