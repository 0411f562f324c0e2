//! An endpoint in text, for `describe` and `inspect tool`.

use schemarouter::{
    core::{excerpt, first_sentence, listed},
    inspect::{EndpointDetail, FieldView, ParameterView},
};

use crate::terminal::{Page, counted, method_and_path};

const MAX_MEANING_CHARACTERS: usize = 140;

pub(super) fn write(page: &mut Page, endpoint: &EndpointDetail) {
    write_heading(page, "", endpoint);
    if endpoint.description.trim_end_matches('.') != endpoint.brief.summary.trim_end_matches('.') {
        page.block("  ", &endpoint.description);
    }
    write_parts(page, "", endpoint);
}

pub(super) fn write_heading(page: &mut Page, indent: &str, endpoint: &EndpointDetail) {
    let brief = &endpoint.brief;
    page.line(format_args!(
        "{indent}{}: {} · {}",
        endpoint.route,
        method_and_path(brief.method.as_deref(), brief.path.as_deref()),
        brief.effect
    ));
    page.block(&format!("{indent}  "), &brief.summary);
    brief
        .unsupported
        .iter()
        .for_each(|cause| page.line(format_args!("{indent}  cannot run: {cause}")));
}

pub(super) fn write_parts(page: &mut Page, indent: &str, endpoint: &EndpointDetail) {
    let inner = format!("{indent}  ");
    page.line(format_args!(
        "{indent}arguments:{}",
        if endpoint.parameters.is_empty() {
            " none"
        } else {
            ""
        }
    ));
    endpoint
        .parameters
        .iter()
        .for_each(|parameter| write_parameter(page, &inner, parameter));
    page.line(format_args!(
        "{indent}fields:{}",
        if endpoint.fields.is_empty() {
            " not declared"
        } else {
            ""
        }
    ));
    endpoint
        .fields
        .iter()
        .for_each(|field| write_field(page, &inner, field));
    page.line(format_args!(
        "{indent}fingerprint: {}",
        endpoint.brief.fingerprint
    ));
}

fn write_parameter(page: &mut Page, indent: &str, parameter: &ParameterView) {
    let mut facts = vec![parameter.signature.clone()];
    facts.extend(parameter.format.iter().chain(&parameter.unit).cloned());
    facts.extend([
        parameter.location.to_string(),
        if parameter.required {
            "required"
        } else {
            "optional"
        }
        .to_owned(),
    ]);
    facts.extend(
        parameter
            .default
            .iter()
            .map(|default| format!("default {default}")),
    );
    facts.extend(parameter.choices.first().map(|_| {
        format!(
            "one of {}",
            listed(parameter.choices.iter().map(schemarouter::Json::plain))
        )
    }));
    page.line(format_args!(
        "{indent}{} ({}){}",
        parameter.name,
        facts.join(", "),
        meaning(&parameter.description)
    ));
    parameter
        .members
        .iter()
        .for_each(|member| write_parameter(page, &format!("{indent}  "), member));
}

fn write_field(page: &mut Page, indent: &str, field: &FieldView) {
    let mut facts = vec![field.signature.clone()];
    facts.extend(
        field
            .unit
            .iter()
            .cloned()
            .chain(field.identifier.then(|| "identifier".to_owned())),
    );
    facts.extend(field.field_count.map(|count| counted(count, "field")));
    page.line(format_args!(
        "{indent}{} ({}){}",
        field.path,
        facts.join(", "),
        meaning(&field.description)
    ));
}

fn meaning(description: &str) -> String {
    match first_sentence(description) {
        "" => String::new(),
        sentence => format!(": {}", excerpt(sentence, MAX_MEANING_CHARACTERS)),
    }
}
