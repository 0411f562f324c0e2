//! Reading the files that users name.

use std::{fs::File, path::Path};

use schemarouter_core::{Error, Result, read_text};

/// The most bytes of a tool list, plan, batch or configuration file.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// A text file, with or without a byte-order mark.
pub fn read_file(path: &Path) -> Result<String> {
    let file = File::open(path).map_err(|cause| Error::file(path, &cause))?;
    read_text(file, MAX_FILE_BYTES).map_err(|error| error.about(format!("`{}`", path.display())))
}
