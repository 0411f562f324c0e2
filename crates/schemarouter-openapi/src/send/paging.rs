//! Finding out whether a reply has a next page: a `Link` header, a link in the body, or a cursor.

use std::collections::BTreeMap;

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
    let Payload::Json(text) = &response.reply.payload else {
        return None;
    };
    let facts = Facts::read(text)?;
    let more = MORE_FLAGS
        .iter()
        .find_map(|flag| facts.members.get(*flag))
        .map(|flag| flag.text() == "true");
    if more == Some(false) {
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
        .or(more.map(|_| NextPage::default()))
}

/// What a reply that holds a list says about paging.
struct Facts {
    /// Its small members and those of its envelopes, by their plain names.
    members: BTreeMap<String, Json>,
    /// The id of the list's last item, which some APIs take as the cursor.
    last_id: Option<Json>,
}

fn plain(name: &str) -> String {
    identifier_words(name).collect::<String>().to_lowercase()
}

impl Facts {
    fn read(text: &str) -> Option<Self> {
        // Most replies can be passed over without being parsed.
        let marks = ["ext", "ore\"", "ursor", "oken\"", "runcated", "after\""];
        if !text.trim_start().starts_with('{')
            || !marks
                .iter()
                .any(|mark| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some())
        {
            return None;
        }
        let (mut facts, mut list) = (BTreeMap::new(), None);
        let mut pending = vec![(text, 0)];
        while let Some((object, depth)) = pending.pop() {
            for (name, raw) in serde_json::from_str::<BTreeMap<String, &RawValue>>(object).ok()? {
                let (name, raw) = (plain(&name), raw.get());
                match raw.bytes().next()? {
                    b'[' => {
                        list = list
                            .filter(|longest: &&str| longest.len() > raw.len())
                            .or(Some(raw))
                    }
                    b'{' if LINKS.contains(&name.as_str()) => {
                        drop(facts.insert(name, Json::parse(raw).ok()?))
                    }
                    b'{' if depth == 0 || (depth == 1 && ENVELOPES.contains(&name.as_str())) => {
                        pending.push((raw, depth + 1))
                    }
                    b'{' | b'n' => {}
                    _ if raw != "\"\"" => drop(facts.entry(name).or_insert(Json::parse(raw).ok()?)),
                    _ => {}
                }
            }
        }
        let says_more = facts
            .get("hasmore")
            .is_some_and(|flag: &Json| flag.text() == "true");
        let list = list?;
        let last_id = says_more
            .then(|| Json::parse(list).ok()?.items()?.pop()?.get("id"))
            .flatten();
        Some(Self {
            members: facts,
            last_id,
        })
    }

    /// The argument that continues from here.
    fn cursor(&self, parameters: &[Parameter<'_>]) -> Option<Arguments> {
        let named = |wanted: &str| {
            parameters
                .iter()
                .find(|one| one.location != Location::Path && plain(&one.name) == wanted)
        };
        let cursors = self.members.iter().filter(|(name, value)| {
            (name.starts_with("next") || CURSORS.contains(&name.as_str()))
                && matches!(value.kind(), JsonKind::String | JsonKind::Number)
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
                value,
            ))
        });
        let (parameter, value) =
            taken.or_else(|| named("startingafter").zip(self.last_id.as_ref()))?;
        Some(Arguments::from([(
            parameter.name.to_string(),
            parameter.read(&value.plain()),
        )]))
    }
}
