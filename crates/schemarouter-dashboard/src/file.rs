//! Saving the page.

use std::{
    fs,
    io::{Read, Write},
    path::Path,
};

use schemarouter_core::{Error, ErrorCode, Result};
use schemarouter_inspect::{ActivityView, RegistryView};

const PAGE_START: &[u8] = b"<!doctype html";

/// Writes the page to `path` for its owner alone, whole or not at all, and makes the folders above it.
/// It replaces only an HTML file.
pub fn write_dashboard(
    path: &Path,
    registry: &RegistryView,
    activity: Option<&ActivityView>,
) -> Result<()> {
    let is_named_html = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("html"));
    let is_page = || {
        let mut start = Vec::new();
        let read = fs::File::open(path)
            .and_then(|file| file.take(PAGE_START.len() as u64).read_to_end(&mut start));
        read.is_ok() && (start.is_empty() || start.eq_ignore_ascii_case(PAGE_START))
    };
    if fs::metadata(path).is_ok_and(|found| !found.is_file() || !(is_named_html || is_page())) {
        return Err(Error::new(
            ErrorCode::Usage,
            format!(
                "`{}` exists and is not an HTML file, so it is not replaced",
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
