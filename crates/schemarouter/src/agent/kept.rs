//! Results that were over budget, kept in bounded memory so that an agent can read on.

use std::collections::VecDeque;

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt, json::Page};

use super::Budget;

/// The member `more` of an answer, where there is more.
type MoreMember = Option<(String, Json)>;

#[derive(Debug)]
pub(super) struct Kept {
    budget: Budget,
    /// Oldest first.
    results: Mutex<VecDeque<(String, Json)>>,
}

impl Kept {
    pub(super) fn new(budget: Budget) -> Self {
        Self {
            budget,
            results: Mutex::default(),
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
        let (data, more) = self.fit(&Json::array(
            attachments.extract_if(.., |block| is_text(block)),
        ))?;
        Ok(Some((
            "attachments".to_owned(),
            Json::object([("data".to_owned(), data)].into_iter().chain(more)),
        )))
    }

    /// The part of `value` that fits. The whole is kept if that is not all of it.
    pub(super) fn fit(&self, value: &Json) -> Result<(Json, MoreMember)> {
        let page = value.page("", 0, self.budget.result_bytes);
        if page.more.is_none() {
            return Ok((page.data, None));
        }
        // Random, so that an id from before a restart never means another result.
        let id = format!("r{:012x}", getrandom::u64().unwrap_or_default() >> 16);
        let mut results = self.results.lock();
        let mut size = value.text().len()
            + results
                .iter()
                .map(|(_, kept)| kept.text().len())
                .sum::<usize>();
        while let Some((_, oldest)) = results.pop_front_if(|_| size > self.budget.kept_bytes) {
            size -= oldest.text().len();
        }
        results.push_back((id.clone(), value.clone()));
        with_id(&id, page)
    }

    pub(super) fn read(
        &self,
        id: &str,
        pointer: &str,
        offset: usize,
        find: Option<&str>,
    ) -> Result<Json> {
        let kept = self
            .results
            .lock()
            .iter()
            .find(|(own, _)| own == id)
            .map(|(_, kept)| kept.clone());
        let gone = || {
            Error::new(
                ErrorCode::UnknownRun,
                format!("the result `{}` is not kept", excerpt(id, 40)),
            )
            .with_hint("call its tool again, with fewer `fields`")
        };
        let (value, budget) = (
            kept.ok_or_else(gone)?.at(pointer)?,
            self.budget.result_bytes,
        );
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
