//! Results held in bounded memory, so that an agent can read on in them or cite them.

use std::collections::{HashMap, VecDeque};

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt, json::Page};
use schemarouter_evidence::Publication;

use super::Budget;

/// About what a result takes beside its text. Without it, tiny results could fill the memory.
const BOOKKEEPING_BYTES: usize = 1024;

/// The member `more` of an answer, where there is more.
type MoreMember = Option<(String, Json)>;

#[derive(Debug)]
pub(super) struct Kept {
    budget: Budget,
    shelf: Mutex<Shelf>,
}

#[derive(Debug, Default)]
struct Shelf {
    results: HashMap<String, Held>,
    /// Their ids, oldest first.
    order: VecDeque<String>,
    bytes: usize,
}

#[derive(Debug, Clone)]
struct Held {
    data: Json,
    run: Option<Publication>,
}

impl Held {
    fn bytes(&self) -> usize {
        let beside = self.run.iter().flat_map(|run| {
            let attachments = run.results.iter().flat_map(|result| &result.attachments);
            attachments.chain([&run.plan])
        });
        beside
            .chain([&self.data])
            .map(|part| part.text().len())
            .sum::<usize>()
            + BOOKKEEPING_BYTES
    }
}

impl Kept {
    pub(super) fn new(budget: Budget) -> Self {
        Self {
            budget,
            shelf: Mutex::default(),
        }
    }

    /// Where the text among `attachments` is over budget, takes it out and gives the member that holds what fits.
    pub(super) fn fit_text(&self, attachments: &mut Vec<Json>) -> Result<Option<(String, Json)>> {
        let is_text = |block: &Json| {
            block
                .get("resource")
                .unwrap_or_else(|| block.clone())
                .get("text")
                .is_some()
        };
        let bytes: usize = attachments
            .iter()
            .filter(|block| is_text(block))
            .map(|block| block.text().len())
            .sum();
        if bytes <= self.budget.result_bytes {
            return Ok(None);
        }
        let (data, more) = self.fit(
            &Json::array(attachments.extract_if(.., |block| is_text(block))),
            None,
        )?;
        Ok(Some((
            "attachments".to_owned(),
            Json::object([("data".to_owned(), data)].into_iter().chain(more)),
        )))
    }

    /// The part of `value` that fits. Unless it is `held` already, the whole is held if that is not all of it.
    pub(super) fn fit(&self, value: &Json, held: Option<String>) -> Result<(Json, MoreMember)> {
        let page = value.page("", 0, self.budget.result_bytes);
        if page.more.is_none() {
            return Ok((page.data, None));
        }
        with_id(
            &held.unwrap_or_else(|| self.hold(value.clone(), None)),
            page,
        )
    }

    /// The part of an object that fits, with `more` among its members.
    pub(super) fn fit_object(&self, object: &Json) -> Result<Json> {
        let (data, more) = self.fit(object, None)?;
        Ok(Json::object(
            data.members().unwrap_or_default().into_iter().chain(more),
        ))
    }

    /// Holds a run, so that its last result can be read on or cited, and gives that result's id.
    pub(super) fn hold_for_citing(&self, run: Publication) -> String {
        let data = run.results.last().map(|result| result.data.clone());
        self.hold(data.unwrap_or_default(), Some(run))
    }

    /// The run that gave a result.
    pub(super) fn run_of(&self, id: &str) -> Result<Publication> {
        self.held(id)?.run.ok_or_else(|| {
            Error::new(
                ErrorCode::Usage,
                format!("`{id}` is not the result of a call"),
            )
            .with_hint("cite the `result` that stands beside a call's `data`")
        })
    }

    pub(super) fn result_bytes(&self) -> usize {
        self.budget.result_bytes
    }

    fn hold(&self, data: Json, run: Option<Publication>) -> String {
        // Random, so that an id from before a restart never means another result.
        let id = format!("r{:012x}", getrandom::u64().unwrap_or_default() >> 16);
        let (held, shelf) = (Held { data, run }, &mut *self.shelf.lock());
        shelf.bytes += held.bytes();
        while let Some(oldest) = shelf
            .order
            .pop_front_if(|_| shelf.bytes > self.budget.kept_bytes)
        {
            shelf.bytes -= shelf.results.remove(&oldest).map_or(0, |old| old.bytes());
        }
        shelf.order.push_back(id.clone());
        shelf.results.insert(id.clone(), held);
        id
    }

    fn held(&self, id: &str) -> Result<Held> {
        let held = self.shelf.lock().results.get(id).cloned();
        held.ok_or_else(|| {
            Error::new(
                ErrorCode::UnknownRun,
                format!("the result `{}` is not kept", excerpt(id, 40)),
            )
            .with_hint("call its tool again, with fewer `fields`")
        })
    }

    pub(super) fn read(
        &self,
        id: &str,
        pointer: &str,
        offset: usize,
        find: Option<&str>,
    ) -> Result<Json> {
        let (value, budget) = (self.held(id)?.data.at(pointer)?, self.budget.result_bytes);
        let Some(words) = find else {
            let (data, more) = with_id(id, value.page(pointer, offset, budget))?;
            return Ok(Json::object(
                [("data".to_owned(), data)].into_iter().chain(more),
            ));
        };
        let mut hits = Vec::new();
        value.find(pointer, words, budget / 8, &mut hits);
        let total = hits.len();
        // `more` then counts matches: the same `find` goes on from its `offset`.
        let (matches, more) = with_id(id, Json::array(hits).page(pointer, offset, budget))?;
        Ok(Json::object(
            [
                ("matches".to_owned(), matches),
                ("total".to_owned(), total.into()),
            ]
            .into_iter()
            .chain(more),
        ))
    }
}

fn with_id(id: &str, page: Page) -> Result<(Json, MoreMember)> {
    let members = page
        .more
        .map(|more| Json::of(&more))
        .transpose()?
        .and_then(|more| more.members());
    let more = members.map(|members| {
        Json::object(
            [("result".to_owned(), id.into())]
                .into_iter()
                .chain(members),
        )
    });
    Ok((page.data, more.map(|more| ("more".to_owned(), more))))
}
