//! Ranking whole calls: a cheap shortlist, a weighted sum of signals, and a blend over the request's parts.

mod affinity;
mod ask;
mod blend;
mod certainty;
mod needs;
mod sentences;
mod shortlist;
mod signals;

use std::sync::Arc;

use affinity::Affinity;
pub(crate) use ask::Ask;
pub(crate) use blend::{BlendSignals, Blended};
pub(crate) use certainty::{CertaintySignals, certainty};
use schemarouter_core::{Candidate, Error, ErrorCode, PlanRequest, Result, Signal, ToolKey};
pub(crate) use sentences::phrases;
pub(crate) use signals::RankSignals;
use signals::Scorer;

use crate::{
    Advice, Advised, Catalog,
    index::EntryId,
    model::{Weights, flag, rounded, weighted_sum},
    request::Request,
};

/// The longest request, in bytes.
pub const MAX_QUERY_BYTES: usize = 256 << 10;
/// The most candidates of a search.
const MAX_CANDIDATES: usize = 1000;
const SHORTLIST: usize = 64;
const PART_SHORTLIST: usize = 20;
/// What a preferred tool adds to a score: enough to triple its odds.
const PREFERENCE: f32 = 1.1;

/// One endpoint's fit to one ask.
#[derive(Debug, Clone)]
pub(crate) struct Scored {
    /// The endpoint's own entry, also where an alias matched.
    pub(crate) id: EntryId,
    /// Shared, since candidates are sorted and copied far more often than they are read.
    pub(crate) signals: Arc<RankSignals>,
    /// The share of the ask's candidates that are REST resources.
    pub(crate) rest: f32,
    pub(crate) score: f32,
    /// Its share among the ask's candidates.
    pub(crate) share: f32,
    /// Whether the request gives its route or name.
    pub(crate) is_named: bool,
}

impl Scored {
    /// An endpoint that is offered only for what it yields.
    pub(crate) fn unranked(id: EntryId) -> Self {
        Self {
            id,
            signals: Arc::default(),
            rest: 0.0,
            score: 0.0,
            share: 0.0,
            is_named: false,
        }
    }
}

/// An ask with its candidates, best first.
pub(crate) struct Ranked<'r> {
    pub(crate) ask: Ask<'r>,
    pub(crate) candidates: Vec<Scored>,
}

/// The ranking of one request.
pub(crate) struct Ranker<'r> {
    pub(crate) catalog: &'r Catalog,
    pub(crate) wanted: &'r PlanRequest,
    pub(crate) request: &'r Request<'r>,
    pub(crate) advice: &'r Advice<'r>,
    pub(crate) weights: &'r Weights,
    affinity: Affinity,
}

impl Advised<'_> {
    /// As [`Catalog::search`].
    pub fn search(&self, wanted: &PlanRequest, limit: usize) -> Result<Vec<Candidate>> {
        let request = self.catalog.read(wanted)?;
        let ranker = Ranker::new(self, wanted, &request);
        Ok(ranker
            .best(limit)?
            .iter()
            .map(|found| ranker.candidate(found.scored.as_ref(), found.id, found.share))
            .collect())
    }
}

impl Catalog {
    pub(crate) fn read<'q>(&self, wanted: &'q PlanRequest) -> Result<Request<'q>> {
        let size = wanted.query.len() + wanted.concepts.iter().map(String::len).sum::<usize>();
        if size > MAX_QUERY_BYTES {
            let message =
                format!("the request has {size} bytes, and the most is {MAX_QUERY_BYTES}");
            return Err(Error::new(ErrorCode::LimitExceeded, message)
                .with_hint("pass long text as an argument"));
        }
        if wanted.query.trim().is_empty() {
            return Err(Error::new(ErrorCode::Usage, "the request is empty")
                .with_hint("say in words what you want, such as `open issues in acme/app`"));
        }
        let keys = || self.listings.iter().map(|listing| &listing.key);
        let mut named = wanted.tools.iter().chain(&wanted.preferred_tools);
        match named.find(|named| !keys().any(|key| is_within(key, named))) {
            Some(unknown) => Err(Error::unknown_tool(unknown, keys())),
            None => Ok(Request::read(&wanted.query, &wanted.concepts, self.index())),
        }
    }
}

/// Whether `key` is the tool `named`, or in the namespace of that name.
fn is_within(key: &ToolKey, named: &ToolKey) -> bool {
    key == named || key.namespace() == Some(named.as_str())
}

impl<'r> Ranker<'r> {
    pub(crate) fn new(
        &Advised { catalog, advice }: &Advised<'r>,
        wanted: &'r PlanRequest,
        request: &'r Request<'r>,
    ) -> Self {
        Self {
            advice,
            weights: catalog
                .weights
                .as_deref()
                .unwrap_or_else(|| Weights::fitted(advice.sense.is_some())),
            catalog,
            wanted,
            request,
            affinity: Affinity::new(request, catalog.index()),
        }
    }

    pub(crate) fn best(&self, limit: usize) -> Result<Vec<Blended>> {
        if !(1..=MAX_CANDIDATES).contains(&limit) {
            return Err(Error::new(
                ErrorCode::Usage,
                format!("a search gives from 1 to {MAX_CANDIDATES} candidates, not {limit}"),
            ));
        }
        let mut blended = self.blend(&self.whole(limit), &self.parts());
        blended.truncate(limit);
        Ok(blended)
    }

    pub(crate) fn whole(&self, least: usize) -> Ranked<'r> {
        self.rank(
            Ask::new(self.request, 0..self.request.tokens.len()),
            SHORTLIST.max(least),
        )
    }

    pub(crate) fn parts(&self) -> Vec<Ranked<'r>> {
        Ask::parts(self.request)
            .into_iter()
            .map(|ask| self.rank(ask, PART_SHORTLIST))
            .collect()
    }

    pub(crate) fn admits(&self, id: EntryId) -> bool {
        let (tools, key) = (&self.wanted.tools, &self.catalog.listing(id).key);
        (tools.is_empty() || tools.iter().any(|named| is_within(key, named)))
            && self.catalog.effect(id).is_some()
    }

    fn rank(&self, ask: Ask<'r>, length: usize) -> Ranked<'r> {
        let index = self.catalog.index();
        let named = self.named(&ask);
        let mut shortlist =
            shortlist::shortlist(index, &self.affinity, &ask, length, &|id| self.admits(id));
        let heard = self.heard(&ask.tokens);
        let nearest = heard
            .as_ref()
            .map(|heard| heard.nearest(index, length / 3, &|id| self.admits(id)))
            .unwrap_or_default();
        let unlisted: Vec<_> = nearest
            .iter()
            .map(|&(_, id)| id)
            .filter(|id| shortlist.iter().all(|(listed, _)| listed != id))
            .collect();
        shortlist.extend(
            unlisted
                .into_iter()
                .chain(named.iter().copied())
                .map(|id| (id, 0.0)),
        );
        let leading = shortlist
            .iter()
            .take(PART_SHORTLIST)
            .map(|(id, _)| flag(self.catalog.entry(*id).is_resource));
        let rest = leading.clone().sum::<f32>() / leading.count().max(1) as f32;
        let weights = self.weights.for_ranking(rest);
        let mut scorer = Scorer::new(index, &self.affinity, &ask);
        let score = |(id, words_found): (EntryId, f32)| {
            let mut signals = scorer.measure(id, words_found);
            heard
                .iter()
                .for_each(|heard| heard.measure(index, id, &nearest, &mut signals));
            let score = weighted_sum(&weights, &signals.values())
                + PREFERENCE * flag(self.is_preferred(id));
            let (part, entry) = index.entry(id);
            let id = part.first + entry.endpoint;
            Scored {
                id,
                signals: Arc::new(signals),
                rest,
                score,
                share: 0.0,
                is_named: named.contains(&id),
            }
        };
        let mut candidates: Vec<Scored> = shortlist.into_iter().map(score).collect();
        candidates.sort_by(|left, right| {
            left.id
                .cmp(&right.id)
                .then(right.score.total_cmp(&left.score))
        });
        candidates.dedup_by_key(|scored| scored.id);
        candidates.sort_by(|left, right| {
            right
                .is_named
                .cmp(&left.is_named)
                .then(right.score.total_cmp(&left.score))
        });
        let rivals = candidates
            .iter()
            .filter(|scored| scored.is_named || named.is_empty())
            .map(|scored| scored.score);
        let shares: Vec<f32> = shares(rivals);
        candidates
            .iter_mut()
            .zip(shares)
            .for_each(|(scored, share)| scored.share = share);
        Ranked { ask, candidates }
    }

    /// The endpoints that the ask gives by route, by name, or by method and path.
    fn named(&self, ask: &Ask<'_>) -> Vec<EntryId> {
        let by_name = |name: &str| {
            let mut found: Vec<EntryId> = self.catalog.named(name).collect();
            if found.iter().any(|&id| self.catalog.entry(id).name == name) {
                found.retain(|&id| self.catalog.entry(id).name == name);
            }
            found
        };
        let by_route = |text: &str| {
            let of_tool = text.split_once('.').map(|(tool, name)| {
                by_name(name)
                    .into_iter()
                    .filter(|&id| self.catalog.listing(id).key.as_str() == tool)
                    .collect()
            });
            of_tool
                .filter(|found: &Vec<_>| !found.is_empty())
                .unwrap_or_else(|| by_name(text))
        };
        let query = self.request.query.trim();
        let mut found = Vec::new();
        if ask.tokens.len() == self.request.tokens.len() && query.len() <= 512 {
            // Words that only spell a name in another style are left to the signals, unless they are all that is said.
            found = by_route(query);
            found.retain(|&id| {
                !query.contains(' ')
                    || self.catalog.entry(id).name == query
                    || self.catalog.route(id).to_string() == query
            });
            if let Some((method, path)) = query
                .split_once(' ')
                .filter(|(_, path)| path.starts_with('/'))
            {
                let is_it = |id: &EntryId| {
                    let entry = self.catalog.entry(*id);
                    entry.path.as_deref() == Some(path)
                        && entry
                            .method
                            .as_ref()
                            .is_some_and(|own| own.eq_ignore_ascii_case(method))
                };
                found.extend((0..self.catalog.index().len() as EntryId).filter(is_it));
            }
        }
        // Inside a longer request a name counts where it is written exactly, and cannot be a plain word or a value.
        let is_identifier = |text: &str| {
            text.contains(['_', '.', '/'])
                || text.chars().skip(1).any(char::is_uppercase) && text.contains(char::is_lowercase)
        };
        for token in self.request.tokens[ask.tokens.clone()]
            .iter()
            .filter(|token| token.assigned_to.is_none() && is_identifier(token.text))
        {
            let is_exact = |id: &EntryId| token.text.ends_with(&self.catalog.entry(*id).name);
            let is_plain_name = token.form == Some(crate::request::Form::Quoted)
                && !token.text.contains(['_', '.', '/']);
            found.extend(
                by_route(token.text)
                    .into_iter()
                    .filter(|id| is_exact(id) && !is_plain_name),
            );
        }
        found.retain(|&id| self.admits(id));
        found
    }

    pub(crate) fn candidate(&self, scored: Option<&Scored>, id: EntryId, share: f32) -> Candidate {
        let (route, entry) = (self.catalog.route(id), self.catalog.entry(id));
        Candidate {
            tool: route.tool.clone(),
            endpoint: entry.name.clone(),
            route,
            method: entry.method.clone().map(Into::into),
            path: entry.path.clone(),
            summary: entry.summary.clone(),
            effect: self.catalog.effect(id).unwrap_or_default(),
            score: rounded(share),
            explanation: scored
                .map(|scored| self.explain(scored))
                .unwrap_or_default(),
        }
    }

    /// The signals that count, the strongest first.
    pub(crate) fn explain(&self, scored: &Scored) -> Vec<Signal> {
        if !self.wanted.explain {
            return Vec::new();
        }
        let signal = |name: &str, value: f32, weight: f32| Signal {
            name: name.to_owned(),
            value: rounded(value),
            contribution: rounded(value * weight),
        };
        let terms = RankSignals::NAMES
            .iter()
            .zip(scored.signals.values())
            .zip(self.weights.for_ranking(scored.rest));
        let mut signals: Vec<Signal> = terms
            .map(|((name, value), weight)| signal(name, value, weight))
            .collect();
        signals.push(signal(
            "preferred_tool",
            flag(self.is_preferred(scored.id)),
            PREFERENCE,
        ));
        signals.retain(|signal| signal.contribution != 0.0);
        signals.sort_by(|left, right| right.contribution.abs().total_cmp(&left.contribution.abs()));
        signals.splice(
            0..0,
            scored
                .is_named
                .then(|| signal("named_in_request", 1.0, 0.0)),
        );
        signals
    }

    fn is_preferred(&self, id: EntryId) -> bool {
        self.wanted
            .preferred_tools
            .iter()
            .any(|named| is_within(&self.catalog.listing(id).key, named))
    }
}

/// Scores as shares that add up to one.
pub(crate) fn shares(scores: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let best = scores.clone().fold(f32::NEG_INFINITY, f32::max);
    let odds: Vec<f32> = scores.map(|score| (score - best).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}
