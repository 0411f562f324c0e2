//! Reading the SQLite files of Python schemarouter 0.6, which hold one JSON document a row.

use std::path::Path;

use rusqlite::Connection;
use schemarouter_core::Result;

use crate::database::{Access, Database, Fault, refusal};

/// A registry or trace store that the Python package wrote. It is never changed.
#[derive(Debug)]
pub struct PythonFile {
    database: Database,
    kind: PythonKind,
}

/// What a [`PythonFile`] holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PythonKind {
    /// Tools.
    Registry,
    /// Runs.
    Traces,
    /// Tools and runs, since both stores may be given one path.
    Both,
}

impl PythonFile {
    /// Opens the file, and refuses any other kind.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Database::connect(path, Access::ReadOnly)?;
        let kind = database.with(|connection| kind(connection))?;
        let kind = kind.ok_or_else(|| {
            refusal(
                path,
                "is not a registry or trace store of Python schemarouter",
            )
        })?;
        Ok(Self { database, kind })
    }

    /// Hands each tool's key and document to `take`, in the order of their registration.
    pub fn tools(&self, take: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        match self.kind {
            PythonKind::Traces => Ok(()),
            _ => self.each(
                "SELECT key, document FROM schemarouter_registry_tools ORDER BY position",
                take,
            ),
        }
    }

    /// Hands each event's run id and document to `take`, run by run and in order.
    pub fn events(&self, take: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        match self.kind {
            PythonKind::Registry => Ok(()),
            _ => self.each(
                "SELECT run_id, document FROM schemarouter_trace_events ORDER BY run_id, sequence",
                take,
            ),
        }
    }

    fn each(&self, sql: &str, mut take: impl FnMut(&str, &str) -> Result<()>) -> Result<()> {
        self.database.read(|connection| {
            let mut statement = connection.prepare(sql)?;
            let mut rows = statement.query([])?;
            while let Some(row) = rows.next()? {
                take(&row.get::<_, String>(0)?, &row.get::<_, String>(1)?)?;
            }
            Ok(())
        })
    }
}

pub(crate) fn kind(connection: &Connection) -> Result<Option<PythonKind>, Fault> {
    let has = |table| connection.table_exists(None, table);
    Ok(
        match (
            has("schemarouter_registry_tools")?,
            has("schemarouter_trace_events")?,
        ) {
            (true, true) => Some(PythonKind::Both),
            (true, false) => Some(PythonKind::Registry),
            (false, true) => Some(PythonKind::Traces),
            (false, false) => None,
        },
    )
}
