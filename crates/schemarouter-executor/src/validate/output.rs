//! A reply against its schema. Live APIs drift from their documents, so a violation fails a call
//! only where it touches what the caller will rely on. No message holds a value of the reply.

use std::collections::{BTreeMap, BTreeSet};

use jsonschema::{
    ValidationError,
    error::{TypeKind, ValidationErrorKind},
    json::JsonTextNode,
};
use schemarouter_core::{Endpoint, Error, ErrorCode, FieldPath, Result, excerpt};

use super::{
    compile::{Purpose, Validator, Validators},
    direction::Direction,
    stack::{bounded, has_room},
    unions::{Complaint, Step, Union, WHOLE, complaints},
};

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

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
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
    root: JsonTextNode<'_>,
    endpoint: &Endpoint,
    wanted: Wanted<'_>,
    validators: &Validators,
) -> Result<Findings> {
    if endpoint.spec().output.is_none() {
        return Ok(Findings::default());
    }
    let route = endpoint.route();
    let validator = validators.get(endpoint, Direction::Output, Purpose::Verdict)?;
    let mut counts: BTreeMap<Violation, usize> = BTreeMap::new();
    if !bounded(route, || validator.is_valid(root))? {
        let validator = validators.get(endpoint, Direction::Output, Purpose::Explanation)?;
        for (_, mut violation) in bounded(route, || violations(&validator, text))? {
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
        // A reply at the very limit of nesting cannot be explained, and is invalid all the same.
        if counts.is_empty() {
            let whole = Violation {
                path: FieldPath::default(),
                breach: Breach::WrongType,
                rule: "breaks its schema".into(),
            };
            counts.insert(whole, 1);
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

/// Where a value lies in the reply.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// With the indexes of lists, so that it tells one item from another.
    steps: Vec<Step>,
    path: FieldPath,
}

impl Place {
    /// The place of a complaint about the value here.
    fn of(&self, complaint: &Complaint) -> Self {
        let steps = [&self.steps[..], &complaint.path].concat();
        let keys = steps.iter().filter_map(|step| match step {
            Step::Member(key) => Some(key),
            Step::Item(_) => None,
        });
        Self {
            path: keys.collect(),
            steps,
        }
    }
}

/// What one part of a schema has against a value.
#[derive(Clone, Default)]
struct Judgement {
    is_other_type: bool,
    /// A value that breaks one rule by way of several keywords is here once.
    found: BTreeSet<(Place, Violation)>,
    /// The failed unions further in, each with its value. They are looked into only if this part is
    /// the one that the value means.
    open: BTreeMap<(Place, Union), String>,
}

fn violations(validator: &Validator, text: &str) -> BTreeSet<(Place, Violation)> {
    let mut judge = Judge {
        validator,
        depth: 0,
        judged: BTreeMap::new(),
    };
    let mut all = judge.part(WHOLE, text, &Place::default());
    // Outer places sort first, so none comes up twice.
    while let Some(((place, union), value)) = all.open.pop_first() {
        let nearest = judge.nearest_alternative(union, &value, &place);
        all.found.extend(nearest.found);
        all.open.extend(nearest.open);
    }
    all.found
}

struct Judge<'a> {
    validator: &'a Validator,
    /// How many unions are being looked into.
    depth: usize,
    /// What became of each union met since the outermost of those, as several alternatives may lead to
    /// one. It is empty while one is being looked into, since an alternative may refer back to its own.
    judged: BTreeMap<(Place, Union), Judgement>,
}

impl Judge<'_> {
    fn part(&mut self, part: &str, value: &str, place: &Place) -> Judgement {
        let mut judgement = Judgement::default();
        for complaint in complaints(self.validator, part, value, usize::MAX) {
            let (place, is_here) = (place.of(&complaint), complaint.path.is_empty());
            let error = &complaint.error;
            let Some(union) = complaint.union() else {
                judgement.is_other_type |=
                    is_here && matches!(error.kind(), ValidationErrorKind::Type { .. });
                let violation = violation(error, place.path.clone());
                judgement.found.insert((place, violation));
                continue;
            };
            let value = error.instance().to_string();
            if !is_here && value.starts_with(['{', '[']) {
                judgement.open.insert((place, union), value);
                continue;
            }
            let nearest = self.nearest_alternative(union, &value, &place);
            judgement.is_other_type |= is_here && nearest.is_other_type;
            judgement.found.extend(nearest.found);
            judgement.open.extend(nearest.open);
        }
        judgement
    }

    /// The reply is judged by the alternative that it most likely means: one of its own type, whose
    /// tags match, with the fewest complaints.
    fn nearest_alternative(&mut self, union: Union, value: &str, place: &Place) -> Judgement {
        let (parts, entry) = (union.parts.clone(), (place.clone(), union));
        match self.judged.get(&entry) {
            Some(known) => return known.clone(),
            None if !has_room() => return Judgement::default(),
            None => self.judged.insert(entry.clone(), Judgement::default()),
        };
        self.depth += 1;
        let judged = parts.iter().map(|part| self.part(part, value, place));
        let nearest = judged.min_by_key(
            |Judgement {
                 is_other_type,
                 found,
                 open,
             }| {
                let wrong_tags = found
                    .iter()
                    .filter(|(_, violation)| violation.breach == Breach::Unlisted);
                (*is_other_type, wrong_tags.count(), found.len(), open.len())
            },
        );
        let nearest = nearest.unwrap_or_default();
        self.depth -= 1;
        match self.depth {
            0 => self.judged.clear(),
            _ => drop(self.judged.insert(entry, nearest.clone())),
        }
        nearest
    }
}

fn violation(error: &ValidationError<'_>, path: FieldPath) -> Violation {
    let (path, breach, rule) = match error.kind() {
        ValidationErrorKind::Required { property } => (
            path.child(property.as_str().unwrap_or_default()),
            Breach::Absent,
            "is missing".to_owned(),
        ),
        ValidationErrorKind::Type { .. }
        | ValidationErrorKind::Enum { .. }
        | ValidationErrorKind::Constant { .. }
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
    Violation { path, breach, rule }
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
