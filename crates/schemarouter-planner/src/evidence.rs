//! Whether a call's data comes with what the request demands of it.

use schemarouter_core::{Endpoint, EvidenceRequirements, Field, FieldPath, Provenance, Types};

/// The first demand that the tool and the returned fields do not meet. `asked` are the fields that the
/// request named; where it named none, the record's own are judged.
pub(crate) fn shortfall(
    demands: &EvidenceRequirements,
    tool: &Provenance,
    endpoint: &Endpoint,
    asked: &[&FieldPath],
) -> Option<String> {
    if *demands == EvidenceRequirements::default() {
        return None;
    }
    let mut fields: Vec<Field<'_>> = asked
        .iter()
        .filter_map(|path| endpoint.field(path).ok())
        .collect();
    if asked.is_empty() {
        let tree = crate::fields::unfold(
            endpoint,
            crate::fields::Reach {
                depth: 1,
                fields: 0,
            },
        );
        fields = tree
            .nodes
            .into_iter()
            .filter(|node| node.level == 1 && !node.field.is_identifier())
            .map(|node| node.field)
            .collect();
    }
    let every = |holds: &dyn Fn(&Field<'_>) -> bool, or_tool: bool| {
        if fields.is_empty() {
            or_tool
        } else {
            fields.iter().all(holds)
        }
    };
    let is_measurement = |field: &Field<'_>| {
        field
            .shape
            .as_ref()
            .is_none_or(|shape| shape.element().types().has(Types::NUMBER))
    };
    let has_type = |stated: Option<&str>| {
        stated
            .zip(demands.source_type.as_deref())
            .is_some_and(|(stated, wanted)| stated.eq_ignore_ascii_case(wanted))
    };
    let own_type = tool.source_type.as_deref();
    let lack = if demands.provenance && tool.provider.is_none() && tool.source_url.is_none() {
        "provenance".to_owned()
    } else if demands.license
        && !every(
            &|field| field.license().or(tool.license.as_deref()).is_some(),
            tool.license.is_some(),
        )
    {
        "licence".to_owned()
    } else if demands.units
        && !(every(
            &|field| field.unit().is_some() || !is_measurement(field),
            false,
        ) && fields.iter().any(|field| field.unit().is_some()))
    {
        "units".to_owned()
    } else if let Some(wanted) = demands.source_type.as_ref().filter(|_| {
        !every(
            &|field| has_type(field.source_type().or(own_type)),
            has_type(own_type),
        )
    }) {
        format!("source type `{wanted}`")
    } else {
        return None;
    };
    Some(format!(
        "`{}` was passed over: it declares no {lack} for these fields",
        endpoint.route()
    ))
}
