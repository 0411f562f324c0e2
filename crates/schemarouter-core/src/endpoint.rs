//! One endpoint with everything needed to plan, describe and check a call to it.

use std::{borrow::Cow, sync::Arc};

use rustc_hash::FxHashSet;

use crate::{
    BodyPresence, BodySpec, Definitions, Effect, EndpointSpec, FieldPath, FilterLanguage,
    Fingerprint, Json, JsonKind, Location, Route, RouteRule, Shape, Trust, Types,
};

/// An [`EndpointSpec`] with its route, fingerprint and the definitions that it reaches. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Endpoint {
    route: Arc<Route>,
    spec: Arc<EndpointSpec>,
    definitions: Arc<Definitions>,
    fingerprint: Fingerprint,
    rule: Option<Arc<RouteRule>>,
}

/// An argument that a call may give: a declared parameter, a member of the body, or the body.
#[derive(Debug, Clone)]
pub struct Parameter<'a> {
    /// The argument's name.
    pub name: Cow<'a, str>,
    /// Where its value goes.
    pub slot: Slot<'a>,
    /// Where it travels.
    pub location: Location,
    /// Whether a call must give it. A call may still leave out an optional body as a whole.
    pub required: bool,
    /// What it means.
    pub description: &'a str,
    /// The values that it accepts.
    pub shape: Shape<'a>,
    /// Other words for it.
    pub aliases: Vec<&'a str>,
    /// The unit of its value.
    pub unit: Option<&'a str>,
    /// The expression language of its value.
    pub language: Option<FilterLanguage>,
}

/// The part of an endpoint's input that an argument fills.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot<'a> {
    /// The parameter at this index of the spec.
    Declared(usize),
    /// The member of the body with this key.
    Member(&'a str),
    /// The whole body.
    Body,
}

impl Endpoint {
    /// Puts an endpoint together. [`Tool::new`](crate::Tool::new) computes the fingerprint.
    pub fn new(
        route: Route,
        spec: EndpointSpec,
        definitions: Arc<Definitions>,
        fingerprint: Fingerprint,
    ) -> Self {
        Self {
            route: Arc::new(route),
            spec: Arc::new(spec),
            definitions,
            fingerprint,
            rule: None,
        }
    }

    /// The endpoint as local configuration annotates it. The fingerprint stays the source's.
    #[must_use]
    pub fn annotated(mut self, rules: &[RouteRule]) -> Self {
        self.rule = RouteRule::merged(rules, &self.route).map(Arc::new);
        self
    }

    /// Its route.
    pub fn route(&self) -> &Route {
        &self.route
    }

    /// What its source declares.
    pub fn spec(&self) -> &EndpointSpec {
        &self.spec
    }

    /// At least the definitions that its schemas reach.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// Covers the spec and every definition that it reaches.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    pub(crate) fn rule(&self) -> Option<&RouteRule> {
        self.rule.as_deref()
    }

    /// The effect that counts: local configuration's, or else the source's claim if the tool is trusted.
    pub fn effect(&self, trust: Trust) -> Effect {
        self.rule()
            .and_then(|rule| rule.effect)
            .unwrap_or(trust.effect(self.spec.effect))
    }

    /// Other ways to ask for it, from its source and from local configuration.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        let local = self
            .rule()
            .into_iter()
            .flat_map(|rule| rule.aliases.iter().chain(&rule.examples));
        self.spec.aliases.iter().chain(local).map(String::as_str)
    }

    /// The fields that local configuration keeps from every caller.
    pub fn withheld(&self) -> &[FieldPath] {
        self.rule().map_or(&[], |rule| &rule.withhold)
    }

    /// The endpoint with these fields withheld as well.
    #[must_use]
    pub fn withholding(mut self, paths: &[FieldPath]) -> Self {
        if !paths.is_empty() {
            let rule = self
                .rule
                .get_or_insert_with(|| Arc::new(RouteRule::new("*")));
            Arc::make_mut(rule).withhold.extend_from_slice(paths);
        }
        self
    }

    /// The routes that local configuration declares equivalent to it.
    pub fn fallbacks(&self) -> impl Iterator<Item = Route> {
        let declared = self.rule().into_iter().flat_map(|rule| &rule.fallback);
        declared
            .map(|other| match other.endpoint.as_str() {
                "*" => Route::new(&other.tool, &self.route.endpoint),
                _ => other.clone(),
            })
            .filter(|other| *other != *self.route)
    }

    /// Whether anything but the output schema bears on its fields.
    pub fn has_field_facts(&self) -> bool {
        let local = self
            .rule()
            .is_some_and(|rule| !rule.fields.is_empty() || !rule.withhold.is_empty());
        local || !self.spec.fields.is_empty()
    }

    /// The shape of a successful reply, where it is declared.
    pub fn output(&self) -> Option<Shape<'_>> {
        self.spec
            .output
            .as_ref()
            .map(|schema| Shape::of(schema, &self.definitions))
    }

    /// The shape of the body, where its members are arguments under their own names.
    pub fn spread_body(&self) -> Option<Shape<'_>> {
        let BodySpec { schema, presence } = self.spec.body.as_ref()?;
        let shape = Shape::of(schema, &self.definitions);
        let is_record = shape.has_properties() && shape.types().has(Types::OBJECT);
        (is_record || *presence == BodyPresence::Arguments).then_some(shape)
    }

    /// Every argument that a call may give: parameters in their order, then the body's by name.
    pub fn parameters(&self) -> Vec<Parameter<'_>> {
        let declared = self
            .spec
            .parameters
            .iter()
            .enumerate()
            .map(|(index, spec)| {
                let shape = Shape::of(&spec.schema, &self.definitions);
                Parameter {
                    name: spec.name.as_str().into(),
                    slot: Slot::Declared(index),
                    location: spec.location,
                    required: spec.required,
                    description: if spec.description.is_empty() {
                        shape.description()
                    } else {
                        &spec.description
                    },
                    aliases: spec.aliases.iter().map(String::as_str).collect(),
                    unit: spec.unit.as_deref().or(shape.unit()),
                    language: spec.language,
                    shape,
                }
            });
        let mut parameters: Vec<_> = declared.collect();
        if self.spec.body.is_some() {
            let declared = self.spec.parameters.iter();
            let taken: FxHashSet<&str> = declared.map(|spec| spec.name.as_str()).collect();
            parameters.extend(self.body_parameters().into_iter().map(|mut parameter| {
                if taken.contains(&*parameter.name) {
                    parameter.name = format!("body.{}", parameter.name).into();
                }
                parameter
            }));
        }
        for local in self.rule().iter().flat_map(|rule| &rule.parameters) {
            if let Some(parameter) = parameters
                .iter_mut()
                .find(|parameter| parameter.name == local.name)
            {
                parameter
                    .aliases
                    .extend(local.aliases.iter().map(String::as_str));
                parameter.unit = local.unit.as_deref().or(parameter.unit);
            }
        }
        parameters
    }

    fn body_parameters(&self) -> Vec<Parameter<'_>> {
        let Some(body) = &self.spec.body else {
            return Vec::new();
        };
        let always_sent = body.presence != BodyPresence::Optional;
        let Some(record) = self.spread_body() else {
            let shape = Shape::of(&body.schema, &self.definitions);
            return vec![Parameter::in_body("body", Slot::Body, always_sent, shape)];
        };
        let writable = record
            .properties()
            .into_iter()
            .filter(|property| !property.shape.is_read_only());
        let mut parameters: Vec<_> = writable
            .map(|member| {
                Parameter::in_body(
                    member.name,
                    Slot::Member(member.name),
                    member.required,
                    member.shape,
                )
            })
            .collect();
        let mut undeclared = FxHashSet::default();
        for name in record.required() {
            if record.property(name).is_none() && undeclared.insert(name) {
                let anything = record.anything();
                parameters.push(Parameter::in_body(name, Slot::Member(name), true, anything));
            }
        }
        parameters
    }
}

impl<'a> Parameter<'a> {
    fn in_body(name: &'a str, slot: Slot<'a>, required: bool, shape: Shape<'a>) -> Self {
        Self {
            name: name.into(),
            slot,
            location: Location::Body,
            required,
            description: shape.description(),
            aliases: Vec::new(),
            unit: shape.unit(),
            language: None,
            shape,
        }
    }

    /// Reads typed text by the parameter's declared type; see [`read_as`].
    pub fn read(&self, text: &str) -> Json {
        read_as(&self.shape, text)
    }
}

/// Reads typed text by a declared type: `42` is a number only where a number is accepted, and `a,b` a
/// list only where a list is. Text that fits no declared type stays a string for validation to refuse.
pub fn read_as(shape: &Shape<'_>, text: &str) -> Json {
    let types = shape.types();
    let as_json = Json::parse(text).ok().filter(|json| match json.kind() {
        JsonKind::String => false,
        JsonKind::Null => types.has(Types::NULL) || types.is_empty(),
        JsonKind::Boolean => types.admits(Types::BOOLEAN),
        JsonKind::Number => types.has(Types::NUMERIC) || types.is_empty(),
        JsonKind::Array => types.admits(Types::ARRAY),
        JsonKind::Object => types.admits(Types::OBJECT),
    });
    as_json.unwrap_or_else(|| {
        if !types.has(Types::ARRAY) || types.has(Types::STRING) || text.starts_with('[') {
            return text.into();
        }
        let items = shape
            .items()
            .filter(|items| !items.types().has(Types::ARRAY));
        let read = |item: &str| {
            items
                .as_ref()
                .map_or_else(|| item.into(), |items| read_as(items, item))
        };
        Json::array(
            text.split(',')
                .map(str::trim)
                .filter(|item| !item.is_empty())
                .map(read),
        )
    })
}
