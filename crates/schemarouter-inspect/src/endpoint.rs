//! One endpoint in detail: its arguments, and one level of its field tree.

use schemarouter_core::{
    Endpoint, Field, FieldPath, Json, Location, Parameter, Result, Route, Shape, Trust,
};
use serde::Serialize;

use crate::EndpointView;

/// How deep the members of an object argument are shown.
const MEMBER_DEPTH: usize = 2;

/// One endpoint in detail.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EndpointDetail {
    /// Its route.
    pub route: Route,
    /// The endpoint in brief.
    #[serde(flatten)]
    pub brief: EndpointView,
    /// What it does, in full.
    pub description: String,
    /// Its arguments.
    pub parameters: Vec<ParameterView>,
    /// One level of its output; none where that is not declared.
    pub fields: Vec<FieldView>,
}

/// One argument, or one member of an argument that is an object.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ParameterView {
    /// Its name.
    pub name: String,
    /// Where it travels.
    pub location: Location,
    /// Whether it must be given.
    pub required: bool,
    /// Its type, such as `string` or `integer[]`.
    #[serde(rename = "type")]
    pub signature: String,
    /// Its format, such as `date-time`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// What it means.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The values that it is limited to.
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Json>,
    /// What the tool assumes without it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default: Option<Json>,
    /// The unit of its value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The members of an object, or of each object in a list.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<ParameterView>,
}

/// One output field.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FieldView {
    /// The path that asks for it.
    pub path: FieldPath,
    /// Its type.
    #[serde(rename = "type")]
    pub signature: String,
    /// What it means.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The unit of its value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Other words for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Whether it is declared to identify its record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub identifier: bool,
    /// How many fields are inside it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field_count: Option<usize>,
}

impl EndpointDetail {
    /// The endpoint with the top level of its output.
    pub fn new(endpoint: &Endpoint, trust: Trust) -> Self {
        Self {
            route: endpoint.route().clone(),
            brief: EndpointView::new(endpoint, trust),
            description: endpoint.spec().description.clone(),
            parameters: endpoint
                .parameters()
                .iter()
                .map(|parameter| ParameterView::new(parameter, MEMBER_DEPTH))
                .collect(),
            fields: FieldView::inside(endpoint, &endpoint.root_field()),
        }
    }

    /// The endpoint with the fields inside `path`, or with that field itself where it has none.
    pub fn at(endpoint: &Endpoint, trust: Trust, path: &FieldPath) -> Result<Self> {
        let field = endpoint.field(path)?;
        let mut fields = FieldView::inside(endpoint, &field);
        if fields.is_empty() && !path.keys().is_empty() {
            fields.push(FieldView::new(endpoint, &field));
        }
        Ok(Self {
            fields,
            ..Self::new(endpoint, trust)
        })
    }
}

impl ParameterView {
    fn new(parameter: &Parameter<'_>, depth: usize) -> Self {
        let element = parameter.shape.element();
        let writable = element
            .properties()
            .into_iter()
            .filter(|member| depth > 0 && !member.shape.is_read_only());
        let members = writable.map(|member| {
            let (description, unit) = (member.shape.description(), member.shape.unit());
            let inner = Parameter {
                name: member.name.into(),
                required: member.required,
                description,
                unit,
                shape: member.shape,
                ..parameter.clone()
            };
            Self::new(&inner, depth - 1)
        });
        Self {
            name: parameter.name.to_string(),
            location: parameter.location,
            required: parameter.required,
            signature: parameter.shape.signature(),
            format: element.format().map(str::to_owned),
            description: parameter.description.to_owned(),
            choices: element.choices().cloned().collect(),
            default: parameter.shape.default_value().cloned(),
            unit: parameter.unit.map(str::to_owned),
            members: members.collect(),
        }
    }
}

impl FieldView {
    fn inside<'a>(endpoint: &'a Endpoint, parent: &Field<'a>) -> Vec<Self> {
        endpoint
            .fields_in(parent)
            .iter()
            .map(|field| Self::new(endpoint, field))
            .collect()
    }

    fn new<'a>(endpoint: &'a Endpoint, field: &Field<'a>) -> Self {
        Self {
            path: field.path.clone(),
            signature: field
                .shape
                .as_ref()
                .map_or("any".to_owned(), Shape::signature),
            description: field.description().to_owned(),
            unit: field.unit().map(str::to_owned),
            aliases: field.aliases().map(str::to_owned).collect(),
            identifier: field.is_identifier(),
            field_count: Some(endpoint.fields_in(field).len()).filter(|&count| count > 0),
        }
    }
}
