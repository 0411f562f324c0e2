//! Saving the page.

use std::{
    fs,
    io::{Read, Write},
    path::Path,
};

use schemarouter_core::{Error, ErrorCode, Result};
use schemarouter_inspect::{ActivityView, RegistryView};

const DATABASE_MARK: [u8; 16] = *b"SQLite format 3\0";

/// Writes the page to `path` for its owner alone, whole or not at all, and makes the folders above it.
/// It replaces any file but a database.
pub fn write_dashboard(
    path: &Path,
    registry: &RegistryView,
    activity: Option<&ActivityView>,
) -> Result<()> {
    let mut start = [0; DATABASE_MARK.len()];
    let is_replaceable = match fs::metadata(path) {
        Ok(found) if found.is_file() => {
            fs::File::open(path)
                .and_then(|mut file| file.read_exact(&mut start))
                .is_err()
                || start != DATABASE_MARK
        }
        found => found.is_err(),
    };
    if !is_replaceable {
        return Err(Error::new(
            ErrorCode::Usage,
            format!(
                "`{}` is a database, folder or device, which the dashboard does not replace",
                path.display()
            ),
        )
        .with_hint("name a file such as `dashboard.html`"));
    }
    let html = crate::render_dashboard(registry, activity)?;
    let write = || {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(Path::new(".").join(folder))?;
        file.write_all(html.as_bytes())?;
        file.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|cause| Error::file(path, &cause))
}
