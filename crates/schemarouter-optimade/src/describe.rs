//! An entry type as two endpoints.

use schemarouter_core::{
    Effect, EndpointSpec, FieldSpec, FilterLanguage, Json, Location, ParameterSpec, Result, Schema,
    first_sentence,
};
use serde_json::{Map, Value, json};

use crate::discover::text;

/// `search_TYPE` and `get_TYPE`, from the reply of `/info/TYPE`.
pub(crate) fn endpoints(entry_type: &str, info: &Json) -> Result<[EndpointSpec; 2]> {
    let mut declared = info
        .get("properties")
        .and_then(|properties| properties.members())
        .unwrap_or_default();
    // The specification fixes these two, whatever a server says of them.
    declared.retain(|name, _| name != "id" && name != "type");
    let mut properties: Map<String, Value> = declared
        .iter()
        .map(|(name, property)| (name.clone(), schema(property)))
        .collect();
    let mut record = json!({"type": "object"});
    if !properties.is_empty() {
        properties.extend(["id", "type"].map(|name| (name.to_owned(), json!({"type": "string"}))));
        record = json!({"type": "object", "required": ["id"], "properties": properties});
    }
    let identifier = FieldSpec {
        path: ["id"].into_iter().collect(),
        identifier: true,
        ..FieldSpec::default()
    };
    let aliased = declared.keys().filter_map(|name| {
        Some(FieldSpec {
            path: [name].into_iter().collect(),
            aliases: vec![alias(name)?],
            ..FieldSpec::default()
        })
    });
    let mut fields: Vec<FieldSpec> = aliased
        .chain((!declared.is_empty()).then_some(identifier))
        .collect();
    fields.sort_by(|left, right| left.path.cmp(&right.path));

    let plural = alias(entry_type)
        .unwrap_or(entry_type.to_owned())
        .replace('_', " ");
    let singular = plural.strip_suffix('s').unwrap_or(&plural);
    let shared = EndpointSpec {
        effect: Effect::ReadOnly,
        method: Some("GET".into()),
        fields,
        ..EndpointSpec::default()
    };
    let is_structures = entry_type == "structures";
    let search = EndpointSpec {
        name: format!("search_{entry_type}"),
        summary: format!("Search {plural}"),
        description: format!(
            "Lists the {plural} whose properties meet a filter. {}",
            text(info, "description").unwrap_or_default()
        )
        .trim()
        .to_owned(),
        aliases: STRUCTURE_ALIASES
            .iter()
            .filter(|_| is_structures)
            .map(|alias| (*alias).to_owned())
            .collect(),
        path: Some(format!("/{entry_type}")),
        parameters: search_parameters()?,
        output: Some(Schema::new(json!({"type": "array", "items": record}))?),
        ..shared.clone()
    };
    let id = parameter(
        "id",
        &format!("The id of the {singular}."),
        json!({"type": "string"}),
    )?;
    let get = EndpointSpec {
        name: format!("get_{entry_type}"),
        summary: format!("Get a {singular}"),
        path: Some(format!("/{entry_type}/{{id}}")),
        parameters: vec![ParameterSpec {
            location: Location::Path,
            required: true,
            ..id
        }],
        output: Some(Schema::new(record)?),
        ..shared
    };
    Ok([search, get])
}

/// What people call the specification's `structures`.
const STRUCTURE_ALIASES: [&str; 4] = [
    "structures containing elements",
    "materials containing",
    "compounds containing",
    "crystals containing",
];

fn search_parameters() -> Result<Vec<ParameterSpec>> {
    let (string, count) = (
        json!({"type": "string"}),
        json!({"type": "integer", "minimum": 0}),
    );
    let filter = parameter(
        "filter",
        r#"An OPTIMADE filter, such as `elements HAS ALL "Si","O" AND nelements<=3`."#,
        string.clone(),
    )?;
    Ok(vec![
        ParameterSpec {
            language: Some(FilterLanguage::Optimade),
            ..filter
        },
        parameter(
            "sort",
            "Properties to sort by, separated by commas; `-` before one means descending.",
            string.clone(),
        )?,
        parameter("page_limit", "The most results of one page.", count.clone())?,
        parameter("page_offset", "How many entries to skip.", count.clone())?,
        parameter(
            "page_number",
            "The page, from 1, on a server that numbers them.",
            count,
        )?,
        parameter(
            "page_cursor",
            "Where to continue, on a server that gives cursors.",
            string,
        )?,
    ])
}

fn parameter(name: &str, description: &str, schema: Value) -> Result<ParameterSpec> {
    Ok(ParameterSpec {
        name: name.into(),
        location: Location::Query,
        description: description.into(),
        schema: Schema::new(schema)?,
        ..ParameterSpec::default()
    })
}

/// A property of version 1.0 or 1.1, with its own type names, or of 1.2, which is JSON Schema. Any
/// property may be null.
fn schema(property: &Json) -> Value {
    let listed = property
        .get("type")
        .and_then(|types| Some(types.items()?.first()?.plain().into_owned()));
    let mut schema = match text(property, "x-optimade-type")
        .or(text(property, "type"))
        .or(listed)
        .as_deref()
    {
        Some("timestamp") => json!({"type": ["string", "null"], "format": "date-time"}),
        Some("float" | "number") => json!({"type": ["number", "null"]}),
        Some("list" | "array") => json!({"type": ["array", "null"]}),
        Some("dictionary" | "object") => json!({"type": ["object", "null"]}),
        Some(same @ ("string" | "integer" | "boolean")) => json!({"type": [same, "null"]}),
        _ => json!({}),
    };
    schema["description"] =
        first_sentence(&text(property, "description").unwrap_or_default()).into();
    if let Some(unit) = unit(property) {
        schema["x-unit"] = unit.into();
    }
    schema
}

/// In version 1.2 a list's unit stands with its items.
fn unit(property: &Json) -> Option<String> {
    let own = text(property, "unit").or(text(property, "x-optimade-unit"));
    own.filter(|unit| !matches!(unit.as_str(), "" | "inapplicable" | "dimensionless"))
        .or_else(|| unit(&property.get("items")?))
}

/// A name in words, where it is not in words already: without its provider's prefix, or with `n` spelled out.
fn alias(name: &str) -> Option<String> {
    match name {
        "nelements" | "nsites" | "nperiodic_dimensions" => Some(format!(
            "number of {}",
            name.strip_prefix('n')?.replace('_', " ")
        )),
        "space_group_it_number" => Some("space group".to_owned()),
        "chemical_formula_reduced" => Some("formula".to_owned()),
        _ => Some(name.strip_prefix('_')?.split_once('_')?.1.replace('_', " ")),
    }
}
