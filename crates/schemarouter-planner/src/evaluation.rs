//! Scoring searches and plans against labelled requests.

use std::collections::BTreeMap;

use schemarouter_core::{
    Candidate, FieldPath, Json, JsonKind, Plan, PlanStatus, PlannedCall, ToolKey,
};
use serde::{Deserialize, Serialize};

/// A plan is narrow with at most this many fields.
const NARROW: usize = 12;

/// A labelled request.
#[derive(Debug, Clone, Deserialize)]
pub struct Case {
    /// The request.
    pub query: String,
    /// The endpoints that answer it; none where it is out of scope.
    pub expect: Vec<Expected>,
    /// The acceptable values of the first endpoint's arguments, by dotted name.
    #[serde(default)]
    pub arguments: Option<BTreeMap<String, Vec<Json>>>,
    /// Whether any other argument is wrong.
    #[serde(default)]
    pub complete: bool,
    /// The fields of the first endpoint that are needed.
    #[serde(default)]
    pub fields: Vec<FieldPath>,
}

/// An endpoint, by name or by method and path.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expected {
    /// Its tool.
    pub tool: ToolKey,
    /// Its name.
    #[serde(default)]
    pub endpoint: Option<String>,
    /// Its method.
    #[serde(default)]
    pub method: Option<String>,
    /// Its path.
    #[serde(default)]
    pub path: Option<String>,
}

impl Expected {
    /// Whether this is the endpoint described.
    pub fn is(
        &self,
        tool: &ToolKey,
        endpoint: &str,
        method: Option<&str>,
        path: Option<&str>,
    ) -> bool {
        let agrees = |stated: &Option<String>, found: Option<&str>| {
            stated.as_deref().is_none_or(|stated| Some(stated) == found)
        };
        self.tool == *tool
            && agrees(&self.endpoint, Some(endpoint))
            && agrees(&self.method, method)
            && agrees(&self.path, path)
    }

    fn is_call(&self, call: &PlannedCall) -> bool {
        self.is(
            &call.tool,
            &call.endpoint,
            call.method.as_deref(),
            call.path.as_deref(),
        )
    }
}

impl Case {
    /// Whether `value` is right for the argument `name`; nothing where the labels do not say.
    pub fn accepts(&self, name: &str, value: &Json) -> Option<bool> {
        match self.arguments.as_ref()?.get(name) {
            Some(acceptable) => Some(
                acceptable
                    .iter()
                    .any(|acceptable| spelling(acceptable) == spelling(value)),
            ),
            None => self.complete.then_some(false),
        }
    }
}

/// One spelling for `5`, `5.0`, `"5"` and `["5"]`.
fn spelling(value: &Json) -> String {
    match value.items().as_deref() {
        Some([only]) => spelling(only),
        _ if value.kind() == JsonKind::String => value.plain().to_lowercase(),
        _ => schemarouter_core::Tree::parse(value.text())
            .unwrap_or_default()
            .canonical()
            .text()
            .to_lowercase(),
    }
}

/// Each figure by name, from 0 to 1. One that no case bears on is absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Figures(pub BTreeMap<&'static str, f64>);

/// Running totals over cases.
#[derive(Debug, Clone, Default)]
pub struct Scorecard(BTreeMap<&'static str, (f64, usize)>);

impl Scorecard {
    /// The figures' names, in the order of a report.
    pub const FIGURES: [&str; 10] = [
        "ndcg@10",
        "recall@1",
        "recall@5",
        "decided",
        "right",
        "rejected",
        "arg_right",
        "arg_found",
        "fields",
        "narrow",
    ];
    /// How many candidates a search should give for scoring.
    pub const DEPTH: usize = 10;

    /// Counts one case, and says whether its plan went to a wrong route or to none.
    pub fn add(&mut self, case: &Case, candidates: &[Candidate], plan: &Plan) -> bool {
        let is_decided = matches!(plan.status, PlanStatus::Ready | PlanStatus::NeedsArguments);
        let is_right = plan
            .calls
            .first()
            .is_some_and(|call| case.expect.iter().any(|expected| expected.is_call(call)));
        if is_decided {
            self.count("right", is_right);
        }
        let Some(first) = case.expect.first() else {
            self.count("rejected", !is_decided);
            return is_decided;
        };
        self.add_ranking(case, candidates);
        if case.expect.len() == 1 {
            self.count("decided", is_decided);
        }
        if let Some(call) = plan.calls.first().filter(|call| first.is_call(call)) {
            self.add_arguments(case, call);
            self.add_fields(case, call);
        }
        !is_right
    }

    fn add_ranking(&mut self, case: &Case, candidates: &[Candidate]) {
        let is_hit = |found: &Candidate| {
            case.expect.iter().any(|one| {
                one.is(
                    &found.tool,
                    &found.endpoint,
                    found.method.as_deref(),
                    found.path.as_deref(),
                )
            })
        };
        let hits: Vec<usize> = (0..candidates.len().min(Self::DEPTH))
            .filter(|&place| is_hit(&candidates[place]))
            .collect();
        let gain = |place: usize| 1.0 / (place as f64 + 2.0).log2();
        let ideal: f64 = (0..case.expect.len().min(Self::DEPTH)).map(gain).sum();
        self.measure(
            "ndcg@10",
            hits.iter().copied().map(gain).sum::<f64>() / ideal,
        );
        for (figure, depth) in [("recall@1", 1), ("recall@5", 5)] {
            self.measure(
                figure,
                hits.iter().filter(|&&place| place < depth).count() as f64
                    / case.expect.len() as f64,
            );
        }
    }

    fn add_arguments(&mut self, case: &Case, call: &PlannedCall) {
        let Some(labels) = &case.arguments else {
            return;
        };
        let mut pending: Vec<(String, Json)> = call.arguments.clone().into_iter().collect();
        let mut found = Vec::new();
        while let Some((name, value)) = pending.pop() {
            if let Some(members) = value.members().filter(|_| !labels.contains_key(&name)) {
                pending.extend(
                    members
                        .into_iter()
                        .map(|(key, member)| (format!("{name}.{key}"), member)),
                );
            } else if let Some(is_right) = case.accepts(&name, &value) {
                self.count("arg_right", is_right);
                found.extend(is_right.then_some(name));
            }
        }
        labels
            .keys()
            .for_each(|name| self.count("arg_found", found.contains(name)));
    }

    fn add_fields(&mut self, case: &Case, call: &PlannedCall) {
        if !case.fields.is_empty() {
            let is_named =
                |needed: &FieldPath| call.fields.iter().any(|chosen| needed.contains(chosen));
            let is_kept = |needed: &FieldPath| {
                is_named(needed) || call.fields.iter().any(|chosen| chosen.contains(needed))
            };
            self.count(
                "fields",
                call.fields.is_empty() || case.fields.iter().all(is_kept),
            );
            self.count(
                "narrow",
                call.fields.len() <= NARROW && case.fields.iter().all(is_named),
            );
        }
    }

    fn count(&mut self, figure: &'static str, holds: bool) {
        self.measure(figure, f64::from(u8::from(holds)));
    }

    fn measure(&mut self, figure: &'static str, value: f64) {
        let (sum, count) = self.0.entry(figure).or_default();
        (*sum, *count) = (*sum + value, *count + 1);
    }

    /// The mean of each figure.
    pub fn figures(&self) -> Figures {
        Figures(
            self.0
                .iter()
                .map(|(figure, (sum, count))| (*figure, sum / *count as f64))
                .collect(),
        )
    }

    /// The mean over several sets, each counting once; `right` is pooled over their plans.
    pub fn mean<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Figures {
        let mut all = Self::default();
        for (&figure, &(sum, count)) in sets.into_iter().flat_map(|set| &set.0) {
            let total = all.0.entry(figure).or_default();
            let (sum, count) = if figure == "right" {
                (sum, count)
            } else {
                (sum / count as f64, 1)
            };
            *total = (total.0 + sum, total.1 + count);
        }
        all.figures()
    }
}
