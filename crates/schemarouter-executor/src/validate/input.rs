//! A call's arguments: declared, complete and of the right form.

use std::collections::BTreeMap;

use jsonschema::{error::ValidationErrorKind, json::JsonText};
use schemarouter_core::{
    BodyPresence, Call, Endpoint, Error, ErrorCode, Json, Parameter, Result, Slot, Upload, excerpt,
    listed,
};

use super::{
    compile::{Purpose, Validator, Validators},
    direction::Direction,
    stack::bounded,
    unions::{Complaint, Step, Union, WHOLE, complaints},
};

/// Unions directly inside unions are looked into this far, which also ends one that holds itself.
const MAX_UNION_NESTING: usize = 8;

/// The arguments, arranged as the invoker needs them.
#[derive(Debug)]
pub(crate) struct Input {
    pub(crate) body: Option<Json>,
    pub(crate) files: BTreeMap<String, Upload>,
}

/// Whether every required argument must be there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completeness {
    Whole,
    Partial,
}

pub(crate) fn check_input(
    call: &Call,
    endpoint: &Endpoint,
    validators: &Validators,
    completeness: Completeness,
) -> Result<Input> {
    let parameters = endpoint.parameters();
    let takes_any_member = || {
        endpoint
            .spread_body()
            .is_some_and(|body| body.other_members().is_some())
    };
    let (mut declared, mut members, mut whole, mut files) =
        (Vec::new(), Vec::new(), None, BTreeMap::new());
    let uploads = call
        .files
        .iter()
        .map(|(name, file)| (name, Json::from(file.name.as_str()), Some(file)));
    for (name, mut value, file) in call
        .arguments
        .iter()
        .map(|(name, value)| (name, value.clone(), None))
        .chain(uploads)
    {
        let parameter = parameters.iter().find(|parameter| parameter.name == *name);
        let slot = match parameter {
            Some(parameter) => parameter.slot,
            None if takes_any_member() => Slot::Member(name),
            None => return Err(undeclared(name, endpoint, &parameters)),
        };
        if let Some(file) = file {
            let key = match slot {
                Slot::Member(key) if !call.arguments.contains_key(name) => key,
                Slot::Body if !call.arguments.contains_key(name) => "",
                _ => return Err(invalid(format!("`{name}` cannot take a file here"))),
            };
            files.insert(key.to_owned(), file.clone());
            if parameter.is_some_and(|parameter| parameter.shape.items().is_some()) {
                value = Json::array([value]);
            }
        }
        match slot {
            Slot::Declared(_) => declared.push((name, value)),
            Slot::Member(key) => members.push((key, value)),
            Slot::Body => whole = Some(value),
        }
    }
    let always_sent = endpoint
        .spec()
        .body
        .as_ref()
        .is_some_and(|body| body.presence != BodyPresence::Optional);
    let sends_members = always_sent || !members.is_empty();
    if completeness == Completeness::Whole {
        require_all(call, endpoint, &parameters, sends_members)?;
    }
    let body = whole.or_else(|| sends_members.then(|| Json::object(members)));

    // A file that is the whole body has no JSON form to check.
    let checked_body = body
        .clone()
        .filter(|_| !files.contains_key(""))
        .map(|body| ("body", body));
    let instance = Json::object(
        [("parameters", Json::object(declared))]
            .into_iter()
            .chain(checked_body),
    );
    let document = JsonText::parse(instance.text().as_bytes())
        .map_err(|error| invalid(format!("the arguments cannot be checked: {error}")))?;
    let route = endpoint.route();
    let validator = validators.get(endpoint, Direction::Input, Purpose::Verdict)?;
    if bounded(route, || validator.is_valid(document.root()))? {
        return Ok(Input { body, files });
    }
    let validator = validators.get(endpoint, Direction::Input, Purpose::Explanation)?;
    let is_about_one = |complaint: &Complaint| {
        complaint.path.len() > 1
            || endpoint.spread_body().is_none()
                && !matches!(complaint.error.kind(), ValidationErrorKind::Required { .. })
    };
    let most = match completeness {
        Completeness::Whole => 1,
        Completeness::Partial => parameters.len() + 2,
    };
    let refusal = bounded(route, || {
        complaints(&validator, WHOLE, instance.text(), most)
            .iter()
            .find(|complaint| completeness == Completeness::Whole || is_about_one(complaint))
            .map(|complaint| explain(complaint, &validator, endpoint, &parameters))
    })?;
    match refusal {
        Some(error) => Err(error),
        None if completeness == Completeness::Partial => Ok(Input { body, files }),
        None => Err(invalid(format!("the arguments of `{route}` are invalid"))),
    }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}

fn undeclared(name: &str, endpoint: &Endpoint, parameters: &[Parameter<'_>]) -> Error {
    let names = || parameters.iter().map(|parameter| &parameter.name);
    let hint = match parameters {
        [] => "it takes none".to_owned(),
        _ => format!("it takes {}", listed(names())),
    };
    invalid(format!(
        "`{}` has no argument `{}`",
        endpoint.route(),
        excerpt(name, 80)
    ))
    .with_hint(hint)
    .suggesting(name, names())
}

fn require_all(
    call: &Call,
    endpoint: &Endpoint,
    parameters: &[Parameter<'_>],
    sends_members: bool,
) -> Result<()> {
    let is_given = |name: &str| call.arguments.contains_key(name) || call.files.contains_key(name);
    let missing: Vec<_> = (parameters.iter())
        .filter(|parameter| parameter.required && !is_given(&parameter.name))
        .filter(|parameter| sends_members || !matches!(parameter.slot, Slot::Member(_)))
        .collect();
    let Some(first) = missing.first() else {
        return Ok(());
    };
    let names = listed(missing.iter().map(|parameter| &parameter.name));
    Err(invalid(format!("`{}` needs {names}", endpoint.route())).with_hint(expectation(first)))
}

fn expectation(parameter: &Parameter<'_>) -> String {
    let mut choices = parameter.shape.choices().map(Json::plain).peekable();
    let values = match choices.peek() {
        Some(_) => format!("one of {}", listed(choices)),
        None => parameter.shape.signature(),
    };
    match excerpt(
        schemarouter_core::first_sentence(parameter.description),
        160,
    ) {
        meaning if meaning.is_empty() => format!("`{}` takes {values}", parameter.name),
        meaning => format!("`{}` takes {values}: {meaning}", parameter.name),
    }
}

fn explain(
    complaint: &Complaint,
    validator: &Validator,
    endpoint: &Endpoint,
    parameters: &[Parameter<'_>],
) -> Error {
    let keys: Vec<String> = complaint.path.iter().map(Step::to_string).collect();
    let is_at = |parameter: &&Parameter<'_>| match (parameter.slot, keys.as_slice()) {
        (Slot::Declared(_), [group, name, ..]) => group == "parameters" && *name == parameter.name,
        (Slot::Member(key), [group, name, ..]) => group == "body" && name == key,
        (Slot::Body, [group, ..]) => group == "body",
        _ => false,
    };
    let rule = excerpt(&nearest_cause(complaint, validator, 0), 300).into_owned();
    let Some(parameter) = parameters.iter().find(is_at) else {
        return invalid(format!(
            "the arguments of `{}` do not fit together: {rule}",
            endpoint.route()
        ));
    };
    let inside = keys
        .iter()
        .skip(if parameter.slot == Slot::Body { 1 } else { 2 });
    let place = inside.fold(parameter.name.to_string(), |place, key| {
        format!("{place}.{key}")
    });
    invalid(format!(
        "the argument `{place}` of `{}` is invalid: {rule}",
        endpoint.route()
    ))
    .with_hint(expectation(parameter))
}

/// Where all alternatives but one are of another type, that one's complaint is the useful one.
fn nearest_cause(complaint: &Complaint, validator: &Validator, depth: usize) -> String {
    let Some(Union { keyword, parts }) = complaint.union() else {
        return complaint.error.masked_with("the value").to_string();
    };
    let value = complaint.error.instance().to_string();
    let firsts: Vec<_> = parts
        .iter()
        .flat_map(|part| complaints(validator, part, &value, 1))
        .collect();
    if firsts.len() < parts.len() {
        return format!(
            "the value is valid under more than one of the schemas listed in the '{keyword}' \
             keyword"
        );
    }
    let mut of_this_type = firsts
        .iter()
        .filter(|first| !matches!(first.error.kind(), ValidationErrorKind::Type { .. }));
    match (of_this_type.next(), of_this_type.next()) {
        (Some(only), None) if only.path.is_empty() && depth < MAX_UNION_NESTING => {
            nearest_cause(only, validator, depth + 1)
        }
        _ => format!(
            "the value is not valid under any of the schemas listed in the '{keyword}' keyword"
        ),
    }
}
