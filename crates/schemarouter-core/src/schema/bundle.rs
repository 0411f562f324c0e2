//! Turning schemas of any draft, with references anywhere, into a tool's stored form.

use std::{fmt::Write, sync::LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};
use url::Url;

use super::{
    Definitions, Document, Locator, Place, REFERENCE_PREFIX, Schema, normalize::Normalizer,
};
use crate::{CompatibilityNote, EndpointSpec, Json, Result, Severity, ToolSpec, Tree};

/// The address of a schema that came from no document.
#[expect(clippy::expect_used, reason = "a constant")]
static NOWHERE: LazyLock<Url> = LazyLock::new(|| Url::parse("schema:///root").expect("a URL"));

/// How a source reads the keywords beside a `$ref`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// They are ignored: drafts 4 to 7, Swagger 2.0 and OpenAPI 3.0.
    Legacy,
    /// They apply: drafts 2019-09 and 2020-12, and OpenAPI from 3.1.
    Modern,
}

/// A part of a schema that had to be left out or read loosely.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SchemaNote {
    /// Where the schema stands in its source.
    pub location: String,
    /// What was wrong, and what is done about it.
    pub message: String,
}

/// Normalizes schemas and gathers what they refer to as [`Definitions`].
#[derive(Debug)]
pub struct Bundler<'a> {
    locator: &'a Locator<'a>,
    pub(super) dialect: Dialect,
    /// Starts the name of each definition.
    prefix: String,
    /// The location under which the source keeps its named schemas, left out of their names.
    home: &'static str,
    resolved: FxHashMap<(String, &'a str), Option<String>>,
    named: FxHashSet<String>,
    pending: Vec<(String, Place<'a>)>,
    pub(super) usable_patterns: FxHashMap<&'a str, bool>,
    definitions: Definitions,
    pub(super) notes: Vec<SchemaNote>,
}

impl<'a> Bundler<'a> {
    /// A bundler for a source that keeps its named schemas under `home`, such as `#/definitions/`.
    pub fn new(locator: &'a Locator<'a>, dialect: Dialect, home: &'static str) -> Self {
        Self {
            locator,
            dialect,
            prefix: String::new(),
            home,
            resolved: FxHashMap::default(),
            named: FxHashSet::default(),
            pending: Vec::new(),
            usable_patterns: FxHashMap::default(),
            definitions: Definitions::default(),
            notes: Vec::new(),
        }
    }

    /// Normalizes a schema that holds its own definitions, and adds those to `definitions` under
    /// names that start with `scope`.
    pub fn standalone(
        schema: &Json,
        scope: &str,
        definitions: &mut Definitions,
    ) -> Result<(Schema, Vec<SchemaNote>)> {
        let document = Document {
            url: NOWHERE.clone(),
            root: Tree::parse(schema.text())?,
        };
        let legacy = document.root.at("$schema").text().contains("draft-0");
        let locator = Locator::new(&document, &[]);
        let dialect = if legacy {
            Dialect::Legacy
        } else {
            Dialect::Modern
        };
        let mut bundler = Bundler::new(&locator, dialect, "#/$defs/");
        bundler.prefix = format!("{}:", spelled_safely(scope));
        bundler.definitions = std::mem::take(definitions);
        let schema = bundler.schema(locator.root());
        let notes = bundler.take_notes();
        *definitions = bundler.finish();
        Ok((schema, notes))
    }

    /// Normalizes every schema of a spec that a person or program wrote. Each may refer to the spec's
    /// `definitions` as `#/$defs/NAME`, or hold definitions of its own.
    pub fn normalize_spec(mut spec: ToolSpec) -> Result<ToolSpec> {
        let shared = std::mem::take(&mut spec.definitions);
        let mut schemas = Vec::new();
        for EndpointSpec {
            name,
            parameters,
            body,
            output,
            ..
        } in &mut spec.endpoints
        {
            let parameters = parameters
                .iter_mut()
                .map(|one| (format!("parameters/{}", one.name), &mut one.schema));
            let others = body
                .iter_mut()
                .map(|body| ("body".to_owned(), &mut body.schema))
                .chain(
                    output
                        .iter_mut()
                        .map(|output| ("output".to_owned(), output)),
                );
            schemas.extend(
                parameters
                    .chain(others)
                    .map(|(part, schema)| (name.clone(), part, schema)),
            );
        }
        let originals: Vec<Json> = schemas
            .iter()
            .map(|(.., schema)| schema.json().clone())
            .collect();
        let definitions = shared
            .iter()
            .map(|(name, schema)| Ok((name, Tree::parse(schema.json().text())?)));
        let definitions = Tree::object(definitions.collect::<Result<Vec<_>>>()?);
        let all = Tree::Array(
            originals
                .iter()
                .map(|json| Tree::parse(json.text()))
                .collect::<Result<_>>()?,
        );
        let document = Document {
            url: NOWHERE.clone(),
            root: Tree::object([("$defs", definitions), ("schemas", all)]),
        };
        let locator = Locator::new(&document, &[]);
        let mut bundler = Bundler::new(&locator, Dialect::Modern, "#/$defs/");
        for ((name, part, schema), place) in schemas
            .into_iter()
            .zip(locator.root().at("schemas").items())
        {
            let stands_alone = ["$defs", "definitions"]
                .iter()
                .any(|keyword| place.node.get(keyword).is_some())
                || schema.json().text().contains(r##""$ref":"#""##);
            let notes;
            (*schema, notes) = match stands_alone {
                true => Bundler::standalone(
                    schema.json(),
                    &format!("{name}/{part}"),
                    &mut bundler.definitions,
                )?,
                false => (bundler.schema(&place), bundler.take_notes()),
            };
            spec.compatibility
                .extend(notes.into_iter().map(|note| CompatibilityNote {
                    endpoint: Some(name.clone()),
                    location: part.clone(),
                    severity: Severity::Degraded,
                    message: note.message,
                }));
        }
        spec.definitions = bundler.finish();
        Ok(spec)
    }

    /// Normalizes the schema at `place`.
    pub fn schema(&mut self, place: &Place<'a>) -> Schema {
        Schema::from_tree(&self.tree(place))
    }

    /// Normalizes the schema at `place`, for a caller that builds on it.
    pub fn tree(&mut self, place: &Place<'a>) -> Tree<'a> {
        let tree = Normalizer::run(self, place);
        while let Some((name, place)) = self.pending.pop() {
            let definition = Schema::from_tree(&Normalizer::run(self, &place));
            self.definitions.insert(name, definition);
        }
        tree
    }

    /// The definitions gathered so far.
    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    /// The notes made since the last call. A shared definition is noted once.
    pub fn take_notes(&mut self) -> Vec<SchemaNote> {
        std::mem::take(&mut self.notes)
    }

    /// Every definition that the schemas reach.
    pub fn finish(self) -> Definitions {
        self.definitions
    }

    /// The stored spelling of a reference. Names come from locations alone, so that an endpoint's
    /// fingerprint does not depend on which others were read before it.
    pub(super) fn reference(&mut self, base: &Url, reference: &'a str) -> Option<String> {
        let key = (base.as_str().to_owned(), reference);
        if let Some(known) = self.resolved.get(&key) {
            return known.clone();
        }
        let target = self.locator.resolve(base, reference);
        // A loop of bare references describes nothing.
        let target = target.filter(|target| self.locator.follow(target.clone()).is_ok());
        let spelled = target.map(|target| {
            let location = target
                .location
                .strip_prefix(self.home)
                .unwrap_or(&target.location);
            let name = format!("{}{}", self.prefix, spelled_safely(location));
            if self.named.insert(name.clone()) {
                self.pending.push((name.clone(), target));
            }
            format!("{REFERENCE_PREFIX}{name}")
        });
        self.resolved.insert(key, spelled.clone());
        spelled
    }
}

/// Spells any text, reversibly, in characters that need no escape in a URL fragment or a pointer.
fn spelled_safely(text: &str) -> String {
    let mut name = String::with_capacity(text.len());
    for byte in text.bytes() {
        match byte {
            b'/' => name.push(':'),
            b'#' => name.push('@'),
            b'.' | b'_' | b'-' => name.push(byte.into()),
            _ if byte.is_ascii_alphanumeric() => name.push(byte.into()),
            _ => write!(name, "!{byte:02x}").unwrap_or_default(),
        }
    }
    name
}
