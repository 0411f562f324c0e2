//! The bounds on what is captured and on what one reply holds.

use schemarouter_core::{Error, ErrorCode, Result};

/// The most bytes of one reply.
pub const MAX_REPLY_BYTES: usize = 65_536;

/// The bounds on one snapshot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// The most bytes of its source.
    pub max_bytes: usize,
    /// The most columns of a table.
    pub max_columns: usize,
    /// The most data rows of a table.
    pub max_rows: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_bytes: 64 << 20,
            max_columns: 1024,
            max_rows: 1_000_000,
        }
    }
}

impl Limits {
    pub(crate) fn check_bytes(&self, bytes: usize) -> Result<()> {
        check(bytes, self.max_bytes, "bytes")
    }

    pub(crate) fn check_columns(&self, columns: usize) -> Result<()> {
        check(columns, self.max_columns, "columns")
    }

    pub(crate) fn check_rows(&self, rows: usize) -> Result<()> {
        check(rows, self.max_rows, "rows")
    }
}

fn check(found: usize, most: usize, things: &str) -> Result<()> {
    if found <= most {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::LimitExceeded,
        format!("it has more than {most} {things}"),
    )
    .with_hint(format!(
        "raise `max_{things}` under `[evidence]` in config.toml"
    )))
}
