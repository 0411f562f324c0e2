//! A reply against its schema. Live APIs drift from their documents, so a violation fails a call
//! only where it touches what the caller will rely on. No message holds a value of the reply.

use std::collections::BTreeMap;

use jsonschema::{
    ValidationError,
    error::{TypeKind, ValidationErrorKind},
    json::JsonText,
    paths::LocationSegment,
};
use schemarouter_core::{Endpoint, Error, ErrorCode, FieldPath, Result, excerpt};

use super::compile::{Direction, Validators};

const MAX_WARNINGS: usize = 20;

/// The fields that a call asked for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted<'a> {
    /// All that are returned; empty means every field.
    pub(crate) fields: &'a [FieldPath],
    /// Those of them that nobody named.
    pub(crate) supporting: &'a [FieldPath],
    pub(crate) strict: bool,
}

/// What the check found: warnings, and the violation that fails a read, if there is one.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) warnings: Vec<String>,
    pub(crate) failure: Option<Error>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Violation {
    path: FieldPath,
    breach: Breach,
    rule: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Breach {
    WrongType,
    /// Null, or missing.
    Absent,
    /// Not among the values of an `enum` or `const`.
    Unlisted,
    Other,
}

pub(crate) fn check_output(
    text: &str,
    endpoint: &Endpoint,
    wanted: Wanted<'_>,
    validators: &Validators,
) -> Result<Findings> {
    if endpoint.spec().output.is_none() {
        return Ok(Findings::default());
    }
    let route = endpoint.route();
    let document = JsonText::parse(text.as_bytes()).map_err(|error| {
        Error::new(
            ErrorCode::InvalidOutput,
            format!("the reply of `{route}` is not JSON: {error}"),
        )
    })?;
    let validator = validators.get(endpoint, Direction::Output)?;
    let mut counts: BTreeMap<Violation, usize> = BTreeMap::new();
    if !validator.is_valid(document.root()) {
        for mut violation in validator
            .iter_errors(document.root())
            .flat_map(|error| violations(&error))
        {
            // Keys inside a withheld field may be data.
            if let Some(hidden) = endpoint
                .withheld()
                .iter()
                .find(|hidden| hidden.contains(&violation.path))
            {
                violation = Violation {
                    path: hidden.clone(),
                    breach: Breach::Other,
                    rule: "breaks its schema".into(),
                };
            }
            *counts.entry(violation).or_default() += 1;
        }
    }
    let fatal = counts
        .keys()
        .find(|violation| wanted.is_spoiled_by(violation));
    let failure = fatal.map(|violation| {
        Error::new(
            ErrorCode::InvalidOutput,
            format!("the reply of `{route}` breaks its schema: {violation}"),
        )
        .with_hint(
            "the API differs from its description; ask for other fields, or refresh the tool",
        )
    });
    let mut warnings: Vec<String> = (counts.iter().take(MAX_WARNINGS))
        .map(|(violation, count)| match count {
            1 => format!("in the reply, {violation}"),
            _ => format!("in the reply, {violation} ({count} times)"),
        })
        .collect();
    if counts.len() > MAX_WARNINGS {
        warnings.push(format!(
            "the reply breaks its schema in {} more ways",
            counts.len() - MAX_WARNINGS
        ));
    }
    Ok(Findings { warnings, failure })
}

impl Wanted<'_> {
    fn is_spoiled_by(&self, violation: &Violation) -> bool {
        let Violation { path, breach, .. } = violation;
        let replaces_value = matches!(breach, Breach::WrongType | Breach::Absent);
        let touches =
            |field: &FieldPath| field.contains(path) || (replaces_value && path.contains(field));
        let is_returned = self.fields.is_empty() || self.fields.iter().any(touches);
        let mut named = self
            .fields
            .iter()
            .filter(|field| !self.supporting.contains(field));
        self.strict || (*breach == Breach::WrongType && is_returned) || named.any(touches)
    }
}

fn violations(error: &ValidationError<'_>) -> Vec<Violation> {
    let keys = error
        .instance_path()
        .segments()
        .filter_map(|segment| match segment {
            LocationSegment::Property(key) => Some(key.into_owned()),
            LocationSegment::Index(_) => None,
        });
    let path: FieldPath = keys.collect();
    let (path, breach, rule) = match error.kind() {
        ValidationErrorKind::AnyOf { context } => return of_nearest_alternative(error, context),
        ValidationErrorKind::Required { property } => (
            path.child(property.as_str().unwrap_or_default()),
            Breach::Absent,
            "is missing".to_owned(),
        ),
        ValidationErrorKind::Type { .. } | ValidationErrorKind::Enum { .. }
            if error.instance().is_null() =>
        {
            (path, Breach::Absent, "is null".to_owned())
        }
        ValidationErrorKind::Type { kind } => {
            let expected = match kind {
                TypeKind::Single(one) => one.to_string(),
                TypeKind::Multiple(set) => set
                    .iter()
                    .map(|one| one.to_string())
                    .collect::<Vec<_>>()
                    .join(" or "),
            };
            (
                path,
                Breach::WrongType,
                format!("is not of type {expected}"),
            )
        }
        ValidationErrorKind::Enum { .. } | ValidationErrorKind::Constant { .. } => {
            (path, Breach::Unlisted, "is not a listed value".to_owned())
        }
        other => (path, Breach::Other, format!("breaks `{}`", other.keyword())),
    };
    vec![Violation { path, breach, rule }]
}

/// The reply is judged by the alternative that it most likely means: one of its own type, whose tags
/// match, with the fewest complaints.
fn of_nearest_alternative(
    error: &ValidationError<'_>,
    alternatives: &[Vec<ValidationError<'static>>],
) -> Vec<Violation> {
    let judged = alternatives.iter().map(|errors| {
        let is_other_type = errors.iter().any(|inner| {
            matches!(inner.kind(), ValidationErrorKind::Type { .. })
                && inner.instance_path() == error.instance_path()
        });
        let found: Vec<_> = errors.iter().flat_map(violations).collect();
        let wrong_tags = found
            .iter()
            .filter(|violation| violation.breach == Breach::Unlisted)
            .count();
        ((is_other_type, wrong_tags, found.len()), found)
    });
    judged
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, found)| found)
        .unwrap_or_default()
}

impl std::fmt::Display for Violation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.path.keys() {
            [] => write!(formatter, "the top level {}", self.rule),
            _ => write!(
                formatter,
                "`{}` {}",
                excerpt(&self.path.to_string(), 200),
                self.rule
            ),
        }
    }
}
