//! Sending one cleared call, page by page, and filling in its result.

use schemarouter_core::{
    Call, CallResult, Effect, Error, ErrorCode, Failure, Invocation, Json, NextPage, Outcome,
    Payload, Reply, Result,
};

use crate::{
    gate::{Cleared, Gate},
    reply::{explain, join_pages, read_page},
    validate::check_input,
};

pub(crate) struct Exchange<'a> {
    pub(crate) gate: &'a Gate<'a>,
    pub(crate) cleared: &'a Cleared,
    pub(crate) result: &'a mut CallResult,
}

impl Exchange<'_> {
    pub(crate) async fn run(mut self) -> Result<()> {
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
        let mut pages = vec![self.accept(first)?];
        let outcome = self.follow(&mut pages).await;
        self.result.data = join_pages(pages);
        outcome
    }

    /// The write took effect, so nothing about its reply can make it a failure.
    fn finish_write(&mut self, reply: Reply) {
        self.result.next_page = reply.next_page;
        self.result.warnings.extend(reply.warnings);
        let Gate { executor, call, .. } = self.gate;
        match read_page(
            reply.payload,
            call,
            &self.cleared.endpoint,
            executor.limits.strict_output,
            &executor.validators,
        ) {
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
    async fn follow(&mut self, pages: &mut Vec<Json>) -> Result<()> {
        let mut followed = Vec::new();
        while pages.len() < self.gate.options.max_pages.unwrap_or(1) {
            let Some(next) = self.result.next_page.clone() else {
                break;
            };
            if next == NextPage::default() || followed.contains(&next) {
                self.result.warnings.push(
                    "there are more pages, but the server names no new one to follow".to_owned(),
                );
                break;
            }
            self.gate.recheck(self.cleared)?;
            let mut call = self.gate.call.clone();
            if next.url.is_none() {
                call.arguments.extend(next.arguments.clone());
            }
            let input = check_input(
                &call,
                &self.cleared.endpoint,
                &self.gate.executor.validators,
            )?;
            let reply = self
                .send(&call, input.body.as_ref(), next.url.as_deref())
                .await?;
            pages.push(self.accept(reply)?);
            followed.push(next);
        }
        Ok(())
    }

    fn accept(&mut self, reply: Reply) -> Result<Json> {
        let Gate { executor, call, .. } = self.gate;
        let page = read_page(
            reply.payload,
            call,
            &self.cleared.endpoint,
            executor.limits.strict_output,
            &executor.validators,
        )?;
        if let Some(violation) = page.violation {
            return Err(violation);
        }
        self.result.next_page = reply.next_page;
        for warning in reply.warnings.into_iter().chain(page.warnings) {
            if !self.result.warnings.contains(&warning) {
                self.result.warnings.push(warning);
            }
        }
        Ok(page.data)
    }

    async fn send(
        &mut self,
        call: &Call,
        body: Option<&Json>,
        page_url: Option<&str>,
    ) -> Result<Reply> {
        let (limits, cleared) = (&self.gate.executor.limits, self.cleared);
        let max_response_bytes = limits
            .max_response_bytes
            .saturating_sub(self.result.response_bytes);
        let invocation = Invocation {
            endpoint: &cleared.endpoint,
            arguments: &call.arguments,
            body,
            files: &cleared.input.files,
            fields: &call.fields,
            page_url,
            max_response_bytes,
        };
        let answer = tokio::time::timeout(limits.timeout, cleared.invoker.invoke(invocation)).await;
        let answer = answer.unwrap_or_else(|_| {
            let message = format!(
                "`{}` did not answer within {:?}",
                call.route, limits.timeout
            );
            let error = Error::new(ErrorCode::Timeout, message)
                .with_hint("raise `timeout_seconds` under [limits] in config.toml");
            Err(Failure::unknown(error).transient())
        });
        let mut reply = answer.map_err(|failure| self.fail(failure))?;
        self.result.outcome = Outcome::Done;
        if reply.payload.size() > max_response_bytes {
            reply.payload = Payload::too_large(limits.max_response_bytes);
        }
        self.result.response_bytes += reply.payload.size();
        Ok(reply)
    }

    fn fail(&mut self, failure: Failure) -> Error {
        if failure.outcome != Outcome::NotSent {
            self.result.outcome = failure.outcome;
        }
        let is_in_doubt =
            failure.outcome == Outcome::Unknown && self.cleared.effect != Effect::ReadOnly;
        let error = explain(failure, &self.cleared.endpoint);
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
