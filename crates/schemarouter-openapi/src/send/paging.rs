//! Finding out whether a reply has a next page: a `Link` header, a link in the body, or a cursor.

use std::{collections::BTreeMap, sync::LazyLock};

use regex::bytes::Regex;
use schemarouter_core::{
    Arguments, Invocation, Json, JsonKind, Location, NextPage, Parameter, Payload, identifier_words,
};
use schemarouter_http::{Client, Response};
use serde_json::value::RawValue;

/// Members that hold facts about paging, in lower case and without punctuation.
const ENVELOPES: &[&str] = &[
    "cursor",
    "cursors",
    "links",
    "meta",
    "metadata",
    "page",
    "pageinfo",
    "pages",
    "pagination",
    "paging",
    "responsemetadata",
];
const LINKS: &[&str] = &[
    "next",
    "nexthref",
    "nextlink",
    "nextpage",
    "nextpagelink",
    "nextpageuri",
    "nextpageurl",
    "nexturl",
    "odatanextlink",
];
/// Members that hold a cursor although their names do not start with `next`.
const CURSORS: &[&str] = &[
    "after",
    "continuationtoken",
    "cursor",
    "endcursor",
    "paginationtoken",
];
/// The names of the parameter that takes a cursor, where it is not named after the member.
const CURSOR_PARAMETERS: &[&str] = &[
    "cursor",
    "pagetoken",
    "paginationtoken",
    "after",
    "startcursor",
    "marker",
];
const MORE_FLAGS: &[&str] = &[
    "hasmore",
    "hasnext",
    "hasnextpage",
    "istruncated",
    "moreresults",
];

pub(super) fn next_page(
    client: &Client,
    call: &Invocation<'_>,
    response: &Response,
) -> Option<NextPage> {
    let follow = |link: &str| Some(client.next_page(call, &client.resolve(&response.url, link)?));
    if let Some(link) = &response.next_link {
        return follow(link);
    }
    let (Payload::Json(text) | Payload::Text(text)) = &response.reply.payload else {
        return None;
    };
    let facts = Facts::read(text)?;
    if facts.more == Some(false) {
        return None;
    }
    let link = LINKS
        .iter()
        .filter_map(|name| facts.members.get(*name))
        .find_map(|value| {
            let link = value
                .get("href")
                .unwrap_or(value.clone())
                .as_str()?
                .into_owned();
            (link.starts_with(['/', '?']) || link.contains("://")).then_some(link)
        });
    let by_cursor = || {
        Some(NextPage {
            arguments: facts.cursor(&call.endpoint.parameters())?,
            url: None,
        })
    };
    link.and_then(|link| follow(&link))
        .or_else(by_cursor)
        .or(facts.more.map(|_| NextPage::default()))
}

/// What a reply that holds a list says about paging.
#[derive(Default)]
struct Facts<'t> {
    /// Its small members and those of its envelopes, by their plain names.
    members: BTreeMap<String, Json>,
    /// Whether it says outright that there is more, or that there is none.
    more: Option<bool>,
    /// Its longest list.
    list: Option<&'t str>,
}

/// A yes or a no, in the ways that servers write them.
fn flag(value: &Json) -> Option<bool> {
    match value.plain().to_lowercase().as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" | "no_more_results" => Some(false),
        _ => None,
    }
}

fn plain(name: &str) -> String {
    identifier_words(name).collect::<String>().to_lowercase()
}

/// Whether some key could be about paging. Most replies have none, and need not be parsed.
fn has_paging_key(text: &str) -> bool {
    static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r#"(?i-u)(?:next|more|cursor|token|truncated|after)[^":]{0,40}"\s*:"#).ok()
    });
    KEY.as_ref().is_none_or(|key| key.is_match(text.as_bytes()))
}

impl<'t> Facts<'t> {
    fn read(text: &'t str) -> Option<Self> {
        if !text.trim_start().starts_with('{') || !has_paging_key(text) {
            return None;
        }
        Self::of(text, 0).filter(|facts| facts.list.is_some())
    }

    /// The facts of one object: its own, then those of its envelopes, then those of other objects.
    fn of(object: &'t str, depth: usize) -> Option<Self> {
        let (mut facts, mut inner) = (Self::default(), Vec::new());
        for (name, raw) in serde_json::from_str::<BTreeMap<String, &RawValue>>(object).ok()? {
            let (name, raw) = (plain(&name), raw.get());
            match raw.bytes().next()? {
                b'[' => facts.note_list(Some(raw)),
                b'{' if !LINKS.contains(&name.as_str()) => {
                    let is_envelope = ENVELOPES.contains(&name.as_str());
                    if depth == 0 || (depth == 1 && is_envelope) {
                        inner.extend(Self::of(raw, depth + 1).map(|found| (is_envelope, found)));
                    }
                }
                _ if matches!(raw, "null" | "\"\"") => {}
                _ => facts
                    .members
                    .extend(Json::parse(raw).map(|value| (name, value))),
            }
        }
        facts.more = MORE_FLAGS
            .iter()
            .find_map(|name| flag(facts.members.get(*name)?));
        inner.sort_by_key(|(is_envelope, _)| !is_envelope);
        for (is_envelope, found) in inner {
            facts.note_list(found.list);
            // Outside an envelope, "no more" ends only the object that says it.
            if is_envelope || found.more != Some(false) {
                facts.more = facts.more.or(found.more);
                for (name, value) in found.members {
                    facts.members.entry(name).or_insert(value);
                }
            }
        }
        Some(facts)
    }

    fn note_list(&mut self, list: Option<&'t str>) {
        self.list = self
            .list
            .into_iter()
            .chain(list)
            .max_by_key(|list| list.len());
    }

    /// The id of the list's last item, which some APIs take as the cursor.
    fn last_id(&self) -> Option<Json> {
        let list = self.list.filter(|_| self.more == Some(true))?;
        Json::parse(list).ok()?.items()?.pop()?.get("id")
    }

    /// The argument that continues from here.
    fn cursor(&self, parameters: &[Parameter<'_>]) -> Option<Arguments> {
        let named = |wanted: &str| {
            parameters
                .iter()
                .find(|one| one.location != Location::Path && plain(&one.name) == wanted)
        };
        // Numbered cursors say with a zero that nothing follows.
        let is_end = |value: &Json| value.plain() == "0" && self.more != Some(true);
        let cursors = self.members.iter().filter(|(name, value)| {
            (name.starts_with("next") || CURSORS.contains(&name.as_str()))
                && matches!(value.kind(), JsonKind::String | JsonKind::Number)
                && !is_end(value)
        });
        let mut cursors: Vec<_> = cursors.collect();
        cursors.sort_by_key(|(name, _)| !name.starts_with("next"));
        let taken = cursors.into_iter().find_map(|(name, value)| {
            let is_opaque = name == "next" || name.ends_with("cursor") || name.ends_with("token");
            let usual = || {
                CURSOR_PARAMETERS
                    .iter()
                    .filter(|_| is_opaque)
                    .find_map(|usual| named(usual))
            };
            Some((
                named(name)
                    .or_else(|| named(name.strip_prefix("next")?))
                    .or_else(usual)?,
                value.clone(),
            ))
        });
        let (parameter, value) =
            taken.or_else(|| Some((named("startingafter")?, self.last_id()?)))?;
        Some(Arguments::from([(
            parameter.name.to_string(),
            parameter.read(&value.plain()),
        )]))
    }
}
