//! Opening one of our SQLite files: creating it, recognising it and bringing it up to date.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rusqlite::{
    Connection, ErrorCode as SqliteCode, OpenFlags, Row, TransactionBehavior, backup::Backup,
};
use schemarouter_core::{Error, ErrorCode, Result};

use crate::python;

/// How long to wait for another process's write.
const MAX_LOCK_WAIT: Duration = Duration::from_secs(60);

/// One kind of file.
pub(crate) struct Format {
    pub(crate) name: &'static str,
    /// SQLite's `application_id`.
    pub(crate) id: i32,
    /// Step `n` takes a file from format `n` to `n + 1`; SQLite's `user_version` is the format.
    pub(crate) migrations: &'static [&'static str],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// Creates the file if it is missing.
    ReadWrite,
    ReadOnly,
}

/// A failure inside a database operation.
pub(crate) enum Fault {
    Sqlite(rusqlite::Error),
    Damaged(serde_json::Error),
    Ours(Error),
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        Self::Damaged(error)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

#[derive(Debug)]
pub(crate) struct Database {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Database {
    /// Connects to a file without looking at it.
    pub(crate) fn connect(path: &Path, access: Access) -> Result<Self> {
        let flags = match access {
            Access::ReadWrite => create_private(path).map(|()| OpenFlags::SQLITE_OPEN_READ_WRITE),
            Access::ReadOnly if path.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
            Access::ReadOnly => fs::metadata(path).map(|_| OpenFlags::SQLITE_OPEN_READ_ONLY),
        };
        let flags =
            flags.map_err(|error| Error::file(path, &error))? | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)
            .map_err(|error| describe(path, error.into()))?;
        connection
            .busy_timeout(MAX_LOCK_WAIT)
            .map_err(|error| describe(path, error.into()))?;
        Ok(Self {
            path: path.to_owned(),
            connection: Mutex::new(connection),
        })
    }

    pub(crate) fn open(path: &Path, format: &Format, access: Access) -> Result<Self> {
        let database = Self::connect(path, access)?;
        database.with(|connection| {
            let found = match recognise(connection, path, format) {
                Err(fault) if is_half_made(&fault, path) => {
                    *connection = Connection::open("")?;
                    return migrate(connection, path, format);
                }
                found => found?,
            };
            match access {
                _ if found == format.migrations.len() => Ok(()),
                Access::ReadWrite => migrate(connection, path, format),
                // An older file is upgraded in a temporary copy.
                Access::ReadOnly => {
                    let mut copy = Connection::open("")?;
                    Backup::new(connection, &mut copy)?.run_to_completion(
                        i32::MAX,
                        Duration::from_millis(2),
                        None,
                    )?;
                    *connection = copy;
                    migrate(connection, path, format)
                }
            }
        })?;
        Ok(database)
    }

    pub(crate) fn with<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T> {
        work(&mut self.connection.lock()).map_err(|fault| describe(&self.path, fault))
    }

    /// Does `work` on one state of the file, whatever other processes write meanwhile.
    pub(crate) fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.with(|connection| work(&*connection.transaction()?))
    }

    /// Does all of `work` or none of it.
    pub(crate) fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        self.with(|connection| {
            let transaction =
                connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let value = work(&transaction)?;
            transaction.commit()?;
            Ok(value)
        })
    }
}

/// Reads a column of JSON.
pub(crate) fn json<T: serde::de::DeserializeOwned>(
    row: &Row<'_>,
    column: usize,
) -> Result<T, Fault> {
    let bytes = row.get_ref(column)?.as_bytes().map_err(|error| {
        Error::new(
            ErrorCode::Store,
            format!("a stored row is damaged: {error}"),
        )
    })?;
    Ok(serde_json::from_slice(bytes)?)
}

/// SQLite gives its side files the permissions of the main one.
fn create_private(path: &Path) -> std::io::Result<()> {
    // Closing any handle of a file drops the locks that SQLite holds on it in this process.
    static CREATING: Mutex<()> = Mutex::new(());
    let _one_at_a_time = CREATING.lock();
    if path.exists() {
        return Ok(());
    }
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
        folder.mode(0o700);
        file.mode(0o600);
    }
    folder
        .recursive(true)
        .create(path.parent().unwrap_or(Path::new("")))?;
    file.create(true).append(true).open(path).map(drop)
}

/// The file's format number, which is 0 for an empty file. Nothing is written.
fn recognise(connection: &Connection, path: &Path, format: &Format) -> Result<usize, Fault> {
    let (id, version, tables): (i32, u32, u32) = connection.query_row(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    )?;
    match version as usize {
        0 if id == 0 && tables == 0 => Ok(0),
        _ if id != format.id && python::kind(connection)?.is_some() => {
            Err(refusal(path, "was written by Python schemarouter")
                .with_hint(format!(
                    "`schemarouter import {}` copies it into your home",
                    path.display()
                ))
                .into())
        }
        _ if id != format.id => {
            Err(refusal(path, &format!("is not a SchemaRouter {}", format.name)).into())
        }
        version if version > format.migrations.len() => Err(refusal(
            path,
            &format!("is in format {version}, which a newer SchemaRouter wrote"),
        )
        .with_hint("upgrade SchemaRouter")
        .into()),
        version => Ok(version),
    }
}

/// Whether the file's creator died before it held anything. Only a writer can clear that away, so a
/// reader takes it as empty.
fn is_half_made(fault: &Fault, path: &Path) -> bool {
    const FIRST_PAGE_BYTES: u64 = 4096;
    let needs_rollback = matches!(
        fault,
        Fault::Sqlite(rusqlite::Error::SqliteFailure(cause, _))
            if cause.extended_code.get() == rusqlite::ffi::SQLITE_READONLY_ROLLBACK
    );
    needs_rollback && fs::metadata(path).is_ok_and(|file| file.len() <= FIRST_PAGE_BYTES)
}

fn migrate(connection: &mut Connection, path: &Path, format: &Format) -> Result<(), Fault> {
    // Changing the journal mode does not wait for other processes by itself.
    let deadline = Instant::now() + MAX_LOCK_WAIT;
    while let Err(error) = connection.pragma_update(None, "journal_mode", "wal") {
        if error.sqlite_error_code() != Some(SqliteCode::DatabaseBusy) || Instant::now() > deadline
        {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for step in format
        .migrations
        .iter()
        .skip(recognise(&transaction, path, format)?)
    {
        transaction.execute_batch(step)?;
    }
    transaction.pragma_update(None, "application_id", format.id)?;
    transaction.pragma_update(None, "user_version", format.migrations.len() as u32)?;
    Ok(transaction.commit()?)
}

pub(crate) fn refusal(path: &Path, cause: &str) -> Error {
    Error::new(ErrorCode::Store, format!("`{}` {cause}", path.display()))
}

fn describe(path: &Path, fault: Fault) -> Error {
    let damaged = |cause: &dyn std::fmt::Display| {
        refusal(path, &format!("is damaged: {cause}"))
            .with_hint("restore it from a backup, or move it away to start anew")
    };
    match fault {
        Fault::Ours(error) => error,
        Fault::Damaged(error) => damaged(&error),
        Fault::Sqlite(error) => match error.sqlite_error_code() {
            Some(SqliteCode::NotADatabase) => refusal(path, "is not an SQLite database"),
            Some(SqliteCode::DatabaseCorrupt) => damaged(&error),
            // Where it cannot grow a side file, SQLite reports only an I/O error.
            Some(SqliteCode::DiskFull | SqliteCode::SystemIoFailure) => {
                refusal(path, &format!("cannot be used: {error}"))
                    .with_hint("check that its disk has room")
            }
            _ => refusal(path, &format!("cannot be used: {error}")),
        },
    }
}
