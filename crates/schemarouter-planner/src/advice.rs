//! Planning with what models have to say. The planner asks none itself: it says what to ask, and takes
//! the answers as data.

use std::sync::Arc;

use schemarouter_core::{
    Candidate, Effect, FieldPath, Plan, PlanRequest, PlannedCall, Result, Route,
};

use crate::{
    Catalog, Loader, Meanings,
    arguments::Grounder,
    evidence,
    index::EntryId,
    rank::{Ranked, Ranker, Scored, phrases},
    words::english::Action,
};

const MAX_LIKELY_FIELDS: usize = 20;

/// What models have said about one request.
#[derive(Debug, Clone, Copy, Default)]
pub struct Advice<'a> {
    /// What a sentence model makes of it.
    pub sense: Option<Sense<'a>>,
    /// The [prospects](Advised::prospects) that are still in the running; any route where empty.
    pub routes: &'a [Route],
    /// Whether a model picked the one route out itself. That settles doubt about a read, never about a write.
    pub is_confirmed: bool,
    /// The fields that a model chose, for the one route.
    pub fields: &'a [FieldPath],
}

/// One sentence model's vectors.
#[derive(Debug, Clone, Copy)]
pub struct Sense<'a> {
    /// Those of each tool of the catalog, in the order of their keys.
    pub tools: &'a [Arc<Meanings>],
    /// The request's [phrases](Catalog::phrases).
    pub phrases: &'a [String],
    /// The vector of each phrase.
    pub vectors: &'a [Vec<f32>],
}

/// A catalog with [`Advice`] about one request.
#[derive(Debug, Clone, Copy)]
pub struct Advised<'a> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) advice: &'a Advice<'a>,
}

/// A route that a model may choose.
#[derive(Debug, Clone)]
pub struct Prospect {
    /// The route.
    pub candidate: Candidate,

    /// The fields that may be wanted, the likeliest first. None where the caller named some, or for a write.
    pub likely_fields: Vec<FieldPath>,
}

/// How much a call to an endpoint could do, by policy, by its source's claim and by its verb.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    Reads,
    SeemsToRead,
    Writes,
    Removes,
}

impl Catalog {
    /// The routes that fit a request, best first. Only its words, concepts and tools are used.
    pub fn search(&self, wanted: &PlanRequest, limit: usize) -> Result<Vec<Candidate>> {
        self.advised(&Advice::default()).search(wanted, limit)
    }

    /// Plans a request. `load` is asked only for the few endpoints whose schemas are needed, once each.
    pub fn plan(&self, wanted: &PlanRequest, load: &Loader<'_>) -> Result<Plan> {
        self.advised(&Advice::default()).plan(wanted, load)
    }

    /// The routes that fit a request, each with the call that the request would make of it.
    pub fn sketch(
        &self,
        wanted: &PlanRequest,
        limit: usize,
        load: &Loader<'_>,
    ) -> Result<Vec<(Candidate, PlannedCall)>> {
        self.advised(&Advice::default()).sketch(wanted, limit, load)
    }

    /// The texts of a request that a sentence model should embed.
    pub fn phrases(&self, wanted: &PlanRequest) -> Result<Vec<String>> {
        Ok(phrases(&self.read(wanted)?))
    }

    /// The catalog with `advice`.
    pub fn advised<'a>(&'a self, advice: &'a Advice<'a>) -> Advised<'a> {
        Advised {
            catalog: self,
            advice,
        }
    }

    fn reach(&self, id: EntryId) -> Reach {
        let entry = self.entry(id);
        match (self.effect(id).unwrap_or_default(), entry.effect) {
            (Effect::ReadOnly, _) => Reach::Reads,
            (Effect::Destructive, _) | (_, Effect::Destructive) => Reach::Removes,
            _ if entry.action == Some(Action::Delete) => Reach::Removes,
            (Effect::Mutating, _) | (_, Effect::Mutating) => Reach::Writes,
            _ if entry.action.is_some_and(Action::is_write) => Reach::Writes,
            _ => Reach::SeemsToRead,
        }
    }

    pub(crate) fn removes(&self, route: &Route) -> bool {
        self.named(&route.endpoint)
            .any(|id| self.route(id) == *route && self.reach(id) == Reach::Removes)
    }

    /// Whether an endpoint is a write by policy, by its source's claim or by its verb.
    pub(crate) fn writes(&self, id: EntryId) -> bool {
        self.reach(id) >= Reach::Writes
    }
}

impl Advised<'_> {
    /// The routes that a model may put in place of a plan's one call, that call's own first. None of the others
    /// removes, or has a stronger effect than that one, and a route that the request names has no rival.
    pub fn prospects(
        &self,
        wanted: &PlanRequest,
        own: &PlannedCall,
        limit: usize,
        load: &Loader<'_>,
    ) -> Result<Vec<Prospect>> {
        let (catalog, request) = (self.catalog, self.catalog.read(wanted)?);
        let ranker = Ranker::new(self, wanted, &request);
        let (whole, route) = (ranker.whole(0), own.route());
        let Some(first) = whole
            .candidates
            .iter()
            .find(|scored| catalog.route(scored.id) == route)
        else {
            return Ok(Vec::new());
        };
        let may_replace = |scored: &&Scored| {
            scored.id != first.id
                && !first.is_named
                && catalog.reach(scored.id) <= catalog.reach(first.id).min(Reach::Writes)
        };
        let mut prospects = Vec::new();
        for scored in [first]
            .into_iter()
            .chain(whole.candidates.iter().filter(may_replace))
            .take(limit)
        {
            let (profile, tokens, reads) = (
                &*catalog.profile(scored.id, load)?,
                whole.ask.tokens.clone(),
                !catalog.writes(scored.id),
            );
            let lacks_evidence = evidence::shortfall(
                &wanted.evidence,
                &catalog.listing(scored.id).provenance,
                &profile.endpoint,
                &[],
            )
            .is_some();
            if scored.id != first.id
                && (lacks_evidence
                    || wanted
                        .fields
                        .iter()
                        .any(|path| profile.endpoint.field(path).is_err()))
            {
                continue;
            }
            let mut grounder = Grounder::new(&request, tokens.clone(), profile);
            let grounded = grounder.ground(wanted, ranker.weights);
            let chooser = ranker.chooser(scored.id, profile, tokens, &grounder, &grounded);
            let most = if reads && wanted.fields.is_empty() {
                MAX_LIKELY_FIELDS
            } else {
                0
            };
            prospects.push(Prospect {
                candidate: ranker.candidate(None, scored.id, scored.share),
                likely_fields: chooser.likeliest(ranker.weights).take(most).collect(),
            });
        }
        Ok(prospects)
    }
}

impl<'r> Ranker<'r> {
    fn is_advised(&self, id: EntryId) -> bool {
        self.advice.routes.contains(&self.catalog.route(id))
    }

    /// The ranking of the whole request with the advised routes first. What may write keeps its rivals,
    /// so that a model's word makes it no surer.
    pub(crate) fn narrowed(&self) -> Option<Ranked<'r>> {
        self.advice.routes.first()?;
        let mut whole = self.whole(0);
        whole
            .candidates
            .sort_by_key(|scored| !self.is_advised(scored.id));
        let advised = whole
            .candidates
            .partition_point(|scored| self.is_advised(scored.id));
        if !whole.candidates[..advised]
            .iter()
            .any(|scored| self.catalog.reach(scored.id) != Reach::Reads)
        {
            whole.candidates.truncate(advised);
        }
        Some(whole)
    }

    pub(crate) fn is_confirmed(&self, id: EntryId) -> bool {
        self.advice.is_confirmed && self.is_advised(id) && self.catalog.reach(id) == Reach::Reads
    }
}
