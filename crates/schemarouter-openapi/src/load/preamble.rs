//! Noticing JSON that has other text before it, and so would be misread as YAML.

use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt};

/// Refuses `text` if a comment or other stray text hides its JSON. `as_yaml` is what YAML makes of it.
pub(super) fn check(text: &str, as_yaml: Option<&str>) -> Result<()> {
    let text = text.trim_start();
    let first_line = text.lines().next().unwrap_or_default().trim_end();
    let is_comment = first_line.starts_with("//") || first_line.starts_with("/*");
    let is_key = first_line.ends_with(':') && !first_line.contains(' ');
    let hides_description = || {
        let json = text.find('{').and_then(|start| text.get(start..));
        json.is_some_and(|json| is_description(json.trim_end().trim_end_matches(';')))
    };
    let cause = if is_comment && !is_key {
        "it starts with a comment of a kind that neither JSON nor YAML allows"
    } else if hides_description() && !as_yaml.is_some_and(is_description) {
        "other text stands before its JSON"
    } else {
        return Ok(());
    };
    let message = format!("{cause}: `{}`", excerpt(first_line, 40));
    Err(Error::new(ErrorCode::InvalidSource, message)
        .with_hint("remove what stands before the document"))
}

fn is_description(json: &str) -> bool {
    Json::parse(json).is_ok_and(|root| {
        root.get("openapi")
            .or_else(|| root.get("swagger"))
            .is_some()
    })
}
