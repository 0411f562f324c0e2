//! Run traces in SQLite.

mod writer;

use std::{path::Path, sync::Arc};

use jiff::Timestamp;
use rusqlite::{Row, params};
use schemarouter_core::{
    BoxFuture, Error, ErrorCode, Result, RunEvent, RunFilter, RunId, RunSummary, TraceStore,
};
use writer::Writer;

use crate::database::{Access, Database, Fault, Format, json};

const FORMAT: Format = Format {
    name: "trace store",
    id: 0x5352_7472,
    migrations: &[include_str!("traces_1.sql")],
};

/// A [`TraceStore`] in one SQLite file, which any number of processes can share.
///
/// Events are committed in groups by a thread of its own: within 50 ms, at a flush, and on drop.
#[derive(Debug)]
pub struct SqliteTraces {
    database: Arc<Database>,
    writer: Writer,
}

impl SqliteTraces {
    /// Opens the file, or creates it for its owner alone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::with(path.as_ref(), Access::ReadWrite)
    }

    /// Opens a file that exists, and never changes it.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Self::with(path.as_ref(), Access::ReadOnly)
    }

    fn with(path: &Path, access: Access) -> Result<Self> {
        let database = Arc::new(Database::open(path, &FORMAT, access)?);
        let writer = Writer::start(database.clone()).map_err(|error| Error::file(path, &error))?;
        Ok(Self { database, writer })
    }
}

impl TraceStore for SqliteTraces {
    fn append(&self, event: RunEvent) {
        self.writer.append(event);
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(self.writer.flush())
    }

    fn runs(&self, filter: &RunFilter) -> Result<Vec<RunSummary>> {
        self.writer.catch_up();
        self.database.read(|connection| {
            let mut end = (filter.until.map_or(i64::MAX, nanoseconds), String::new());
            if let Some(after) = &filter.after {
                let mut lookup =
                    connection.prepare_cached("SELECT started_at, id FROM runs WHERE id = ?")?;
                let found = lookup
                    .query_map([&*after.0], |row| row.try_into())?
                    .next()
                    .transpose()?;
                end = end.min(found.unwrap_or_default());
            }
            let mut statement = connection.prepare_cached(
                "SELECT id, started_at, finished_at, routes, event_count, error FROM runs
                 WHERE started_at >= ?1 AND (started_at, id) < (?2, ?3)
                   AND (?4 IS NULL OR ?4 = (finished_at IS NOT NULL))
                   AND (?5 IS NULL OR ?5 = (error != 'null'))
                 ORDER BY started_at DESC, id DESC",
            )?;
            let start = filter.since.map_or(i64::MIN, nanoseconds);
            let runs = statement.query_and_then(
                params![start, end.0, end.1, filter.complete, filter.failed],
                summary,
            )?;
            let passing = runs.filter(|run| run.as_ref().map_or(true, |run| filter.admits(run)));
            passing.take(filter.limit.unwrap_or(usize::MAX)).collect()
        })
    }

    fn events(&self, run: &RunId) -> Result<Vec<RunEvent>> {
        self.writer.catch_up();
        self.database.read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT sequence, at, event FROM events WHERE run = ? ORDER BY sequence",
            )?;
            let event = |row: &Row<'_>| {
                Ok(RunEvent {
                    run_id: run.clone(),
                    sequence: row.get(0)?,
                    at: time(row.get(1)?)?,
                    event: json(row, 2)?,
                })
            };
            statement.query_and_then([&*run.0], event)?.collect()
        })
    }

    fn prune(&self, time: Timestamp) -> Result<usize> {
        self.writer.catch_up();
        self.database.write(|connection| {
            // Payloads must not outlive their run in free pages.
            connection.pragma_update(None, "secure_delete", true)?;
            let time = [nanoseconds(time)];
            connection.execute(
                "DELETE FROM events WHERE run IN (SELECT id FROM runs WHERE started_at < ?)",
                time,
            )?;
            Ok(connection.execute("DELETE FROM runs WHERE started_at < ?", time)?)
        })
    }
}

fn summary(row: &Row<'_>) -> Result<RunSummary, Fault> {
    Ok(RunSummary {
        run_id: RunId(row.get(0)?),
        started_at: time(row.get(1)?)?,
        finished_at: row.get::<_, Option<i64>>(2)?.map(time).transpose()?,
        routes: json(row, 3)?,
        event_count: row.get(4)?,
        error: json(row, 5)?,
    })
}

fn nanoseconds(time: Timestamp) -> i64 {
    time.as_nanosecond().clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

fn time(nanoseconds: i64) -> Result<Timestamp> {
    Timestamp::from_nanosecond(nanoseconds.into())
        .map_err(|error| Error::new(ErrorCode::Store, error.to_string()))
}
