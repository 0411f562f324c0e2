//! `import`.

use std::path::Path;

use schemarouter::{Home, IfExists};

use crate::{
    exit::Outcome,
    terminal::{Terminal, counted},
};

pub(super) async fn import(
    file: &Path,
    replace: bool,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let if_exists = IfExists::replace_if(replace);
    let copied = home.builder()?.build().import(file, if_exists).await?;
    terminal.show(&copied, |page, copied| {
        page.line(format_args!(
            "Imported {} and {}.",
            counted(copied.tools.len(), "tool"),
            counted(copied.runs, "run")
        ));
        for added in &copied.tools {
            page.line(format_args!(
                "- {}: {}",
                added.tool,
                counted(added.endpoint_count, "endpoint")
            ));
            added
                .hint
                .iter()
                .for_each(|hint| page.line(format_args!("  unbound: {hint}")));
        }
    })
}
