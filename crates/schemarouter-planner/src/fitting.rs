//! What `cargo xtask fit` learns from: the signals behind each judgement, for one labelled request.
//! It is no stable interface.

use std::sync::Arc;

use schemarouter_core::{FieldPath, Json, PlanRequest, Result, Route};

use crate::{
    Advised, Catalog, Loader,
    arguments::Grounder,
    index::EntryId,
    rank::{Ranked, Ranker, Scored},
};
pub use crate::{
    model::{Judgement, Weights},
    words::{
        table::{TableRow, pack_table},
        vector::DIMENSIONS,
    },
};

/// What is known about a request.
pub trait Labels {
    /// The right routes; none where the request is out of scope. Arguments and fields are the first one's.
    fn routes(&self) -> &[Route];
    /// Whether this value is right for the argument with these keys, if that is known.
    fn argument(&self, keys: &[String], value: &Json) -> Option<bool>;
    /// The fields that are needed; none where that is not known.
    fn fields(&self) -> &[FieldPath];
}

/// The signals of one option, and whether it is right.
#[derive(Debug, Clone)]
pub struct Example {
    /// In the order of [`Judgement::signal_names`].
    pub signals: Vec<f32>,
    /// Whether it is right.
    pub is_right: bool,
}

impl Catalog {
    /// Judges by other weights from now on.
    pub fn set_weights(&mut self, weights: Arc<Weights>) {
        self.weights = Some(weights);
    }
}

impl Advised<'_> {
    /// The options that one judgement would weigh for a request, in one group a choice.
    pub fn examples(
        &self,
        judgement: Judgement,
        wanted: &PlanRequest,
        labels: &dyn Labels,
        load: &Loader<'_>,
    ) -> Result<Vec<Vec<Example>>> {
        let catalog = self.catalog;
        let request = catalog.read(wanted)?;
        let ranker = Ranker::new(self, wanted, &request);
        let is_right = |id: EntryId| labels.routes().contains(&catalog.route(id));
        let example = |signals: &[f32], is_right: bool| Example {
            signals: signals.to_vec(),
            is_right,
        };
        Ok(vec![match judgement {
            Judgement::Rank => {
                // Of a request with several answers, each part is taken to mean the one that it likes best.
                let parts = ranker.parts();
                let asks = if labels.routes().len() > 1 && !parts.is_empty() {
                    parts
                } else {
                    vec![ranker.whole(0)]
                };
                let options = |ranked: &Ranked<'_>| {
                    let first_right = ranked
                        .candidates
                        .iter()
                        .map(|scored| scored.id)
                        .find(|&id| is_right(id));
                    let rivals = ranked
                        .candidates
                        .iter()
                        .filter(|scored| Some(scored.id) == first_right || !is_right(scored.id));
                    let both = |scored: &Scored| {
                        [
                            scored.signals.values(),
                            scored.signals.values().map(|value| value * scored.rest),
                        ]
                        .concat()
                    };
                    rivals
                        .map(|scored| example(&both(scored), is_right(scored.id)))
                        .collect()
                };
                return Ok(asks.iter().map(options).collect());
            }
            Judgement::Blend => {
                let blended = ranker.blend(&ranker.whole(0), &ranker.parts());
                blended
                    .iter()
                    .map(|found| example(&found.signals.values(), is_right(found.id)))
                    .collect()
            }
            Judgement::Certainty | Judgement::Scope => {
                let whole = ranker.whole(0);
                let is_scope = judgement == Judgement::Scope;
                let best = whole
                    .candidates
                    .iter()
                    .find(|scored| is_scope || !ranker.is_write_for_question(&whole, scored))
                    .filter(|best| !best.is_named);
                let label = |id: EntryId| {
                    if is_scope {
                        !labels.routes().is_empty()
                    } else {
                        is_right(id)
                    }
                };
                let Some(best) = best else {
                    return Ok(Vec::new());
                };
                let mut signals = ranker.certainty(&whole, best);
                if !is_scope {
                    signals = ranker
                        .draft(
                            best,
                            &*catalog.profile(best.id, load)?,
                            whole.ask.tokens.clone(),
                        )
                        .completes(signals);
                }
                vec![example(&signals.values(), label(best.id))]
            }
            Judgement::Argument | Judgement::Assignment | Judgement::Field => {
                let first = (0..catalog.index().len() as EntryId).find(|&id| {
                    labels.routes().first().is_some_and(|route| {
                        route.endpoint == catalog.entry(id).name && *route == catalog.route(id)
                    })
                });
                let Some(first) = first else {
                    return Ok(Vec::new());
                };
                let (profile, tokens) = (&*catalog.profile(first, load)?, 0..request.tokens.len());
                let mut grounder = Grounder::new(&request, tokens.clone(), profile);
                if judgement == Judgement::Field {
                    let grounded = grounder.ground(wanted, ranker.weights);
                    let chooser = ranker.chooser(first, profile, tokens, &grounder, &grounded);
                    let options = chooser
                        .measure()
                        .into_iter()
                        .zip(chooser.outcomes())
                        .filter(|_| !labels.fields().is_empty());
                    return Ok(vec![
                        options
                            .filter_map(|(signals, kept)| {
                                Some(example(
                                    &signals.values(),
                                    kept?.iter().any(|path| labels.fields().contains(path)),
                                ))
                            })
                            .collect(),
                    ]);
                }
                let labelled = |judged: crate::arguments::Judged| {
                    let (keys, value) = grounder.outcome(&judged);
                    let signals = if judgement == Judgement::Argument {
                        judged.signals.values().to_vec()
                    } else {
                        judged.standing.values().to_vec()
                    };
                    Some(Example {
                        signals,
                        is_right: labels.argument(&keys, &value)?,
                    })
                };
                grounder
                    .judge(ranker.weights)
                    .into_iter()
                    .filter_map(labelled)
                    .collect()
            }
        }])
    }
}
