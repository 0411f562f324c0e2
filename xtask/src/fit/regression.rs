//! Ridge-regularized logistic regression by Newton's method, over choices among options.

use schemarouter_planner::fitting::Example;

const RIDGE: f64 = 0.5;
const MOST_STEPS: usize = 25;
const SETTLED: f64 = 1e-3;

/// The examples of one request.
pub(super) struct Group {
    pub(super) examples: Vec<Example>,
    pub(super) weight: f64,
}

#[derive(Clone, Copy)]
pub(super) enum Loss {
    /// Each right example competes with the wrong ones of its group.
    Ranking,
    /// Each example is right or wrong by itself.
    Binary,
}

struct Problem<'a> {
    groups: &'a [&'a Group],
    loss: Loss,
}

/// The loss at some weights, with its gradient and the lower half of its Hessian.
struct Local {
    loss: f64,
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

pub(super) fn solve(groups: &[&Group], loss: Loss, start: &[f32]) -> Vec<f32> {
    let problem = Problem { groups, loss };
    let mut weights: Vec<f64> = start.iter().map(|&weight| weight.into()).collect();
    let mut here = problem.at(&weights);
    for _ in 0..MOST_STEPS {
        let step = solve_linear(here.hessian.clone(), here.gradient.clone());
        let moved = |share: f64| {
            weights
                .iter()
                .zip(&step)
                .map(|(weight, step)| weight - share * step)
                .collect::<Vec<_>>()
        };
        let mut tries = (0..12)
            .map(|halvings| moved(0.5_f64.powi(halvings)))
            .map(|next| (problem.at(&next), next));
        let Some((there, next)) = tries.find(|(there, _)| there.loss < here.loss) else {
            break;
        };
        (here, weights) = (there, next);
        if step.iter().all(|step| step.abs() < SETTLED * 10.0) {
            break;
        }
    }
    weights
        .into_iter()
        .map(|weight| ((weight / SETTLED).round() * SETTLED) as f32)
        .collect()
}

impl Problem<'_> {
    fn at(&self, weights: &[f64]) -> Local {
        let size = weights.len();
        let mut local = Local {
            loss: RIDGE / 2.0 * weights.iter().map(|weight| weight * weight).sum::<f64>(),
            gradient: weights.iter().map(|weight| RIDGE * weight).collect(),
            hessian: (0..size)
                .map(|row| {
                    (0..=row)
                        .map(|column| if row == column { RIDGE } else { 0.0 })
                        .collect()
                })
                .collect(),
        };
        let nothing = vec![0.0; size];
        for Group { examples, weight } in self.groups {
            let (right, wrong): (Vec<&Example>, Vec<&Example>) =
                examples.iter().partition(|example| example.is_right);
            match self.loss {
                Loss::Ranking => right.iter().for_each(|chosen| {
                    let options: Vec<&[f32]> = [chosen]
                        .into_iter()
                        .chain(&wrong)
                        .map(|example| &example.signals[..])
                        .collect();
                    local.add_choice(&options, weights, weight / right.len() as f64);
                }),
                Loss::Binary => {
                    right.iter().for_each(|example| {
                        local.add_choice(&[&example.signals, &nothing], weights, *weight)
                    });
                    wrong.iter().for_each(|example| {
                        local.add_choice(&[&nothing, &example.signals], weights, *weight)
                    });
                }
            }
        }
        local
    }
}

impl Local {
    /// Adds a softmax choice in which the first option is the right one.
    fn add_choice(&mut self, options: &[&[f32]], weights: &[f64], weight: f64) {
        /// An option less likely than this bends nothing.
        const NEGLIGIBLE: f64 = 2e-4;
        let scores: Vec<f64> = options
            .iter()
            .map(|signals| {
                signals
                    .iter()
                    .zip(weights)
                    .map(|(&signal, weight)| f64::from(signal) * weight)
                    .sum()
            })
            .collect();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        let total: f64 = scores.iter().map(|score| (score - best).exp()).sum();
        self.loss += weight * (total.ln() + best - scores[0]);
        let shares: Vec<f64> = scores
            .iter()
            .map(|score| (score - best).exp() / total)
            .collect();
        let mut mean = vec![0.0; weights.len()];
        for (signals, share) in options.iter().zip(&shares) {
            mean.iter_mut()
                .zip(*signals)
                .for_each(|(mean, &signal)| *mean += share * f64::from(signal));
        }
        for ((gradient, mean), &chosen) in self.gradient.iter_mut().zip(&mean).zip(options[0]) {
            *gradient += weight * (mean - f64::from(chosen));
        }
        for (signals, share) in options
            .iter()
            .zip(&shares)
            .filter(|(_, share)| (NEGLIGIBLE..1.0 - NEGLIGIBLE).contains(*share))
        {
            let centred: Vec<f64> = signals
                .iter()
                .zip(&mean)
                .map(|(&signal, mean)| f64::from(signal) - mean)
                .collect();
            for (row, &left) in self
                .hessian
                .iter_mut()
                .zip(&centred)
                .filter(|(_, left)| **left != 0.0)
            {
                row.iter_mut()
                    .zip(&centred)
                    .for_each(|(cell, right)| *cell += weight * share * left * right);
            }
        }
    }
}

/// Solves `A x = b` for a positive definite `A`, given as its lower half, by Cholesky's method.
fn solve_linear(mut lower: Vec<Vec<f64>>, mut x: Vec<f64>) -> Vec<f64> {
    let size = x.len();
    for row in 0..size {
        for column in 0..=row {
            let rest = lower[row][column]
                - (0..column)
                    .map(|k| lower[row][k] * lower[column][k])
                    .sum::<f64>();
            lower[row][column] = if row == column {
                rest.sqrt()
            } else {
                rest / lower[column][column]
            };
        }
        x[row] = (x[row] - (0..row).map(|k| lower[row][k] * x[k]).sum::<f64>()) / lower[row][row];
    }
    for row in (0..size).rev() {
        x[row] =
            (x[row] - (row + 1..size).map(|k| lower[k][row] * x[k]).sum::<f64>()) / lower[row][row];
    }
    x
}
