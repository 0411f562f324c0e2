//! A `tools/list` result as a tool whose endpoints are the server's tools.

use std::collections::BTreeSet;

use schemarouter_core::{
    BodyPresence, BodySpec, CompatibilityNote, Effect, EndpointSpec, Error, ErrorCode, Json,
    JsonKind, Result, Schema, Severity, ToolKey, ToolSpec, excerpt, schema::Bundler,
};

/// Reads MCP tool definitions. One that is malformed is noted and costs the others nothing. Effects are
/// what the annotations claim.
pub fn read_tool_list(name: ToolKey, tools: &[Json]) -> Result<ToolSpec> {
    let mut spec = ToolSpec::new(name);
    let mut names = BTreeSet::new();
    for (place, tool) in tools.iter().enumerate() {
        let name = text(tool, "name");
        let flaw = if name.is_empty() || name.contains(char::is_control) {
            "a tool has no usable name, and is left out".to_owned()
        } else if !names.insert(name.clone()) {
            format!(
                "a second tool is named `{}`, and is left out",
                excerpt(&name, 80)
            )
        } else {
            let endpoint = endpoint(name, tool, place, &mut spec)?;
            spec.endpoints.push(endpoint);
            continue;
        };
        spec.compatibility
            .push(note(None, format!("#/tools/{place}"), flaw));
    }
    if spec.endpoints.is_empty() && !tools.is_empty() {
        return Err(Error::new(
            ErrorCode::InvalidSource,
            "no entry of the list is an MCP tool with a `name`",
        ));
    }
    Ok(spec)
}

fn endpoint(name: String, tool: &Json, place: usize, spec: &mut ToolSpec) -> Result<EndpointSpec> {
    let mut schema = |member: &str| -> Result<Option<Schema>> {
        let Some(stated) = tool
            .get(member)
            .filter(|stated| stated.kind() != JsonKind::Null)
        else {
            return Ok(None);
        };
        let (schema, notes) =
            Bundler::standalone(&stated, &format!("{name}/{member}"), &mut spec.definitions)?;
        let located = |location: &str| {
            format!(
                "#/tools/{place}/{member}{}",
                location.trim_start_matches('#')
            )
        };
        spec.compatibility.extend(
            notes
                .into_iter()
                .map(|flaw| note(Some(&name), located(&flaw.location), flaw.message)),
        );
        Ok(Some(schema))
    };
    let (input, output) = (schema("inputSchema")?, schema("outputSchema")?);
    let annotations = tool.get("annotations").unwrap_or_default();
    let title = [text(tool, "title"), text(&annotations, "title")]
        .into_iter()
        .find(|title| !title.is_empty());
    Ok(EndpointSpec {
        name,
        summary: title.unwrap_or_default(),
        description: text(tool, "description"),
        effect: claimed_effect(&annotations),
        body: Some(BodySpec {
            schema: input.unwrap_or_default(),
            presence: BodyPresence::Arguments,
        }),
        output,
        ..EndpointSpec::default()
    })
}

fn claimed_effect(annotations: &Json) -> Effect {
    let hint = |name: &str| {
        annotations
            .get(name)
            .and_then(|hint| hint.read::<bool>().ok())
    };
    match (hint("readOnlyHint"), hint("destructiveHint")) {
        (None, None) => Effect::Unclassified,
        (Some(true), _) => Effect::ReadOnly,
        (_, Some(false)) => Effect::Mutating,
        // By the protocol, a tool that writes is destructive unless it says that it is not.
        _ => Effect::Destructive,
    }
}

fn text(object: &Json, member: &str) -> String {
    object
        .get(member)
        .and_then(|value| Some(value.as_str()?.trim().to_owned()))
        .unwrap_or_default()
}

fn note(endpoint: Option<&str>, location: String, message: String) -> CompatibilityNote {
    CompatibilityNote {
        endpoint: endpoint.map(str::to_owned),
        location,
        severity: Severity::Degraded,
        message,
    }
}
