//! Numbering and sending the events of one run.

use std::{
    sync::atomic::{AtomicU32, Ordering},
    time::Duration,
};

use jiff::Timestamp;
use schemarouter_core::{
    Call, CallResult, Effect, Endpoint, Event, Result, RunEvent, RunId, TraceStore,
};

use crate::RunOptions;

pub(crate) struct Recorder<'a> {
    pub(crate) run_id: RunId,
    store: Option<&'a dyn TraceStore>,
    options: &'a RunOptions,
    sequence: AtomicU32,
}

impl<'a> Recorder<'a> {
    pub(crate) fn start(
        store: Option<&'a dyn TraceStore>,
        calls: &[Call],
        options: &'a RunOptions,
    ) -> Self {
        // The time leads, so that new runs land at the end of an index.
        let id = format!(
            "{:011x}{:016x}",
            Timestamp::now().as_millisecond(),
            getrandom::u64().unwrap_or_default()
        );
        let recorder = Self {
            run_id: RunId(id.into()),
            store,
            options,
            sequence: AtomicU32::new(0),
        };
        recorder.record(|| Event::RunStarted {
            routes: calls.iter().map(|call| call.route.clone()).collect(),
            query: recorder.payload(|| options.query.clone()).flatten(),
        });
        recorder
    }

    pub(crate) fn record(&self, event: impl FnOnce() -> Event) {
        if let Some(store) = self.store {
            let sequence = self.sequence.fetch_add(1, Ordering::Relaxed);
            store.append(RunEvent {
                run_id: self.run_id.clone(),
                sequence,
                at: Timestamp::now(),
                event: event(),
            });
        }
    }

    fn payload<T>(&self, value: impl FnOnce() -> T) -> Option<T> {
        self.options.include_payloads.then(value)
    }

    pub(crate) fn call_started(&self, call: &Call, endpoint: &Endpoint, effect: Effect) {
        self.record(|| Event::CallStarted {
            route: call.route.clone(),
            fingerprint: endpoint.fingerprint(),
            effect,
            argument_names: call
                .arguments
                .keys()
                .chain(call.files.keys())
                .cloned()
                .collect(),
            arguments: self.payload(|| call.arguments.clone()),
        });
    }

    pub(crate) fn call_finished(&self, call: &Call, result: &CallResult, elapsed: Duration) {
        self.record(|| Event::CallFinished {
            route: call.route.clone(),
            outcome: result.outcome,
            microseconds: u64::try_from(elapsed.as_micros()).unwrap_or(u64::MAX),
            response_bytes: result.response_bytes,
            result_bytes: result.data.text().len(),
            warnings: result.warnings.len(),
            error: result.error.as_ref().map(|error| error.code),
            message: result
                .error
                .as_ref()
                .and_then(|error| self.payload(|| error.message.clone())),
            data: self.payload(|| result.data.clone()),
        });
    }

    pub(crate) async fn flush(&self) -> Result<()> {
        match self.store {
            Some(store) => store.flush().await,
            None => Ok(()),
        }
    }
}
