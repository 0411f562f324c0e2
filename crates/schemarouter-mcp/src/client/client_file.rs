//! The server lists of Claude, Cursor and VS Code. Their values are taken out and replaced by names.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemarouter_core::{Error, ErrorCode, Result, ToolKey};
use serde_json::Value;

use super::{
    nesting::Shallow,
    secrets::{is_secret_name, looks_secret, secret_start},
    server::{Server, Template, UNMOVED},
};

const MAX_VARIABLES: usize = 1000;

/// One server of a client's file.
#[derive(Debug, Clone)]
pub struct ClientEntry {
    /// Its name, as a tool's key.
    pub name: ToolKey,
    /// How to reach it, or why it is left out.
    pub server: Result<Server, String>,
    /// The variables that must be set wherever it is used.
    pub variables: Vec<Variable>,
}

/// A value that the server needs and that is not stored.
#[derive(Clone)]
pub struct Variable {
    /// The name by which it is asked for.
    pub name: String,
    /// What to write for it in the client's file: a reference, or words that say where its value is now.
    pub placeholder: String,
    /// Its value, where the file holds it.
    pub value: Option<String>,
}

impl std::fmt::Debug for Variable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Variable").field(&self.name).finish()
    }
}

/// Reads the text of the client file at `path`, which may have comments. Gives the key under which that
/// client lists its servers, and the servers sorted by name.
pub fn read_client_file(text: &str, path: &Path) -> Result<(&'static str, Vec<ClientEntry>)> {
    let invalid = |message: String| {
        Error::new(ErrorCode::InvalidSource, message).about(format!("`{}`", path.display()))
    };
    let file: Value = json5::from_str(text)
        .and_then(|Shallow| json5::from_str(text))
        .map_err(|cause| invalid(format!("invalid JSON: {cause}")))?;
    let lists = [
        ("mcpServers", &file["mcpServers"]),
        ("servers", &file["servers"]),
        ("servers", &file["mcp"]["servers"]),
    ];
    let found = lists
        .into_iter()
        .find_map(|(key, list)| Some((key, list.as_object().filter(|list| !list.is_empty())?)));
    let (key, list) = found.ok_or_else(|| {
        invalid(
            "it lists no server under `mcpServers` or `servers` at its top; those under \
             `projects` are not read"
                .to_owned(),
        )
    })?;
    let mut folder = std::path::absolute(path).map_err(|cause| Error::file(path, &cause))?;
    folder.pop();
    if folder.ends_with(".vscode") || folder.ends_with(".cursor") {
        folder.pop();
    }
    let (mut keys, mut taken) = (Taken::new(), named_in(&file.to_string()));
    let mut entries: Vec<_> = list
        .iter()
        .map(|(name, entry)| {
            let key = name.parse().unwrap_or_else(|_| ToolKey::from_title(name));
            Reader {
                name: unique(key.as_str(), '-', &mut keys).parse().unwrap_or(key),
                taken: &mut taken,
                folder: &folder,
                variables: Vec::new(),
            }
            .read(entry)
        })
        .collect();
    entries.sort_by(|left, right| left.name.cmp(&right.name));
    Ok((key, entries))
}

/// Each name in use, with the last number that was put after it.
type Taken = BTreeMap<String, usize>;

/// The variables that a file refers to. Ours must differ from them, or a server would get another's secret.
fn named_in(text: &str) -> Taken {
    let references = text.split("${").skip(1);
    let names =
        references.filter_map(|rest| rest.trim_start_matches("env:").split([':', '}']).next());
    names.map(|name| (name.to_ascii_uppercase(), 1)).collect()
}

/// `name`, with a number after it if it is taken.
fn unique(name: &str, joint: char, taken: &mut Taken) -> String {
    let (mut free, mut number) = (name.to_owned(), taken.get(name).copied().unwrap_or(1));
    while taken.contains_key(&free) {
        number += 1;
        free = format!("{name}{joint}{number}");
    }
    taken.extend([(free.clone(), 1), (name.to_owned(), number)]);
    free
}

struct Reader<'a> {
    /// The variables named for the file's servers so far. No two servers may share one.
    taken: &'a mut Taken,
    name: ToolKey,
    folder: &'a Path,
    variables: Vec<Variable>,
}

impl Reader<'_> {
    fn read(mut self, entry: &Value) -> ClientEntry {
        let mut server = self.server(entry);
        if self.variables.len() > MAX_VARIABLES {
            server = Err(format!("it needs more than {MAX_VARIABLES} variables"));
        }
        ClientEntry {
            variables: if server.is_ok() {
                self.variables
            } else {
                Vec::new()
            },
            name: self.name,
            server,
        }
    }

    fn server(&mut self, entry: &Value) -> Result<Server, String> {
        if let Some(cause) = left_out(entry) {
            return Err(cause.to_owned());
        }
        let url = entry["url"].as_str().or(entry["serverUrl"].as_str());
        match (entry["command"].as_str(), url) {
            (Some(program), _) => Ok(Server::Command {
                words: self.words(program, &entry["args"])?,
                env: self.settings(entry, "env")?,
                folder: self.working_folder(entry["cwd"].as_str().unwrap_or_default())?,
            }),
            (None, Some(url)) => Ok(Server::Http {
                url: self.url(url)?,
                headers: self.settings(entry, "headers")?,
            }),
            (None, None) => Err("it has neither `command` nor `url`".into()),
        }
    }

    fn words(&mut self, program: &str, arguments: &Value) -> Result<Vec<Template>, String> {
        let arguments = arguments.as_array().into_iter().flatten().map(plain);
        let written = [program.to_owned()].into_iter().chain(arguments);
        let mut words: Vec<_> = written.map(|word| self.references(&word)).collect();
        for at in 0..words.len() {
            let parts =
                secret_start(&words, at).and_then(|start| words[at].0.split_at_checked(start));
            let Some((kept, secret)) = parts else {
                continue;
            };
            let place = format!("argument {at}");
            if words[at].has_variable() {
                return Err(mixed(&place));
            }
            let variable = self.take_out(&format!("ARG{at}"), &place, secret);
            words[at] = Template(format!("{kept}{}", variable.0));
        }
        Ok(words)
    }

    fn url(&mut self, written: &str) -> Result<Template, String> {
        let url = self.references(written);
        match (looks_secret(&url.literal()), url.has_variable()) {
            (false, _) => Ok(url),
            (true, false) => Ok(self.take_out("URL", "url", &url.0)),
            (true, true) => Err(mixed("url")),
        }
    }

    fn working_folder(&mut self, written: &str) -> Result<PathBuf, String> {
        let folder = match written.strip_prefix('~') {
            Some(rest) => self.references(&format!("${{userHome}}{rest}")),
            None => self.references(written),
        };
        match folder.has_variable() {
            true => Err("its `cwd` has a variable; write the folder out".into()),
            false => Ok(self.folder.join(folder.0)),
        }
    }

    fn settings(
        &mut self,
        entry: &Value,
        block: &str,
    ) -> Result<BTreeMap<String, Template>, String> {
        let members = entry[block].as_object().into_iter().flatten();
        members
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| Ok((name.clone(), self.setting(name, block, &plain(value))?)))
            .collect()
    }

    /// Only a value that plainly is no secret is kept: a path, a small number, a short word.
    fn setting(&mut self, name: &str, block: &str, value: &str) -> Result<Template, String> {
        let template = self.references(value);
        let text = template.0.as_str();
        let is_plain = text.starts_with('/')
            || (text.len() <= 5 && text.parse::<u32>().is_ok())
            || (text.len() <= 10 && text.bytes().all(|letter| letter.is_ascii_lowercase()));
        if template.has_variable() && looks_secret(&template.literal()) {
            return Err(mixed(&format!("{block}.{name}")));
        }
        if matches!(text, "" | "true" | "false")
            || template.has_variable()
            || (is_plain && block == "env" && !is_secret_name(name))
        {
            return Ok(template);
        }
        Ok(self.take_out(name, &format!("{block}.{name}"), text))
    }

    fn take_out(&mut self, name: &str, place: &str, value: &str) -> Template {
        let placeholder = format!("{UNMOVED}{place} of {}>", self.name);
        self.need_own(name, placeholder, Some(value.to_owned()))
    }

    /// A variable that is named after this server.
    fn need_own(&mut self, name: &str, placeholder: String, value: Option<String>) -> Template {
        if let Some(known) = self
            .variables
            .iter()
            .find(|known| known.placeholder == placeholder)
        {
            return Template::named(&known.name);
        }
        let name = format!("{}_{name}", self.name)
            .replace(|mark: char| !mark.is_ascii_alphanumeric(), "_")
            .to_ascii_uppercase();
        let name = unique(&name, '_', self.taken);
        self.need(name, placeholder, value)
    }

    fn need(&mut self, name: String, placeholder: String, value: Option<String>) -> Template {
        let template = Template::named(&name);
        let is_new = || self.variables.iter().all(|known| known.name != name);
        if self.variables.len() <= MAX_VARIABLES && is_new() {
            self.variables.push(Variable {
                name,
                placeholder,
                value,
            });
        }
        template
    }

    /// Turns each client's `${…}` into ours, or into the folder that it means.
    fn references(&mut self, text: &str) -> Template {
        let mut pieces = text.split("${");
        let mut out = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let Some((inside, rest)) = piece.split_once('}') else {
                out.extend(["${", piece]);
                continue;
            };
            let written = format!("${{{inside}}}");
            out += &match inside.split_once(':').unwrap_or((inside, "")) {
                ("", _) => written,
                ("workspaceFolder", _) => self.folder.display().to_string(),
                ("userHome", _) => std::env::home_dir()
                    .unwrap_or_default()
                    .display()
                    .to_string(),
                ("input", id) => self.need_own(id, written, None).0,
                ("/" | "pathSeparator", _) => std::path::MAIN_SEPARATOR.to_string(),
                ("workspaceFolderBasename", _) => self
                    .folder
                    .file_name()
                    .unwrap_or_default()
                    .display()
                    .to_string(),
                (name, default) if default.starts_with('-') => match std::env::var_os(name) {
                    // The default may be a secret, so it is not repeated in what is printed.
                    Some(value) if !value.is_empty() => {
                        self.need(name.to_owned(), format!("${{{name}}}"), None).0
                    }
                    _ => default.replacen('-', "", 1),
                },
                ("env", name) | (name, _) => self.need(name.to_owned(), written, None).0,
            };
            out += rest;
        }
        Template(out)
    }
}

fn mixed(place: &str) -> String {
    format!(
        "its {place} has a variable beside what seems to be a secret; put the secret in a \
         variable too"
    )
}

fn plain(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

/// Why an entry is not imported, whatever its values.
fn left_out(entry: &Value) -> Option<&'static str> {
    let has_some = |key: &&str| entry[key].as_array().is_some_and(|tools| !tools.is_empty());
    let program = entry["command"].as_str().map(Path::new);
    if entry["disabled"] == true || entry["enabled"] == false {
        Some("it is disabled")
    } else if ["disabledTools", "excludeTools", "includeTools"]
        .iter()
        .any(has_some)
    {
        Some(
            "it switches some tools off; list those under `deny` in config.toml, and take the \
             list out of the entry",
        )
    } else if entry["type"] == "sse" {
        Some("it uses the older SSE transport, not Streamable HTTP")
    } else if entry.get("envFile").is_some() {
        Some("it has an `envFile`; move those variables into its `env`")
    } else if program
        .and_then(Path::file_stem)
        .is_some_and(|name| name == "schemarouter")
    {
        Some("it is SchemaRouter itself")
    } else {
        None
    }
}
