//! Routes as a model reads them: few tokens, and enough to make the call.

use schemarouter_core::{
    Arguments, Candidate, Effect, FieldPath, Json, Plan, PlanRequest, PlanStatus, PlannedCall,
    Result, Route, excerpt, first_sentence,
};
use schemarouter_inspect::{EndpointDetail, ParameterView};
use serde::Serialize;

use crate::Router;

/// Past this length a signature only counts its further optional parameters.
const MAX_SIGNATURE_BYTES: usize = 170;
const MAX_CHOICES_BYTES: usize = 40;
const MAX_SUMMARY_CHARACTERS: usize = 110;
const MAX_MEANING_CHARACTERS: usize = 300;
const MAX_DESCRIPTION_CHARACTERS: usize = 2000;

#[derive(Serialize)]
struct Offer {
    route: Route,
    #[serde(skip_serializing_if = "String::is_empty")]
    summary: String,
    signature: String,
    /// Left out for a read.
    #[serde(skip_serializing_if = "Option::is_none")]
    effect: Option<Effect>,
    arguments: Arguments,
    fields: Vec<FieldPath>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<String>,
}

/// The offers, and any warnings about the search.
pub(super) async fn candidates(
    router: &Router,
    request: &PlanRequest,
    limit: usize,
) -> Result<(Json, Vec<String>)> {
    let offer = |(place, (candidate, mut call)): (usize, (Candidate, PlannedCall))| {
        // Only the best one's likely companions are worth their tokens.
        call.fields
            .retain(|field| place == 0 || !call.supporting_fields.contains(field));
        Json::of(&Offer {
            signature: signature(
                &router
                    .describe(&candidate.route, &FieldPath::default())?
                    .parameters,
                &call.arguments,
            ),
            route: candidate.route,
            summary: excerpt(&candidate.summary, MAX_SUMMARY_CHARACTERS).into_owned(),
            effect: Some(candidate.effect).filter(|effect| *effect != Effect::ReadOnly),
            arguments: call.arguments,
            fields: call.fields,
            missing: call.missing_required_arguments,
        })
    };
    let found = router.sketch(request, limit).await?;
    let offers = found.candidates.into_iter().enumerate().map(offer);
    Ok((
        Json::array(offers.collect::<Result<Vec<_>>>()?),
        found.warnings,
    ))
}

/// `(owner, repo, state?: open|closed, page?: integer, +3 more)`. A parameter without a type is a string.
fn signature(parameters: &[ParameterView], given: &Arguments) -> String {
    let mut ordered: Vec<&ParameterView> = parameters.iter().collect();
    ordered.sort_by_key(|parameter| (!parameter.required, !given.contains_key(&parameter.name)));
    let mut parts: Vec<String> = Vec::new();
    for (place, parameter) in ordered.iter().enumerate() {
        if !parameter.required
            && parts.iter().map(|part| part.len() + 2).sum::<usize>() > MAX_SIGNATURE_BYTES
        {
            parts.push(format!("+{} more", ordered.len() - place));
            break;
        }
        let choices = parameter
            .choices
            .iter()
            .map(Json::plain)
            .collect::<Vec<_>>()
            .join("|");
        let shows_choices =
            (1..=MAX_CHOICES_BYTES).contains(&choices.len()) && !parameter.signature.ends_with(']');
        let kind = if shows_choices {
            choices
        } else {
            parameter.signature.replace("|null", "")
        };
        parts.push(format!(
            "{}{}{}",
            parameter.name,
            if parameter.required { "" } else { "?" },
            if kind == "string" {
                String::new()
            } else {
                format!(": {kind}")
            }
        ));
    }
    format!("({})", parts.join(", "))
}

/// What `ask` says when it runs nothing.
pub(super) async fn instead(
    router: &Router,
    request: &PlanRequest,
    plan: &Plan,
    limit: usize,
) -> Result<Json> {
    let first = plan.calls.first();
    let refusal = first.and_then(|call| router.policy().check(&call.route(), call.effect).err());
    let hint = match (plan.status, refusal) {
        (PlanStatus::NoRoute, _) => "no route clearly does this; these are the nearest".to_owned(),
        (PlanStatus::Ambiguous, _) => "several routes fit; pick one and use call_tool".to_owned(),
        (_, Some(refusal)) => format!("{refusal}; the user can allow it"),
        _ if first.is_some_and(|call| call.effect != Effect::ReadOnly) => {
            "this route is not read-only; use call_write_tool".to_owned()
        }
        _ => "give what is missing or unused as `arguments`, here or to call_tool".to_owned(),
    };
    Ok(Json::object([
        ("status", Json::of(&plan.status)?),
        ("hint", format!("nothing was run: {hint}").into()),
        (
            "missing_required_arguments",
            Json::of(first.map_or(&[][..], |call| &call.missing_required_arguments))?,
        ),
        (
            "unused_constraints",
            Json::of(first.map_or(&[][..], |call| &call.unused_constraints))?,
        ),
        ("warnings", Json::of(&plan.warnings)?),
        ("candidates", candidates(router, request, limit).await?.0),
    ]))
}

/// An endpoint with its long texts cut short. Inside a field, only the fields are repeated.
pub(super) fn description(mut endpoint: EndpointDetail, is_top: bool) -> Result<Json> {
    fn shorten(parameter: &mut ParameterView) {
        parameter.description =
            excerpt(&parameter.description, MAX_MEANING_CHARACTERS).into_owned();
        parameter.members.iter_mut().for_each(shorten);
    }
    endpoint.parameters.iter_mut().for_each(shorten);
    endpoint.fields.iter_mut().for_each(|field| {
        field.description =
            excerpt(first_sentence(&field.description), MAX_SUMMARY_CHARACTERS).into_owned()
    });
    let text = if endpoint.description.is_empty() {
        &endpoint.brief.summary
    } else {
        &endpoint.description
    };
    let top = [
        (
            "description",
            Json::from(&*excerpt(text, MAX_DESCRIPTION_CHARACTERS)),
        ),
        ("parameters", Json::of(&endpoint.parameters)?),
    ];
    let head = [
        ("route", Json::of(&endpoint.route)?),
        ("effect", Json::of(&endpoint.brief.effect)?),
    ];
    Ok(Json::object(
        head.into_iter()
            .chain(top.into_iter().filter(|_| is_top))
            .chain([("fields", Json::of(&endpoint.fields)?)]),
    ))
}
