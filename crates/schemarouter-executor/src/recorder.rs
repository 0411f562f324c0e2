//! Numbering and sending the events of one run.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use schemarouter_core::{
    Call, CallResult, Effect, Endpoint, Error, Event, Exporter, Json, Labels, Plan, Result,
    RunEvent, RunId, TraceStore,
};

use crate::{RunOptions, Update};

pub(crate) struct Recorder<'a> {
    pub(crate) run_id: RunId,
    store: Option<&'a dyn TraceStore>,
    exporters: &'a [Arc<dyn Exporter>],
    /// The events so far without payloads, if there is an exporter.
    exportable: Mutex<Vec<RunEvent>>,
    options: &'a RunOptions,
    sequence: AtomicU32,
}

/// Whether an event is made with what callers and tools said, or with structure only.
#[derive(Clone, Copy)]
pub(crate) struct Payloads(bool);

impl Payloads {
    fn keep<T>(self, value: impl FnOnce() -> Option<T>) -> Option<T> {
        self.0.then(value).flatten()
    }
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(
        store: Option<&'a dyn TraceStore>,
        exporters: &'a [Arc<dyn Exporter>],
        options: &'a RunOptions,
    ) -> Self {
        // The time leads, so that new runs land at the end of an index.
        let id = format!(
            "{:011x}{:016x}",
            Timestamp::now().as_millisecond(),
            getrandom::u64().unwrap_or_default()
        );
        Self {
            run_id: RunId(id.into()),
            store,
            exporters,
            exportable: Mutex::default(),
            options,
            sequence: AtomicU32::new(0),
        }
    }

    pub(crate) fn record(&self, event: impl Fn(Payloads) -> Event) {
        let listener = self.options.listener.as_ref();
        if self.store.is_none() && listener.is_none() && self.exporters.is_empty() {
            return;
        }
        let (sequence, at) = (
            self.sequence.fetch_add(1, Ordering::Relaxed),
            Timestamp::now(),
        );
        let made = |payloads| RunEvent {
            run_id: self.run_id.clone(),
            sequence,
            at,
            event: event(Payloads(payloads)),
        };
        if let Some(store) = self.store {
            store.append(made(self.options.include_payloads));
        }
        if let Some(listener) = listener {
            listener(Update::Event(made(self.options.include_payloads)));
        }
        if !self.exporters.is_empty() {
            self.exportable.lock().push(made(false));
        }
    }

    pub(crate) fn run_started(&self, calls: &[Call], plan: Option<&Plan>) {
        self.record(|payloads| Event::RunStarted {
            routes: calls.iter().map(|call| call.route.clone()).collect(),
            query: payloads.keep(|| Some(plan?.query.clone())),
            labels: Labels::clone(&self.options.labels),
        });
        if let Some(plan) = plan {
            self.record(|payloads| Event::Planned {
                status: plan.status,
                call_count: plan.calls.len(),
                warnings: plan.warnings.len(),
                plan: payloads.keep(|| Json::of(plan).ok()),
            });
        }
    }

    pub(crate) fn call_started(&self, call: &Call, endpoint: &Endpoint, effect: Effect) {
        self.record(|payloads| Event::CallStarted {
            route: call.route.clone(),
            fingerprint: Some(endpoint.fingerprint()),
            effect,
            argument_names: call
                .arguments
                .keys()
                .chain(call.files.keys())
                .cloned()
                .collect(),
            arguments: payloads.keep(|| Some(call.arguments.clone())),
            fields: call.fields.clone(),
        });
    }

    pub(crate) fn call_finished(&self, call: &Call, result: &CallResult, elapsed: Duration) {
        self.record(|payloads| Event::CallFinished {
            route: call.route.clone(),
            outcome: result.outcome,
            microseconds: microseconds(elapsed),
            response_bytes: result.response_bytes,
            result_bytes: result.data.text().len(),
            warnings: result.warnings.len(),
            error: result.error.as_ref().map(|error| error.code),
            message: payloads.keep(|| Some(result.error.as_ref()?.message.clone())),
            data: payloads.keep(|| Some(result.data.clone())),
        });
    }

    pub(crate) fn run_finished(&self, error: Option<&Error>) {
        self.record(|payloads| Event::RunFinished {
            error: error.map(|error| error.code),
            message: payloads.keep(|| Some(error?.message.clone())),
        });
    }

    pub(crate) async fn flush(&self) -> Result<()> {
        match self.store {
            Some(store) => store.flush().await,
            None => Ok(()),
        }
    }
}

/// A run that is abandoned is exported too, as far as it got.
impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        let events = self.exportable.get_mut();
        self.exporters
            .iter()
            .for_each(|exporter| exporter.export(events));
    }
}

pub(crate) fn microseconds(duration: Duration) -> u64 {
    u64::try_from(duration.as_micros()).unwrap_or(u64::MAX)
}
