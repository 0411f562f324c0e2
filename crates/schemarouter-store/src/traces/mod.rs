//! Run traces in SQLite.

mod rows;
mod writer;

use std::{path::Path, sync::Arc};

use jiff::Timestamp;
use rows::{nanoseconds, time};
use rusqlite::{Row, params};
use schemarouter_core::{
    BoxFuture, CallRecord, Error, Result, RunEvent, RunFilter, RunId, RunSummary, RunTotals,
    TraceStore,
};
use writer::Writer;

use crate::database::{Access, Database, Format, json};

const FORMAT: Format = Format {
    name: "trace store",
    id: 0x5352_7472,
    migrations: &[include_str!("traces_1.sql"), include_str!("traces_2.sql")],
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
                end = end.min(found.ok_or_else(|| Error::unknown_run(after))?);
            }
            let mut statement = connection.prepare_cached(
                "SELECT * FROM runs
                 WHERE started_at >= ?1 AND (started_at, id) < (?2, ?3)
                   AND (?4 IS NULL OR ?4 = (finished_at IS NOT NULL))
                   AND (?5 IS NULL OR ?5 = (error != 'null'))
                   AND instr(routes, ?6)
                 ORDER BY started_at DESC, id DESC",
            )?;
            let start = filter.since.map_or(i64::MIN, nanoseconds);
            // The pattern itself is applied to the rows that hold a piece of it which JSON leaves as it is.
            let literal = filter
                .route
                .as_ref()
                .and_then(|pattern| pattern.longest_literal().split(['"', '\\']).next());
            let runs = statement.query_and_then(
                params![
                    start,
                    end.0,
                    end.1,
                    filter.complete,
                    filter.failed,
                    literal.unwrap_or_default()
                ],
                rows::summary,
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

    fn totals(&self) -> Result<RunTotals> {
        self.writer.catch_up();
        self.database.read(|connection| {
            let sql = "SELECT count(*), count(*) FILTER (WHERE error != 'null'),
                              count(*) - count(finished_at) FROM runs";
            let counts: (i64, i64, i64) = connection.query_row(sql, [], |row| row.try_into())?;
            let [runs, failed, incomplete] = <[i64; 3]>::from(counts).map(i64::cast_unsigned);
            Ok(RunTotals {
                runs,
                failed,
                incomplete,
            })
        })
    }

    fn calls(&self, limit: usize) -> Result<Vec<CallRecord>> {
        self.writer.catch_up();
        self.database.read(|connection| {
            let mut statement = connection.prepare("SELECT * FROM calls ORDER BY at DESC")?;
            statement
                .query_and_then([], rows::call)?
                .take(limit)
                .collect()
        })
    }

    fn prune(&self, time: Timestamp) -> Result<usize> {
        self.writer.catch_up();
        let pruned = self.database.write(|connection| {
            // Payloads must not outlive their run in free pages.
            connection.pragma_update(None, "secure_delete", true)?;
            let time = [nanoseconds(time)];
            for table in ["events", "calls"] {
                let old = "SELECT id FROM runs WHERE started_at < ?";
                connection.execute(&format!("DELETE FROM {table} WHERE run IN ({old})"), time)?;
            }
            Ok(connection.execute("DELETE FROM runs WHERE started_at < ?", time)?)
        })?;
        self.database.with(|connection| {
            let sql = "SELECT freelist_count * 2 > page_count
                       FROM pragma_freelist_count, pragma_page_count";
            if connection.query_row(sql, [], |row| row.get(0))? {
                connection.execute_batch("VACUUM")?;
            }
            Ok(connection.pragma_update(None, "wal_checkpoint", "TRUNCATE")?)
        })?;
        Ok(pruned)
    }
}
