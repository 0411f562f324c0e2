//! The bar charts: which routes each shows, and how long their bars are.

use std::cmp::Reverse;

use schemarouter_core::Route;
use schemarouter_inspect::{
    RouteActivity,
    units::{duration, size},
};

const MAX_BARS: usize = 6;

pub(crate) struct Chart<'a> {
    pub(crate) title: &'static str,
    /// Its class in the style sheet.
    pub(crate) kind: &'static str,
    /// What the solid and the pale part of a bar stand for.
    pub(crate) legend: [&'static str; 2],
    pub(crate) when_empty: &'static str,
    pub(crate) bars: Vec<Bar<'a>>,
    /// How many further routes have something to show.
    pub(crate) omitted: usize,
}

pub(crate) struct Bar<'a> {
    pub(crate) route: &'a Route,
    pub(crate) label: String,
    /// The solid and the pale length, in percent of the longest bar.
    pub(crate) lengths: [f64; 2],
}

pub(crate) fn charts(routes: &[RouteActivity]) -> [Chart<'_>; 3] {
    let empty = |title, kind, legend, when_empty| Chart {
        title,
        kind,
        legend,
        when_empty,
        bars: Vec::new(),
        omitted: 0,
    };
    [
        empty(
            "Latency",
            "latency",
            ["median", "95th percentile"],
            "No call was sent.",
        )
        .fill(
            routes,
            |route| Some([route.median_microseconds?, route.p95_microseconds?]),
            |[median, slow]| format!("{} · {}", duration(median), duration(slow)),
        ),
        empty(
            "Errors",
            "errors",
            ["failed or refused", "all calls"],
            "No call failed.",
        )
        .fill(
            routes,
            |route| (route.errors > 0).then_some([route.errors, route.calls]),
            |[errors, calls]| {
                format!(
                    "{} of {}",
                    crate::page::grouped(errors),
                    crate::page::grouped(calls)
                )
            },
        ),
        empty(
            "Bytes saved",
            "saved",
            ["kept from the agent", "received"],
            "No reply was cut down.",
        )
        .fill(
            routes,
            |route| (route.saved_bytes > 0).then_some([route.saved_bytes, route.response_bytes]),
            |[saved, received]| format!("{} of {}", size(saved), size(received)),
        ),
    ]
}

impl<'a> Chart<'a> {
    fn fill(
        self,
        routes: &'a [RouteActivity],
        amounts: fn(&RouteActivity) -> Option<[u64; 2]>,
        label: fn([u64; 2]) -> String,
    ) -> Self {
        let mut shown: Vec<_> = routes
            .iter()
            .filter_map(|route| Some((amounts(route)?, &route.route)))
            .collect();
        shown.sort_by_key(|(amounts, _)| Reverse(*amounts));
        let omitted = shown.split_off(shown.len().min(MAX_BARS)).len();
        let longest = shown
            .iter()
            .map(|([_, whole], _)| *whole)
            .max()
            .unwrap_or(0);
        let bar = |(amounts, route)| Bar {
            route,
            label: label(amounts),
            lengths: amounts.map(|amount| percent(amount, longest).max(0.5)),
        };
        Self {
            bars: shown.into_iter().map(bar).collect(),
            omitted,
            ..self
        }
    }
}

/// `part` in percent of `whole`, to a tenth.
pub(crate) fn percent(part: u64, whole: u64) -> f64 {
    (1000.0 * part as f64 / whole.max(1) as f64).round() / 10.0
}
