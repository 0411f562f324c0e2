//! What the templates are given.

use askama::Template;
use base64::{Engine, engine::general_purpose::STANDARD};
use jiff::Timestamp;
use schemarouter_core::{
    Effect, Error, ErrorCode, Json, Result, Severity, Trust, excerpt, first_sentence, inert,
};
use schemarouter_inspect::{
    ActivityView, EndpointView, ProvenanceView, RegistryView, ToolView, units,
};
use sha2::{Digest, Sha256};

use crate::charts::{charts, percent};

const STYLE: &str = include_str!("../web/dashboard.css");
const SCRIPT: &str = include_str!("../web/dashboard.js");
/// The rows of a table that are shown at once. The others wait in a `<template>`, which costs no layout.
const PAGE_ROWS: usize = 25;
const MAX_NOTES: usize = 10;

#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    registry: &'a RegistryView,
    activity: Option<&'a ActivityView>,
    endpoints: Vec<(&'a ToolView<EndpointView>, &'a EndpointView)>,
    made_at: Timestamp,
}

/// A share of the bar of effects.
struct Share {
    effect: Effect,
    count: usize,
    start: f64,
    length: f64,
}

/// The page for a registry, with its runs if there is a trace store.
pub fn render_dashboard(
    registry: &RegistryView,
    activity: Option<&ActivityView>,
) -> Result<String> {
    let endpoints = registry
        .tools
        .iter()
        .flat_map(|tool| tool.endpoints.iter().map(move |endpoint| (tool, endpoint)))
        .collect();
    let page = Page {
        registry,
        activity,
        endpoints,
        made_at: Timestamp::now(),
    };
    let html = page.render().map_err(|cause| {
        Error::new(ErrorCode::Io, format!("cannot make the dashboard: {cause}"))
    })?;
    Ok(inert(&html, true).into_owned())
}

impl Page<'_> {
    fn shares(&self) -> Vec<Share> {
        let registry = self.registry;
        let counts = [
            (Effect::ReadOnly, registry.read_only_endpoints),
            (
                Effect::Mutating,
                registry.mutating_endpoints - registry.destructive_endpoints,
            ),
            (Effect::Destructive, registry.destructive_endpoints),
            (Effect::Unclassified, registry.unclassified_endpoints),
        ];
        let mut end = 0.0;
        let share = |(effect, count)| {
            let (start, length) = (end, percent(count as u64, registry.endpoint_count as u64));
            end += length;
            Share {
                effect,
                count,
                start,
                length,
            }
        };
        counts.map(share).into()
    }

    fn bound_tools(&self) -> usize {
        self.registry
            .tools
            .iter()
            .filter(|tool| tool.provenance.execution_bound)
            .count()
    }
}

/// The calls, the bytes received and the bytes saved, over all routes.
fn sums(activity: &ActivityView) -> (u64, u64, u64) {
    activity
        .routes
        .iter()
        .fold((0, 0, 0), |(calls, received, saved), route| {
            (
                calls + route.calls,
                route.response_bytes.saturating_add(received),
                route.saved_bytes.saturating_add(saved),
            )
        })
}

fn facts(provenance: &ProvenanceView) -> Vec<(String, String)> {
    let members = Json::of(&provenance.source)
        .ok()
        .and_then(|facts| facts.members());
    members
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.replace('_', " "), value.plain().into_owned()))
        .collect()
}

/// The digest by which a content security policy admits an inline script or style. A browser reads
/// CRLF as LF, and a checkout may have either.
fn digest(text: &str) -> String {
    STANDARD.encode(Sha256::digest(text.replace("\r\n", "\n")))
}

fn moment(time: &Timestamp) -> impl std::fmt::Display {
    time.strftime("%Y-%m-%d %H:%M:%S")
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: impl ToString) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev();
    groups
        .map(String::from_utf8_lossy)
        .collect::<Vec<_>>()
        .join(",")
}
