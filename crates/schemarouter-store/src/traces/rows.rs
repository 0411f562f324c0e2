//! Events, runs and calls as rows, and back.

use std::collections::{BTreeMap, btree_map::Entry};

use jiff::Timestamp;
use rusqlite::{Connection, Row, params};
use schemarouter_core::{CallRecord, Error, ErrorCode, Result, RunEvent, RunId, RunSummary};

use crate::database::{Fault, json};

/// Adds events, each of which follows those of its run that are stored. A first event starts its
/// run's summary anew, so that adding a whole run twice changes nothing.
pub(super) fn insert(connection: &Connection, events: &[RunEvent]) -> Result<(), Fault> {
    let mut add_event =
        connection.prepare_cached("INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?)")?;
    let mut add_call = connection
        .prepare_cached("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut find_run = connection.prepare_cached("SELECT * FROM runs WHERE id = ?")?;
    let mut runs = BTreeMap::new();
    for event in events {
        let (id, at) = (&*event.run_id.0, nanoseconds(event.at));
        add_event.execute(params![
            id,
            event.sequence,
            at,
            serde_json::to_string(&event.event)?
        ])?;
        if let Some(call) = CallRecord::of(event) {
            let [microseconds, response_bytes, result_bytes] =
                [call.microseconds, call.response_bytes, call.result_bytes].map(u64::cast_signed);
            let (route, error) = (call.route.to_string(), serde_json::to_string(&call.error)?);
            add_call.execute(params![
                at,
                id,
                event.sequence,
                route,
                call.was_sent,
                microseconds,
                response_bytes,
                result_bytes,
                error
            ])?;
        }
        let run = match runs.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) if event.sequence == 0 => place.insert(RunSummary::before(event)),
            Entry::Vacant(place) => {
                let stored = find_run.query_and_then([id], summary)?.next().transpose()?;
                place.insert(stored.unwrap_or_else(|| RunSummary::before(event)))
            }
        };
        run.add(event);
    }
    let mut put_run =
        connection.prepare_cached("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for (id, run) in runs {
        put_run.execute(params![
            id,
            nanoseconds(run.started_at),
            run.finished_at.map(nanoseconds),
            serde_json::to_string(&run.routes)?,
            run.event_count,
            serde_json::to_string(&run.error)?,
            run.error_count,
        ])?;
    }
    Ok(())
}

pub(super) fn summary(row: &Row<'_>) -> Result<RunSummary, Fault> {
    Ok(RunSummary {
        run_id: RunId(row.get(0)?),
        started_at: time(row.get(1)?)?,
        finished_at: row.get::<_, Option<i64>>(2)?.map(time).transpose()?,
        routes: json(row, 3)?,
        event_count: row.get(4)?,
        error: json(row, 5)?,
        error_count: row.get(6)?,
    })
}

pub(super) fn call(row: &Row<'_>) -> Result<CallRecord, Fault> {
    let amount = |column| row.get(column).map(i64::cast_unsigned);
    Ok(CallRecord {
        at: time(row.get(0)?)?,
        route: row.get::<_, String>(3)?.parse()?,
        was_sent: row.get(4)?,
        microseconds: amount(5)?,
        response_bytes: amount(6)?,
        result_bytes: amount(7)?,
        error: json(row, 8)?,
    })
}

pub(super) fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

pub(super) fn time(nanoseconds: i64) -> Result<Timestamp> {
    Timestamp::from_nanosecond(nanoseconds.into())
        .map_err(|error| Error::new(ErrorCode::Store, error.to_string()))
}
