//! How a source has changed since its tool was registered.

use std::collections::{HashMap, HashSet, VecDeque};

use schemarouter_core::{Effect, Endpoint, Json, Parameter, Shape, Tool, ToolKey, Types, listed};
use serde::Serialize;

/// Of each endpoint's arguments and of its output, this many nested values are compared.
const MAX_COMPARED: usize = 2000;

/// The differences between two editions of a tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Drift {
    /// The tool.
    pub tool: ToolKey,
    /// Whether the tool's own description changed.
    pub description_changed: bool,
    /// The endpoints that are new.
    pub added: Vec<Addition>,
    /// The endpoints that are gone, which breaks their callers.
    pub removed: Vec<String>,
    /// The endpoints whose fingerprint changed.
    pub changed: Vec<Change>,
}

/// A new endpoint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Addition {
    /// Its name.
    pub endpoint: String,
    /// The effect that its source claims.
    pub effect: Effect,
}

/// A changed endpoint.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize)]
pub struct Change {
    /// Its name.
    pub endpoint: String,
    /// Whether a call that worked may now fail or mean something else.
    pub breaking: bool,
    /// Whether words that a model reads changed.
    pub description_changed: bool,
    /// Whether its claimed effect changed.
    pub effect_changed: bool,
    /// Each difference, in a line.
    pub details: Vec<String>,
}

impl Drift {
    /// What changed from `old` to `new`.
    pub fn between(old: &Tool, new: &Tool) -> Self {
        let name = |endpoint: &Endpoint| endpoint.spec().name.clone();
        let is_new = |endpoint: &&Endpoint| old.endpoint(&endpoint.spec().name).is_none();
        let pairs = old
            .endpoints()
            .iter()
            .filter_map(|before| Some((before, new.endpoint(&before.spec().name)?)));
        Self {
            tool: old.key().clone(),
            description_changed: old.header().description != new.header().description,
            added: new
                .endpoints()
                .iter()
                .filter(is_new)
                .map(|endpoint| Addition {
                    endpoint: name(endpoint),
                    effect: endpoint.spec().effect,
                })
                .collect(),
            removed: old
                .endpoints()
                .iter()
                .map(name)
                .filter(|name| new.endpoint(name).is_none())
                .collect(),
            changed: pairs
                .filter(|(before, after)| before.fingerprint() != after.fingerprint())
                .map(|(before, after)| Change::between(before, after))
                .collect(),
        }
    }

    /// Whether the two editions are the same.
    pub fn is_empty(&self) -> bool {
        !self.description_changed
            && self.added.is_empty()
            && self.removed.is_empty()
            && self.changed.is_empty()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    /// Callers break when it accepts less.
    Input,
    /// Callers break when it promises less.
    Output,
}

impl Change {
    fn between(old: &Endpoint, new: &Endpoint) -> Self {
        let (before, after) = (old.spec(), new.spec());
        let mut change = Self {
            endpoint: before.name.clone(),
            effect_changed: before.effect != after.effect,
            ..Self::default()
        };
        if change.effect_changed {
            change.note(
                before.effect == Effect::ReadOnly,
                format!("its effect went from {} to {}", before.effect, after.effect),
            );
        }
        if (&before.method, &before.path) != (&after.method, &after.path) {
            let [method, path] =
                [&after.method, &after.path].map(|part| part.as_deref().unwrap_or("-"));
            change.note(true, format!("it is now {method} {path}"));
        }
        if (&before.summary, &before.description) != (&after.summary, &after.description) {
            change.description_changed = true;
            change.note(
                false,
                format!(
                    "its description is now: {} {}",
                    after.summary, after.description
                ),
            );
        }
        if let Some(cause) = after
            .unsupported
            .as_ref()
            .filter(|_| before.unsupported.is_none())
        {
            change.note(true, format!("it can no longer run: {cause}"));
        }
        if before.wire != after.wire {
            change.note(true, "how it is sent or authorized changed".to_owned());
        }
        change.compare_arguments(&old.parameters(), &new.parameters());
        match (old.output(), new.output()) {
            (Some(before), Some(after)) => {
                change.compare_values(Side::Output, String::new(), before, after)
            }
            (Some(_), None) => change.note(false, "its output is no longer declared".to_owned()),
            _ => {}
        }
        if change.details.is_empty() {
            change.note(false, "its schemas changed in other details".to_owned());
        }
        change
    }

    fn note(&mut self, breaking: bool, detail: String) {
        self.breaking |= breaking;
        self.details.push(detail);
    }

    fn compare_arguments(&mut self, old: &[Parameter<'_>], new: &[Parameter<'_>]) {
        let earlier: HashMap<_, _> = old.iter().map(|before| (&before.name, before)).collect();
        let kept: HashSet<_> = new.iter().map(|after| &after.name).collect();
        for before in old.iter().filter(|before| !kept.contains(&before.name)) {
            self.note(true, format!("the argument `{}` is gone", before.name));
        }
        for after in new {
            let name = &after.name;
            let Some(before) = earlier.get(name) else {
                self.note(
                    after.required,
                    format!(
                        "the {} argument `{name}` is new",
                        if after.required {
                            "required"
                        } else {
                            "optional"
                        }
                    ),
                );
                continue;
            };
            if after.required && !before.required {
                self.note(true, format!("the argument `{name}` is now required"));
            }
            if before.location != after.location {
                self.note(
                    false,
                    format!(
                        "the argument `{name}` now travels in the {}",
                        after.location
                    ),
                );
            }
            if before.description != after.description
                && before.shape.description() == after.shape.description()
            {
                self.description_changed = true;
                self.note(
                    false,
                    format!(
                        "the argument `{name}` is now described as: {}",
                        after.description
                    ),
                );
            }
            self.compare_values(
                Side::Input,
                name.to_string(),
                before.shape.clone(),
                after.shape.clone(),
            );
        }
    }

    fn compare_values<'a>(&mut self, side: Side, root: String, old: Shape<'a>, new: Shape<'a>) {
        let mut pending = VecDeque::from([(root, old, new)]);
        let mut seen = HashSet::new();
        for _ in 0..MAX_COMPARED {
            let Some((path, old, new)) = pending.pop_front() else {
                break;
            };
            self.compare_value(side, &path, &old, &new);
            let (old, new) = (old.element(), new.element());
            if (old.definition().zip(new.definition())).is_some_and(|names| !seen.insert(names)) {
                continue;
            }
            let was_required: HashSet<&str> = old.required().collect();
            let inside = |name: &str| {
                if path.is_empty() {
                    name.to_owned()
                } else {
                    format!("{path}.{name}")
                }
            };
            for member in new
                .properties()
                .into_iter()
                .filter(|member| side == Side::Input && member.required)
            {
                if !was_required.contains(member.name) {
                    self.note(
                        true,
                        format!("{} is now required", side.name(&inside(member.name))),
                    );
                }
            }
            for member in old.properties() {
                match new.property(member.name) {
                    Some(after) => pending.push_back((inside(member.name), member.shape, after)),
                    None => self.note(true, format!("{} is gone", side.name(&inside(member.name)))),
                }
            }
        }
    }

    fn compare_value(&mut self, side: Side, path: &str, old: &Shape<'_>, new: &Shape<'_>) {
        let (narrow, wide) = if side == Side::Input {
            (old, new)
        } else {
            (new, old)
        };
        if old.signature() != new.signature() {
            let fits = |narrow: Types, wide: Types| {
                narrow
                    .names()
                    .filter_map(Types::named)
                    .all(|one| wide.admits(one))
            };
            let is_safe = fits(narrow.types(), wide.types())
                && fits(narrow.element().types(), wide.element().types());
            self.note(
                !is_safe,
                format!(
                    "{} went from {} to {}",
                    side.name(path),
                    old.signature(),
                    new.signature()
                ),
            );
        }
        if old.description() != new.description() {
            self.description_changed = true;
            self.note(
                false,
                format!(
                    "{} is now described as: {}",
                    side.name(path),
                    new.description()
                ),
            );
        }
        if side == Side::Output {
            return;
        }
        let (old, new) = (old.element(), new.element());
        let allowed: HashSet<&Json> = new.choices().collect();
        let lost: Vec<_> = old
            .choices()
            .filter(|choice| !allowed.contains(choice))
            .map(Json::plain)
            .collect();
        if !allowed.is_empty() && !lost.is_empty() {
            self.note(
                true,
                format!("{} no longer takes {}", side.name(path), listed(lost)),
            );
        }
        let is_narrower =
            new.range().start() > old.range().start() || new.range().end() < old.range().end();
        if is_narrower
            || (new.pattern().is_some() && new.pattern() != old.pattern())
            || (!allowed.is_empty() && old.choices().next().is_none())
        {
            self.note(true, format!("{} takes fewer values", side.name(path)));
        }
    }
}

impl Side {
    fn name(self, path: &str) -> String {
        match self {
            Self::Input => format!("the argument `{path}`"),
            Self::Output if path.is_empty() => "the output".to_owned(),
            Self::Output => format!("the field `{path}`"),
        }
    }
}
