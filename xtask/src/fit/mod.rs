//! Fitting the planner's weights, one judgement after another, and scoring the result.

mod regression;
mod small;

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use regression::{Group, Loss};
use schemarouter_core::Json;
use schemarouter_planner::{
    Figures, Scorecard,
    fitting::{Judgement, Weights},
};

use crate::{
    Fit,
    sets::{Labelled, Set},
    shell,
};

const FOLDS: usize = 4;
/// A larger set counts as if it had this many cases, so that no set decides alone.
const MOST_COUNTED_CASES: f64 = 220.0;
const SMALL_CATALOG_WEIGHT: f64 = 0.6;

struct Study {
    sets: Vec<Set>,
    /// For each set, the small catalogs cut from it.
    small: Vec<Vec<Set>>,
}

pub(crate) fn run(options: &Fit) -> Result<()> {
    let sets = options
        .sets
        .iter()
        .map(|folder| Set::read(folder, &options.corpus))
        .collect::<Result<Vec<_>>>()?;
    let mut study = Study {
        small: sets.iter().map(small::cut).collect::<Result<_>>()?,
        sets,
    };
    let model = options
        .model
        .as_deref()
        .map(crate::sense::model)
        .transpose()?;
    for (model, (set, small)) in model
        .iter()
        .cycle()
        .zip(study.sets.iter_mut().zip(&mut study.small))
    {
        set.embed(model, None)?;
        small
            .iter_mut()
            .try_for_each(|small| small.embed(model, Some(set)))?;
    }
    let weights = study.fit(&|_| true, Weights::fitted(model.is_some()).clone())?;
    write(
        &weights,
        if model.is_some() {
            "weights-sentences.json"
        } else {
            "weights.json"
        },
    )?;
    let all: Vec<usize> = (0..study.sets.len()).collect();
    let mut cards = study.score(&all, &weights)?;
    study
        .sets
        .iter()
        .filter(|set| options.misses.contains(&set.name))
        .try_for_each(list_misses)?;
    if options.validate {
        study.report("Fitted on every set", &cards);
        for fold in 0..FOLDS {
            let without = study.fit(&|set| set % FOLDS != fold, weights.clone())?;
            let left_out: Vec<usize> = all
                .iter()
                .copied()
                .filter(|set| set % FOLDS == fold)
                .collect();
            study
                .score(&left_out, &without)?
                .into_iter()
                .zip(left_out)
                .for_each(|(card, set)| cards[set] = card);
        }
    }
    study.report(
        if options.validate {
            "Each set scored by weights fitted without it"
        } else {
            "Fitted on every set"
        },
        &cards,
    );
    Ok(())
}

impl Study {
    fn fit(&mut self, is_used: &dyn Fn(usize) -> bool, mut weights: Weights) -> Result<Weights> {
        for judgement in Judgement::ALL {
            let (shared, mut groups) = (Arc::new(weights.clone()), Vec::new());
            let uses_small = matches!(judgement, Judgement::Certainty | Judgement::Scope);
            for (_, (set, small)) in self
                .sets
                .iter_mut()
                .zip(&mut self.small)
                .enumerate()
                .filter(|(place, _)| is_used(*place))
            {
                let weight = (MOST_COUNTED_CASES / set.cases.len() as f64).min(1.0);
                let small = small
                    .iter_mut()
                    .filter(|_| uses_small)
                    .map(|small| (small, SMALL_CATALOG_WEIGHT));
                for (set, weight) in [(set, weight)].into_iter().chain(small) {
                    set.catalog.set_weights(shared.clone());
                    for labelled in &set.cases {
                        let choices = set.catalog.advised(&set.advice(labelled)).examples(
                            judgement,
                            &labelled.case.query.as_str().into(),
                            labelled,
                            &|route| set.endpoint(route),
                        )?;
                        // Where there are several answers, it is less sure which one an ask means.
                        let share = if judgement == Judgement::Rank && labelled.routes.len() > 1 {
                            0.5 / (choices.len() as f64).sqrt()
                        } else {
                            1.0
                        };
                        groups.extend(choices.into_iter().map(|examples| Group {
                            examples,
                            weight: weight * share,
                        }));
                    }
                }
            }
            let loss = match judgement {
                Judgement::Rank | Judgement::Blend => Loss::Ranking,
                _ => Loss::Binary,
            };
            let own = &mut weights.0[judgement as usize];
            *own = regression::solve(&groups.iter().collect::<Vec<_>>(), loss, own);
        }
        Ok(weights)
    }

    fn score(&mut self, places: &[usize], weights: &Weights) -> Result<Vec<Scorecard>> {
        let score = |&place: &usize| {
            let set = &mut self.sets[place];
            set.catalog.set_weights(Arc::new(weights.clone()));
            let mut card = Scorecard::default();
            for labelled in &set.cases {
                let (case, advice) = (&labelled.case, set.advice(labelled));
                let (catalog, request) = (set.catalog.advised(&advice), case.query.as_str().into());
                card.add(
                    case,
                    &catalog.search(&request, Scorecard::DEPTH)?,
                    &catalog.plan(&request, &|route| set.endpoint(route))?,
                );
            }
            Ok(card)
        };
        places.iter().map(score).collect()
    }

    fn report(&self, title: &str, cards: &[Scorecard]) {
        let row = |label: &str, figures: Figures| {
            let cell = |name: &str| {
                figures
                    .0
                    .get(name)
                    .map_or(format!("{:>10}", "-"), |value| format!("{value:10.3}"))
            };
            println!("{label:16}{}", Scorecard::FIGURES.map(cell).concat());
        };
        println!(
            "\n{title}\n{:16}{}",
            "",
            Scorecard::FIGURES
                .map(|name| format!("{name:>10}"))
                .concat()
        );
        let scored: Vec<_> = self.sets.iter().zip(cards).collect();
        for group in scored.chunk_by(|left, right| left.0.group == right.0.group) {
            group
                .iter()
                .for_each(|(set, card)| row(&format!("  {}", set.name), card.figures()));
            row(
                &format!("{}/", group[0].0.group),
                Scorecard::mean(group.iter().map(|(_, card)| *card)),
            );
        }
    }
}

fn list_misses(set: &Set) -> Result<()> {
    for labelled @ Labelled { case, routes, .. } in &set.cases {
        let plan = set
            .catalog
            .advised(&set.advice(labelled))
            .plan(&case.query.as_str().into(), &|route| set.endpoint(route))?;
        let Some(call) = plan.calls.first() else {
            continue;
        };
        let is_wrong = |(name, value): &(&String, &Json)| {
            case.accepts(name, value) == Some(false) && value.members().is_none()
        };
        let wrong: Vec<_> = call.arguments.iter().filter(is_wrong).collect();
        let lacking: Vec<_> = case
            .arguments
            .iter()
            .flatten()
            .filter(|(name, _)| !call.argument_origins.contains_key(*name))
            .collect();
        if !routes.contains(&call.route()) && (call.score > 0.5 || !routes.is_empty()) {
            let wanted: Vec<String> = routes.iter().map(|route| route.endpoint.clone()).collect();
            println!(
                "route {:.2} {} => {} for {wanted:?}",
                call.score, case.query, call.endpoint
            );
        } else if routes.first() == Some(&call.route()) && !(wrong.is_empty() && lacking.is_empty())
        {
            println!(
                "arguments {} => wrong {wrong:?}, lacking {lacking:?}, of {:?}",
                case.query,
                case.arguments
                    .iter()
                    .flatten()
                    .filter(|(name, _)| wrong.iter().any(|(own, _)| own == name))
                    .collect::<Vec<_>>()
            );
        }
    }
    Ok(())
}

fn write(weights: &Weights, file: &str) -> Result<()> {
    let named = |judgement: Judgement| {
        let names = judgement.signal_names().into_iter();
        (
            judgement.name(),
            names
                .zip(weights.0[judgement as usize].iter().copied())
                .filter(|(_, weight)| *weight != 0.0)
                .collect::<BTreeMap<_, _>>(),
        )
    };
    let text = serde_json::to_string_pretty(&BTreeMap::from(Judgement::ALL.map(named)))?;
    Ok(fs_err::write(
        shell::root()
            .join("crates/schemarouter-planner/data")
            .join(file),
        text + "\n",
    )?)
}
