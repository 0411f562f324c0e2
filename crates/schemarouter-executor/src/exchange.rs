//! Sending one cleared call, page by page, and filling in its result.

use schemarouter_core::{
    Arguments, Call, CallResult, Effect, Error, ErrorCode, Failure, Json, NextPage, Outcome,
    Payload, Reply, Result,
};

use crate::{
    attempts::Attempts,
    gate::{Cleared, Gate},
    join::join_pages,
    reply::{Page, explain, read_page},
    validate::{Completeness, check_input},
    withheld::{WithheldValues, undeclared_paths},
};

const NO_NEW_PAGE: &str = "there may be more pages, but the server names no new one to follow";

pub(crate) struct Exchange<'a> {
    gate: &'a Gate<'a>,
    cleared: &'a Cleared,
    result: &'a mut CallResult,
    withheld: WithheldValues,
    /// Whether the route failed before its first page, for a cause that may pass.
    is_down: bool,
}

impl<'a> Exchange<'a> {
    pub(crate) fn new(
        gate: &'a Gate<'a>,
        cleared: &'a Cleared,
        result: &'a mut CallResult,
    ) -> Self {
        Self {
            gate,
            cleared,
            result,
            withheld: WithheldValues::default(),
            is_down: false,
        }
    }

    /// Fills in the result, and says whether the route is down.
    pub(crate) async fn run(mut self) -> bool {
        self.result
            .warnings
            .extend(undeclared_paths(&self.cleared.endpoint));
        self.result.error = self.exchange().await.err();
        if self
            .result
            .next_page
            .take_if(|next| self.withheld.are_in_page(next))
            .is_some()
        {
            self.warn(
                "there are more pages, but the way to the next one holds a withheld value; raise \
                 `max_pages` to read on",
            );
        }
        self.is_down
    }

    async fn exchange(&mut self) -> Result<()> {
        let (call, cleared) = (self.gate.call, self.cleared);
        let first = self.send(call, cleared.input.body.as_ref(), None).await?;
        let units = call.fields.iter().filter_map(|path| {
            Some((
                path.clone(),
                cleared.endpoint.field(path).ok()?.unit()?.to_owned(),
            ))
        });
        self.result.units = units.collect();
        if cleared.effect != Effect::ReadOnly {
            self.finish_write(first);
            return Ok(());
        }
        if self.gate.run.options.max_pages.unwrap_or(1) <= 1 {
            self.result.data = self.accept(first)?;
            return Ok(());
        }
        let latest = first.payload.clone();
        let mut pages = vec![self.accept(first)?];
        let outcome = self.follow(&mut pages, latest).await;
        let cut = [&call.fields, cleared.endpoint.withheld()].concat();
        self.result.data = join_pages(&pages, &cut).unwrap_or_else(|| {
            self.warn("the pages cannot be joined without loss, so the data is a list of them");
            Json::array(pages)
        });
        outcome
    }

    fn warn(&mut self, warning: &str) {
        if !self.result.warnings.iter().any(|given| given == warning) {
            self.result.warnings.push(warning.to_owned());
        }
    }

    fn read(&self, payload: Payload) -> Result<Page> {
        let (executor, call) = (self.gate.run.executor, self.gate.call);
        let Cleared {
            endpoint, effect, ..
        } = self.cleared;
        read_page(
            payload,
            call,
            endpoint,
            *effect,
            executor.limits.strict_output,
            &executor.validators,
        )
    }

    /// The write took effect, so nothing about its reply can make it a failure.
    fn finish_write(&mut self, reply: Reply) {
        self.result.next_page = reply.next_page;
        self.result.warnings.extend(reply.warnings);
        match self.read(reply.payload) {
            Ok(page) => {
                self.result.data = page.data;
                self.result.warnings.extend(page.warnings);
            }
            Err(error) => self
                .result
                .warnings
                .push(format!("the call was carried out, but {error}")),
        }
    }

    /// Reads further pages. After a failure the result keeps those read so far, and where to go on.
    async fn follow(&mut self, pages: &mut Vec<Json>, mut latest: Payload) -> Result<()> {
        let (mut sent, mut followed) = (vec![self.gate.call.arguments.clone()], Vec::new());
        while pages.len() < self.gate.run.options.max_pages.unwrap_or(1) {
            let Some(next) = self.result.next_page.clone() else {
                break;
            };
            if next == NextPage::default() {
                self.warn(NO_NEW_PAGE);
                break;
            }
            let mut call = self.gate.call.clone();
            let mut arguments = call.arguments.clone();
            arguments.extend(next.arguments.clone());
            let is_repeat = match &next.url {
                Some(url) => followed.contains(url),
                None => sent.iter().any(|earlier| are_alike(earlier, &arguments)),
            };
            if is_repeat {
                self.end_at_repeat();
                break;
            }
            self.gate.recheck(self.cleared)?;
            if next.url.is_none() {
                call.arguments = arguments.clone();
            }
            let input = check_input(
                &call,
                &self.cleared.endpoint,
                &self.gate.run.executor.validators,
                Completeness::Whole,
            )?;
            let reply = self
                .send(&call, input.body.as_ref(), next.url.as_deref())
                .await?;
            // Only its reply shows that a link leads back to the first request.
            let links_to_itself = reply
                .next_page
                .as_ref()
                .is_some_and(|after| after.url.is_some() && after.url == next.url);
            if links_to_itself && reply.payload == latest {
                self.end_at_repeat();
                break;
            }
            latest = reply.payload.clone();
            pages.push(self.accept(reply)?);
            sent.push(arguments);
            followed.extend(next.url);
        }
        Ok(())
    }

    fn end_at_repeat(&mut self) {
        self.result.next_page = None;
        self.warn(NO_NEW_PAGE);
    }

    fn accept(&mut self, reply: Reply) -> Result<Json> {
        let page = self.read(reply.payload)?;
        if let Some(violation) = page.violation {
            return Err(violation);
        }
        self.result.next_page = reply.next_page;
        for warning in reply.warnings.into_iter().chain(page.warnings) {
            self.warn(&warning);
        }
        Ok(page.data)
    }

    async fn send(
        &mut self,
        call: &Call,
        body: Option<&Json>,
        page_url: Option<&str>,
    ) -> Result<Reply> {
        let (limits, cleared) = (&self.gate.run.executor.limits, self.cleared);
        let max_response_bytes = limits
            .max_response_bytes
            .saturating_sub(self.result.response_bytes);
        let attempts = Attempts {
            gate: self.gate,
            cleared,
            call,
            body,
            page_url,
            max_response_bytes,
        };
        let mut reply = attempts
            .send()
            .await
            .map_err(|failure| self.fail(*failure))?;
        self.result.outcome = Outcome::Done;
        if reply.payload.size() > max_response_bytes {
            reply.payload = Payload::too_large(limits.max_response_bytes);
        }
        self.result.response_bytes += reply.payload.size();
        if reply.next_page.is_some() {
            self.withheld
                .learn(&reply.payload, cleared.endpoint.withheld());
        }
        match std::mem::take(&mut reply.attachments) {
            attachments if attachments.is_empty() || cleared.endpoint.withheld().is_empty() => {
                self.result.attachments.extend(attachments)
            }
            _ => reply.warnings.push(
                "content beside the data was left out, because it may hold withheld fields"
                    .to_owned(),
            ),
        }
        Ok(reply)
    }

    fn fail(&mut self, failure: Failure) -> Error {
        self.is_down = failure.retry_after.is_some() && self.result.outcome == Outcome::NotSent;
        if failure.outcome != Outcome::NotSent {
            self.result.outcome = failure.outcome;
        }
        let is_in_doubt =
            failure.outcome == Outcome::Unknown && self.cleared.effect != Effect::ReadOnly;
        let error = explain(failure, &self.cleared.endpoint, &mut self.withheld);
        if !is_in_doubt {
            return error;
        }
        Error::new(
            ErrorCode::OutcomeUnknown,
            format!("the call may or may not have taken effect: {error}"),
        )
        .with_hint("look at what it should have changed before making it again")
    }
}

/// Whether two sets of arguments make one request, in which `2` and `"2"` read the same.
fn are_alike(left: &Arguments, right: &Arguments) -> bool {
    left.len() == right.len()
        && left.iter().all(|(name, value)| {
            right
                .get(name)
                .is_some_and(|other| other.plain() == value.plain())
        })
}
