//! Arguments that are stated outright: by the caller, or as `name=value` among the words.

use schemarouter_core::{Origin, PlanRequest, read_as};

use super::{Grounded, Grounder, Judged, SURE_ENOUGH};
use crate::{catalog::name_letters, model::Weights};

impl Grounder<'_> {
    /// Takes the caller's arguments, and then `name=value` from the words.
    pub(super) fn take_stated(
        &mut self,
        wanted: &PlanRequest,
        weights: &Weights,
        grounded: &mut Grounded,
    ) {
        let is_assigned = |at: &usize| self.request.tokens[*at].assigned_to.is_some();
        if wanted.arguments.is_empty()
            && wanted.text_arguments.is_empty()
            && !self.tokens.clone().any(|at| is_assigned(&at))
        {
            return;
        }
        let parameters = self.endpoint.parameters();
        let any_member = self
            .endpoint
            .spread_body()
            .and_then(|body| body.other_members());
        let shape = |name: &str| {
            parameters
                .iter()
                .find(|parameter| parameter.name == name)
                .map(|parameter| &parameter.shape)
                .or(any_member.as_ref())
        };
        let typed = wanted
            .text_arguments
            .iter()
            .filter_map(|(name, text)| Some((name, read_as(shape(name)?, text))));
        for (name, value) in typed.chain(
            wanted
                .arguments
                .iter()
                .filter(|(name, _)| shape(name).is_some())
                .map(|(name, value)| (name, value.clone())),
        ) {
            grounded.arguments.insert(name.clone(), value);
            grounded.origins.insert(name.clone(), Origin::Caller);
        }
        for at in self.tokens.clone().filter(is_assigned) {
            let token = &self.request.tokens[at];
            let name = token.assigned_to.unwrap_or_default();
            let alike = || {
                parameters.iter().find(|parameter| {
                    [&*parameter.name]
                        .iter()
                        .chain(&parameter.aliases)
                        .any(|own| name_letters(own).eq(name_letters(name)))
                })
            };
            let Some(parameter) = parameters
                .iter()
                .find(|parameter| parameter.name == name)
                .or_else(alike)
            else {
                continue;
            };
            grounded.is_taken[at] = true;
            if !grounded.arguments.contains_key(&*parameter.name) {
                let text = if parameter.shape.items().is_some() {
                    token.text
                } else {
                    token.value()
                };
                grounded
                    .arguments
                    .insert(parameter.name.to_string(), parameter.read(text));
                grounded.origins.insert(
                    parameter.name.to_string(),
                    Origin::Request {
                        text: token.text.to_owned(),
                        start: token.span.start,
                        end: token.span.end,
                    },
                );
            }
        }
        // Words that repeat a stated value ask for nothing more.
        for at in self.tokens.clone() {
            let text = self.request.tokens[at].value();
            let is_given = |part: &str| {
                grounded
                    .arguments
                    .values()
                    .any(|value| value.plain().eq_ignore_ascii_case(part))
            };
            let is_repeat = !is_assigned(&at) && (is_given(text) || text.split('/').all(is_given));
            grounded.is_taken[at] |= is_repeat;
        }
        // The caller's value also answers the words that would have given that argument.
        let is_given = |place: usize| {
            grounded
                .arguments
                .contains_key(&self.inputs.slots[place].keys[0])
        };
        let given: Vec<usize> = (0..self.is_open.len())
            .filter(|&place| is_given(place))
            .collect();
        for Judged { reading, .. } in self.judge(weights).into_iter().filter(|judged| {
            judged.probability >= SURE_ENOUGH && given.contains(&judged.reading.slot)
        }) {
            let other_half = reading
                .second
                .filter(|_| !given.contains(&(reading.slot + 1)));
            if let Some(value) = other_half {
                let name = &self.inputs.slots[reading.slot + 1].keys[0];
                grounded.arguments.insert(name.clone(), value);
                grounded
                    .origins
                    .insert(name.clone(), self.request.origin(&reading.tokens));
            }
            grounded.is_taken[reading.tokens].fill(true);
        }
        for (is_open, slot) in self.is_open.iter_mut().zip(&self.inputs.slots) {
            *is_open = !grounded.arguments.contains_key(&slot.keys[0]);
        }
    }
}
