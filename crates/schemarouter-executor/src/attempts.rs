//! Sending one request until it is answered, within the run's budget.

use std::time::{Duration, Instant};

use schemarouter_core::{
    Call, Effect, Error, ErrorCode, Event, Failure, Invocation, Json, Outcome, Reply,
};

use crate::{
    amounts::MAX_WAIT,
    gate::{Cleared, Gate},
    recorder::microseconds,
    running::Purpose,
};

/// How long past its deadline an invoker has to say how far the call got.
const GRACE: Duration = Duration::from_millis(250);

/// One request of a cleared call: its only one, or one of its pages.
pub(crate) struct Attempts<'a> {
    pub(crate) gate: &'a Gate<'a>,
    pub(crate) cleared: &'a Cleared,
    pub(crate) call: &'a Call,
    pub(crate) body: Option<&'a Json>,
    pub(crate) page_url: Option<&'a str>,
    pub(crate) max_response_bytes: usize,
}

impl Attempts<'_> {
    pub(crate) async fn send(&self) -> Result<Reply, Box<Failure>> {
        let (run, route) = (self.gate.run, &self.call.route);
        self.pay(Duration::ZERO).map_err(Failure::not_sent)?;
        let answer = self.persist().await;
        match answer
            .as_ref()
            .map_err(|failure| (failure.retry_after, failure.outcome))
        {
            _ if run.purpose == Purpose::Probe => {}
            Err((Some(asked), _)) => {
                run.executor
                    .health
                    .failed(route, &self.cleared.invoker, asked)
            }
            Ok(_) | Err((None, Outcome::Done)) => run.executor.health.answered(route),
            Err(_) => {}
        }
        answer
    }

    fn pay(&self, wait: Duration) -> Result<(), Error> {
        self.gate
            .run
            .ledger
            .attempt(&self.call.route, self.cleared.invoker.is_remote(), wait)
    }

    async fn persist(&self) -> Result<Reply, Box<Failure>> {
        let (run, route, effect) = (self.gate.run, &self.call.route, self.cleared.effect);
        let retry = run.options.retry.as_ref().unwrap_or(&run.executor.retry);
        let (mut attempt, mut furthest) = (1, Outcome::NotSent);
        loop {
            let mut failure = match self.attempt().await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            // A later refusal does not show that an earlier attempt at a write came to nothing.
            let stays_in_doubt = furthest == Outcome::Unknown && effect != Effect::ReadOnly;
            if stays_in_doubt || failure.outcome == Outcome::NotSent {
                failure.outcome = furthest;
            }
            furthest = failure.outcome;
            let Some(wait) = retry.wait(attempt, &failure, route, effect) else {
                return Err(given_up(failure, attempt));
            };
            if let Err(stop) = self.pay(wait) {
                return Err(stopped(failure, stop));
            }
            run.recorder.record(|_| Event::Retrying {
                route: route.clone(),
                attempt,
                error: failure.error.code,
                wait_microseconds: microseconds(wait),
            });
            tokio::time::sleep(wait).await;
            if let Err(stop) = self.gate.recheck(self.cleared) {
                failure.retry_after = None;
                return Err(stopped(failure, stop));
            }
            attempt += 1;
        }
    }

    async fn attempt(&self) -> Result<Reply, Box<Failure>> {
        let (run, cleared) = (self.gate.run, self.cleared);
        let timeout = run.executor.limits.timeout.min(MAX_WAIT);
        let remaining = run
            .ledger
            .remaining()
            .filter(|remaining| *remaining <= timeout);
        let allowed = remaining.unwrap_or(timeout);
        let invocation = Invocation {
            endpoint: &cleared.endpoint,
            effect: cleared.effect,
            deadline: Instant::now() + allowed,
            arguments: &self.call.arguments,
            body: self.body,
            files: &cleared.input.files,
            fields: &self.call.fields,
            page_url: self.page_url,
            max_response_bytes: self.max_response_bytes,
            progress: run.options.progress.as_ref(),
        };
        // Only of a write does it matter how far it got.
        let grace = if cleared.effect == Effect::ReadOnly {
            Duration::ZERO
        } else {
            GRACE
        };
        let failure =
            match tokio::time::timeout(allowed + grace, cleared.invoker.invoke(invocation)).await {
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(failure)) => failure,
                Err(_) => {
                    let message =
                        format!("`{}` did not answer within {timeout:?}", self.call.route);
                    let error = Error::new(ErrorCode::Timeout, message)
                        .with_hint("raise `timeout_seconds` under [limits] in config.toml");
                    Failure::unknown(error).transient()
                }
            };
        if remaining.is_none() || failure.error.code != ErrorCode::Timeout {
            return Err(Box::new(failure));
        }
        // The run's haste is no fault of the route, unless the route had most of the time.
        if run.purpose == Purpose::Answer && run.ledger.allowed_time() < Some(allowed * 2) {
            run.executor
                .health
                .failed(&self.call.route, &cleared.invoker, Duration::ZERO);
        }
        Err(Box::new(Failure {
            error: run.ledger.out_of_time(),
            retry_after: None,
            ..failure
        }))
    }
}

fn given_up(mut failure: Box<Failure>, attempts: u32) -> Box<Failure> {
    if attempts > 1 {
        failure.error = failure
            .error
            .about(format_args!("after {attempts} attempts"));
    }
    if let Some(asked) = failure.retry_after.filter(|asked| !asked.is_zero()) {
        failure.error.hint = Some(format!(
            "the server asks for a pause of {} s",
            asked.as_secs_f64().ceil()
        ));
    }
    failure
}

/// A failure whose retry was called off by `stop`.
fn stopped(mut failure: Box<Failure>, stop: Error) -> Box<Failure> {
    let message = format!(
        "{stop}, so a failed attempt was not repeated: {}",
        failure.error
    );
    failure.error = Error { message, ..stop };
    failure
}
