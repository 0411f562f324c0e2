//! What a decision backend or an analyzer is shown of the catalog: little, and nothing that is withheld.

use schemarouter_core::{
    Endpoint, FieldPath, Json, Parameter, PlanRequest, excerpt, first_sentence,
    json::written_size,
    model::{DecisionOption, Offer, OfferedParameter},
};
use schemarouter_planner::Prospect;

const MAX_TEXT_CHARACTERS: usize = 120;
const MAX_PARAMETER_TEXT_CHARACTERS: usize = 60;
const MAX_CHOICES_BYTES: usize = 120;
/// An offer takes further parameters up to the first size, and then fields up to the second.
const OFFER_BYTES: [usize; 2] = [700, 1000];

pub(super) fn option(id: impl ToString, label: &str, description: &str) -> DecisionOption {
    DecisionOption {
        id: id.to_string(),
        label: brief(label, MAX_TEXT_CHARACTERS),
        description: brief(description, MAX_TEXT_CHARACTERS),
    }
}

pub(super) fn route_option(Prospect { candidate, .. }: &Prospect) -> DecisionOption {
    let http = candidate.method.as_ref().zip(candidate.path.as_ref());
    option(
        &candidate.route,
        &http.map_or(candidate.endpoint.clone(), |(method, path)| {
            format!("{method} {path}")
        }),
        &candidate.summary,
    )
}

pub(super) fn field_option(endpoint: &Endpoint, path: &FieldPath) -> DecisionOption {
    option(
        path,
        path.name(),
        endpoint
            .field(path)
            .as_ref()
            .map_or("", |field| field.description()),
    )
}

pub(super) fn offer(prospect: &Prospect, endpoint: &Endpoint, request: &PlanRequest) -> Offer {
    let mut offer = Offer {
        route: prospect.candidate.route.clone(),
        summary: brief(&prospect.candidate.summary, MAX_TEXT_CHARACTERS),
        parameters: Vec::new(),
        fields: Vec::new(),
    };
    let mut parameters = endpoint.parameters();
    parameters.retain(|one| {
        !request.arguments.contains_key(&*one.name)
            && !request.text_arguments.contains_key(&*one.name)
    });
    parameters.sort_by_key(|parameter| !parameter.required);
    let mut used = written_size(&offer);
    let mut fits = |added: usize, most: usize| {
        let fits = used + added < most;
        used += usize::from(fits) * (added + 1);
        fits
    };
    // Names alone come first, so that a long description never pushes a parameter out.
    let bare = parameters
        .iter()
        .map(|one| (one, parameter(one)))
        .filter(|(_, bare)| fits(written_size(bare), OFFER_BYTES[0]));
    for (one, mut offered) in bare.collect::<Vec<_>>() {
        let description = brief(one.description, MAX_PARAMETER_TEXT_CHARACTERS);
        if fits(
            written_size(&description) + r#""description":"#.len(),
            OFFER_BYTES[0],
        ) {
            offered.description = description;
        }
        offer.parameters.push(offered);
    }
    offer.fields = prospect
        .likely_fields
        .iter()
        .filter(|path| fits(written_size(path), OFFER_BYTES[1]))
        .cloned()
        .collect();
    offer
}

fn parameter(parameter: &Parameter<'_>) -> OfferedParameter {
    let choices: Vec<Json> = parameter.shape.element().choices().cloned().collect();
    OfferedParameter {
        name: parameter.name.to_string(),
        signature: parameter.shape.signature(),
        required: parameter.required,
        choices: if written_size(&choices) <= MAX_CHOICES_BYTES {
            choices
        } else {
            Vec::new()
        },
        description: String::new(),
    }
}

fn brief(text: &str, characters: usize) -> String {
    excerpt(first_sentence(text), characters).into_owned()
}
