//! What a run was asked to do. It is noted before anything is sent, so that a receipt names the
//! schemas that the calls were really checked against.

use std::collections::BTreeMap;

use schemarouter_core::{
    Arguments, Call, CallResult, Effect, Error, ErrorCode, FieldPath, Fingerprint, Json, Outcome,
    Plan, Result, Route, Run, Tree,
};
use schemarouter_evidence::{Publication, Receipt, ResultToKeep, Runs};
use serde::Serialize;

use crate::Router;

/// What a run is about to do.
#[derive(Debug, Clone)]
pub struct Intent {
    plan: Result<Json>,
    /// One a call, with no edition for a call that the executor is going to refuse.
    editions: Vec<(Route, Option<Edition>)>,
}

/// What came of keeping a run. Neither is set where it had no result.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize)]
pub struct Kept {
    /// Its receipt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Receipt>,
    /// Why it could not be kept. The run happened all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_kept: Option<Error>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Edition {
    pub(super) schema: Fingerprint,
    tool: Fingerprint,
    effect: Effect,
}

/// The plan of a call that was made by its route.
#[derive(Serialize)]
struct DirectCall<'a> {
    route: &'a Route,
    arguments: &'a Arguments,
    fields: &'a [FieldPath],
    files: BTreeMap<&'a str, &'a str>,
    schema_fingerprint: Option<Fingerprint>,
}

impl Intent {
    /// The intent of running `plan`.
    pub fn of_plan(router: &Router, plan: &Plan) -> Self {
        let editions = plan.calls.iter().map(|call| {
            let schema = call.schema_fingerprint;
            let edition = Edition::of(router, &call.route());
            (
                call.route(),
                edition.map(|edition| Edition { schema, ..edition }),
            )
        });
        Self {
            plan: Json::of(plan),
            editions: editions.collect(),
        }
    }

    /// The intent of making `call`, which is tied to its endpoint as that is now.
    pub fn of_call(router: &Router, call: &mut Call) -> Self {
        let edition = Edition::of(router, &call.route);
        call.fingerprint = call.fingerprint.or(edition.map(|edition| edition.schema));
        let files = call
            .files
            .iter()
            .map(|(argument, file)| (&**argument, &*file.name));
        Self {
            plan: Json::of(&DirectCall {
                route: &call.route,
                arguments: &call.arguments,
                fields: &call.fields,
                files: files.collect(),
                schema_fingerprint: call.fingerprint,
            }),
            editions: vec![(call.route.clone(), edition)],
        }
    }

    /// Whether every call is read-only, so that the run can be repeated.
    pub fn only_reads(&self) -> bool {
        self.editions
            .iter()
            .filter_map(|(_, edition)| *edition)
            .all(|edition| edition.effect == Effect::ReadOnly)
    }

    /// Keeps the results of `run` that succeeded.
    pub fn keep(&self, router: &Router, run: &Run, runs: &Runs) -> Kept {
        let publication = self.publication(router, run);
        match publication.and_then(|run| run.map(|run| runs.publish(&run)).transpose()) {
            Ok(receipt) => Kept {
                receipt,
                not_kept: None,
            },
            Err(error) => Kept {
                receipt: None,
                not_kept: Some(error),
            },
        }
    }

    pub(crate) fn publication(&self, router: &Router, run: &Run) -> Result<Option<Publication>> {
        let succeeded = |(result, _): &(&CallResult, _)| {
            result.outcome == Outcome::Done && result.error.is_none()
        };
        let to_keep = |(result, (meant, edition)): (&CallResult, &(Route, Option<Edition>))| {
            let route = Route::new(&result.tool, &result.endpoint);
            // A receipt names the route that answered, even if that is not the one that was asked.
            let edition = if route == *meant {
                *edition
            } else {
                Edition::of(router, &route)
            };
            let Edition { schema, tool, .. } = edition.ok_or_else(|| {
                Error::new(
                    ErrorCode::StalePlan,
                    format!("`{route}` changed while it was called"),
                )
            })?;
            let mut units = result.units.clone();
            let data = Tree::parse(result.data.text())?;
            add_units(
                router,
                &route,
                &FieldPath::default(),
                vec![&data],
                &mut units,
            );
            Ok(ResultToKeep {
                route,
                schema_fingerprint: schema,
                tool_fingerprint: tool,
                data: result.data.clone(),
                attachments: result.attachments.clone(),
                units,
                partial: result.next_page.is_some(),
            })
        };
        let done = run.results.iter().zip(&self.editions).take_while(succeeded);
        let results: Vec<ResultToKeep> = done.map(to_keep).collect::<Result<_>>()?;
        let (run_id, plan) = (run.run_id.clone(), self.plan.clone()?);
        Ok((!results.is_empty()).then_some(Publication {
            run_id,
            plan,
            results,
        }))
    }
}

impl Edition {
    pub(super) fn of(router: &Router, route: &Route) -> Option<Self> {
        let endpoint = router.describe(route, &FieldPath::default()).ok()?.brief;
        let tool = router.tool(&route.tool).ok()?;
        Some(Self {
            schema: endpoint.fingerprint,
            tool: tool.fingerprint,
            effect: endpoint.effect,
        })
    }
}

/// A result names the units of the fields that were asked for; this adds those of all that it holds.
fn add_units(
    router: &Router,
    route: &Route,
    path: &FieldPath,
    mut values: Vec<&Tree<'_>>,
    units: &mut BTreeMap<FieldPath, String>,
) {
    let mut records = Vec::new();
    while let Some(value) = values.pop() {
        values.extend(value.items());
        records.extend(value.is_object().then_some(value));
    }
    let described = records
        .first()
        .and_then(|_| router.describe(route, path).ok());
    for field in described.into_iter().flat_map(|detail| detail.fields) {
        let held: Vec<_> = records
            .iter()
            .filter_map(|record| record.get(field.path.name()))
            .collect();
        if !held.is_empty() && field.path != *path {
            add_units(router, route, &field.path, held, units);
            units.extend(field.unit.map(|unit| (field.path, unit)));
        }
    }
}
