//! What a sentence model is told about a tool. Its cost grows with the words, so each sentence is short.

use rustc_hash::{FxHashMap, FxHashSet};
use schemarouter_core::{Endpoint, Field, RouteRule, Tool, first_sentence, identifier_words};

use super::Rows;
use crate::{
    fields::{Reach, unfold},
    index::literal_segments,
    words::plain_prose,
};

const MAX_TITLE_BYTES: usize = 160;
const MAX_TEXT_BYTES: usize = 220;
const MAX_FIELD_TEXT_BYTES: usize = 60;
const MAX_PARAMETERS: usize = 6;
const MAX_FIELDS: usize = 20;
const FIELD_REACH: Reach = Reach {
    depth: 2,
    fields: 200,
};

/// Requests, each with a title that answers it and none of the others. Models differ widely in the cosines
/// that they give, and these show what near and far are for each.
pub(super) const YARDSTICK: [[&str; 2]; 12] = [
    ["will it rain tomorrow", "Get the weather forecast"],
    [
        "how much money is in my account",
        "Retrieve an account balance",
    ],
    [
        "book me a table for dinner",
        "Create a restaurant reservation",
    ],
    ["where is my parcel", "Track a shipment"],
    ["turn the lamp off", "Switch a light"],
    ["put this into French", "Translate text"],
    ["who is in the sales team", "List the members of a group"],
    ["play something relaxing", "Start music playback"],
    ["why did the build break", "Download the logs of a job"],
    [
        "when does the next train leave",
        "Search departures from a station",
    ],
    ["throw away the old photos", "Delete images"],
    [
        "what is the melting point of copper",
        "Look up properties of a material",
    ],
];

/// The sentences of each endpoint, and those of all their fields.
pub(super) fn of_tool(tool: &Tool, rules: &[RouteRule]) -> (Vec<Rows<String>>, FxHashSet<String>) {
    let (mut fields, mut outputs) = (FxHashSet::default(), FxHashMap::default());
    let sentences = |plain: &Endpoint| {
        let (endpoint, spec) = (plain.clone().annotated(rules), plain.spec());
        let mut read_output = || {
            let nodes = unfold(&endpoint, FIELD_REACH).nodes;
            fields.extend(nodes.iter().map(|node| field_sentence(&node.field)));
            let own = nodes
                .iter()
                .filter(|node| node.level == 1)
                .map(|node| node.field.path.name());
            joined(
                own.filter(|name| !name.to_lowercase().ends_with("url"))
                    .take(MAX_FIELDS),
            )
        };
        let output = match spec.output.as_ref().filter(|_| !endpoint.has_field_facts()) {
            Some(schema) => outputs
                .entry(schema.json().text().to_owned())
                .or_insert_with(read_output)
                .clone(),
            None => read_output(),
        };
        let title = plain_prose(spec.headline(), MAX_TITLE_BYTES);
        let place = spelled(
            &spec
                .path
                .as_deref()
                .map_or(spec.name.clone(), |path| literal_segments(path).join(" ")),
        );
        let head = format!("{place}: {}", title.trim_end_matches('.'));
        let text = plain_prose(
            spec.description
                .strip_prefix(spec.headline())
                .unwrap_or(&spec.description),
            MAX_TEXT_BYTES,
        );
        let parameters = endpoint.parameters();
        let parameters = joined(
            parameters
                .iter()
                .take(MAX_PARAMETERS)
                .map(|parameter| &*parameter.name),
        );
        Rows {
            whole: format!(
                "{} {head}. {} ({parameters})",
                spelled(tool.key().name()),
                text.trim_matches([' ', '.', '\n'])
            ),
            output: if output.is_empty() {
                head.clone()
            } else {
                output
            },
            heads: [head]
                .into_iter()
                .chain(endpoint.aliases().map(str::to_owned))
                .collect(),
        }
    };
    (tool.endpoints().iter().map(sentences).collect(), fields)
}

pub(crate) fn field_sentence(field: &Field<'_>) -> String {
    let names = joined([field.path.name()].into_iter().chain(field.aliases()));
    match plain_prose(first_sentence(field.description()), MAX_FIELD_TEXT_BYTES) {
        about if about.is_empty() && !names.is_empty() => names,
        about => format!("{names}: {about}"),
    }
}

fn spelled(identifier: &str) -> String {
    identifier_words(identifier)
        .take(24)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
}

fn joined<'a>(identifiers: impl Iterator<Item = &'a str>) -> String {
    identifiers.map(spelled).collect::<Vec<_>>().join(", ")
}
