//! Tools in SQLite. Each endpoint and definition has its own row, so a command reads only those
//! that it touches.

use std::{
    collections::HashMap,
    path::Path,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Row, params};
use schemarouter_core::{
    Definitions, Endpoint, EndpointSpec, Expected, Fingerprint, Index, Registration, Registry,
    Result, Route, Tool, ToolKey, ToolRecord,
};

use crate::database::{Access, Database, Fault, Format, json};

const FORMAT: Format = Format {
    name: "registry",
    id: 0x5352_7267,
    migrations: &[
        include_str!("registry_1.sql"),
        include_str!("registry_2.sql"),
    ],
};

/// An endpoint that reaches more shares all of its tool's definitions, since its siblings will reach them too.
const MAX_OWN_DEFINITIONS: usize = 200;

/// A [`Registry`] in one SQLite file, which any number of processes can share.
#[derive(Debug)]
pub struct SqliteRegistry {
    database: Database,
    /// All definitions of a tool, by its revision, for as long as some endpoint uses them.
    shared: Mutex<HashMap<i64, Weak<Definitions>>>,
}

impl SqliteRegistry {
    /// Opens the file, or creates it for its owner alone.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::with(path.as_ref(), Access::ReadWrite)
    }

    /// Opens a file that exists, and never changes it.
    pub fn open_read_only(path: impl AsRef<Path>) -> Result<Self> {
        Self::with(path.as_ref(), Access::ReadOnly)
    }

    fn with(path: &Path, access: Access) -> Result<Self> {
        Ok(Self {
            database: Database::open(path, &FORMAT, access)?,
            shared: Mutex::default(),
        })
    }

    /// At least the definitions that `spec` reaches.
    fn reached(
        &self,
        connection: &Connection,
        revision: i64,
        spec: &EndpointSpec,
    ) -> Result<Arc<Definitions>, Fault> {
        if let Some(all) = self.shared.lock().get(&revision).and_then(Weak::upgrade) {
            return Ok(all);
        }
        let mut lookup = connection
            .prepare_cached("SELECT schema FROM definitions WHERE tool = ? AND name = ?")?;
        let mut count = 0;
        let own = Definitions::reachable(spec.schemas(), |name| {
            count += 1;
            if count > MAX_OWN_DEFINITIONS {
                return Ok(None);
            }
            let mut found = lookup.query_and_then(params![revision, name], |row| json(row, 0))?;
            found.next().transpose()
        })?;
        if count <= MAX_OWN_DEFINITIONS {
            return Ok(Arc::new(own));
        }
        let (all, mut shared) = (definitions(connection, revision)?, self.shared.lock());
        shared.retain(|_, all| all.strong_count() > 0);
        shared.insert(revision, Arc::downgrade(&all));
        Ok(all)
    }
}

impl Registry for SqliteRegistry {
    fn version(&self) -> Result<u64> {
        self.database.with(|connection| version(connection))
    }

    fn records(&self) -> Result<(u64, Vec<ToolRecord>)> {
        self.database.read(|connection| {
            let mut statement =
                connection.prepare_cached("SELECT record FROM tools ORDER BY key")?;
            let records = statement
                .query_and_then([], |row| json(row, 0))?
                .collect::<Result<_, Fault>>()?;
            Ok((version(connection)?, records))
        })
    }

    fn tool(&self, record: &ToolRecord) -> Result<Option<Tool>> {
        let revision = record.revision.cast_signed();
        self.database.read(|connection| {
            let mut headers =
                connection.prepare_cached("SELECT spec FROM headers WHERE tool = ?")?;
            let Some(header) = headers
                .query_and_then([revision], |row| json(row, 0))?
                .next()
                .transpose()?
            else {
                return Ok(None);
            };
            let definitions = definitions(connection, revision)?;
            let mut statement = connection.prepare_cached(
                "SELECT spec, fingerprint FROM endpoints WHERE tool = ? ORDER BY name",
            )?;
            let endpoints = statement.query_and_then([revision], |row| {
                endpoint(record, row, |_| Ok(definitions.clone()))
            })?;
            let endpoints = endpoints.collect::<Result<_, Fault>>()?;
            Ok(Some(Tool::assemble(header, definitions, endpoints)))
        })
    }

    fn endpoint(&self, record: &ToolRecord, name: &str) -> Result<Option<Endpoint>> {
        let revision = record.revision.cast_signed();
        self.database.read(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT spec, fingerprint FROM endpoints WHERE tool = ? AND name = ?",
            )?;
            let mut found = statement.query_and_then(params![revision, name], |row| {
                endpoint(record, row, |spec| self.reached(connection, revision, spec))
            })?;
            found.next().transpose()
        })
    }

    fn put(
        &self,
        tool: &Tool,
        registration: Registration,
        index: &Index,
        expected: Expected,
    ) -> Result<ToolRecord> {
        self.database.write(|connection| {
            let key = tool.key();
            expected.check(key, revision(connection, key)?.map(i64::cast_unsigned))?;
            delete(connection, key)?;
            let record = ToolRecord::new(tool, registration, advance(connection)?);
            let revision = record.revision.cast_signed();
            connection.execute(
                "INSERT INTO tools VALUES (?, ?, ?)",
                params![revision, key.as_str(), serde_json::to_string(&record)?],
            )?;
            connection.execute(
                "INSERT INTO headers VALUES (?, ?)",
                params![revision, serde_json::to_string(tool.header())?],
            )?;
            let mut insert =
                connection.prepare_cached("INSERT INTO endpoints VALUES (?, ?, ?, ?)")?;
            for endpoint in tool.endpoints() {
                let spec = endpoint.spec();
                insert.execute(params![
                    revision,
                    spec.name,
                    endpoint.fingerprint().0,
                    serde_json::to_string(spec)?
                ])?;
            }
            let mut insert =
                connection.prepare_cached("INSERT INTO definitions VALUES (?, ?, ?)")?;
            for (name, schema) in tool.definitions().iter() {
                insert.execute(params![revision, name, schema.json().text()])?;
            }
            put_index(connection, key, index)?;
            Ok(record)
        })
    }

    fn remove(&self, key: &ToolKey) -> Result<bool> {
        self.database
            .write(|connection| match delete(connection, key)? {
                true => {
                    connection.execute("DELETE FROM vectors WHERE key = ?", [key.as_str()])?;
                    advance(connection).map(|_| true)
                }
                false => Ok(false),
            })
    }

    fn index(&self, key: &ToolKey, stamp: Fingerprint) -> Result<Option<Arc<[u8]>>> {
        self.database.with(|connection| {
            let mut statement = connection.prepare_cached(
                "SELECT bytes FROM indexes JOIN tools ON tool = revision WHERE key = ? AND stamp \
                 = ?",
            )?;
            Ok(statement
                .query_row(params![key.as_str(), stamp.0], |row| row.get(0))
                .optional()?)
        })
    }

    fn put_index(&self, key: &ToolKey, index: &Index) -> Result<()> {
        self.database
            .write(|connection| put_index(connection, key, index))
    }

    fn vectors(&self, key: &ToolKey) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT bytes FROM vectors WHERE key = ?";
        self.database.with(|connection| {
            Ok(connection
                .query_row(sql, [key.as_str()], |row| row.get(0))
                .optional()?)
        })
    }

    fn put_vectors(&self, key: &ToolKey, bytes: &[u8]) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO vectors SELECT key, ? FROM tools WHERE key = ?";
        self.database.write(|connection| {
            Ok(connection
                .execute(sql, params![bytes, key.as_str()])
                .map(drop)?)
        })
    }
}

fn endpoint(
    record: &ToolRecord,
    row: &Row<'_>,
    definitions: impl FnOnce(&EndpointSpec) -> Result<Arc<Definitions>, Fault>,
) -> Result<Endpoint, Fault> {
    let spec: EndpointSpec = json(row, 0)?;
    let (route, definitions) = (Route::new(&record.key, &spec.name), definitions(&spec)?);
    Ok(Endpoint::new(
        route,
        spec,
        definitions,
        Fingerprint(row.get(1)?),
    ))
}

fn definitions(connection: &Connection, revision: i64) -> Result<Arc<Definitions>, Fault> {
    let mut definitions = Definitions::default();
    let mut statement =
        connection.prepare_cached("SELECT name, schema FROM definitions WHERE tool = ?")?;
    let mut rows = statement.query([revision])?;
    while let Some(row) = rows.next()? {
        definitions.insert(row.get::<_, String>(0)?, json(row, 1)?);
    }
    Ok(Arc::new(definitions))
}

fn version(connection: &Connection) -> Result<u64, Fault> {
    let version: i64 = connection
        .prepare_cached("SELECT version FROM registry")?
        .query_row([], |row| row.get(0))?;
    Ok(version.cast_unsigned())
}

fn advance(connection: &Connection) -> Result<u64, Fault> {
    connection.execute("UPDATE registry SET version = version + 1", [])?;
    version(connection)
}

fn revision(connection: &Connection, key: &ToolKey) -> Result<Option<i64>, Fault> {
    Ok(connection
        .query_row(
            "SELECT revision FROM tools WHERE key = ?",
            [key.as_str()],
            |row| row.get(0),
        )
        .optional()?)
}

fn delete(connection: &Connection, key: &ToolKey) -> Result<bool, Fault> {
    let Some(revision) = revision(connection, key)? else {
        return Ok(false);
    };
    for table in ["headers", "endpoints", "definitions", "indexes"] {
        connection.execute(&format!("DELETE FROM {table} WHERE tool = ?"), [revision])?;
    }
    connection.execute("DELETE FROM tools WHERE revision = ?", [revision])?;
    Ok(true)
}

fn put_index(connection: &Connection, key: &ToolKey, index: &Index) -> Result<(), Fault> {
    let sql = "INSERT OR REPLACE INTO indexes SELECT revision, ?, ? FROM tools WHERE key = ?";
    connection.execute(sql, params![index.stamp.0, &*index.bytes, key.as_str()])?;
    Ok(())
}
