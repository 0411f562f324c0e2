//! The places of an endpoint that a value can go: its parameters, and the members of those that are objects.

use std::{ops::RangeInclusive, sync::OnceLock};

use schemarouter_core::{
    Endpoint, Json, Location, Parameter, Shape, Types, first_sentence, schema::compile_pattern,
};

use crate::{
    expectation::{Expects, identified_thing, identifier_prefixes, segment_before},
    words::{
        Lexicon, TermId, Vocabulary, each_word, plain_prose,
        vector::{Sum, Vector},
    },
};

const MAX_SLOTS: usize = 160;
const MAX_NESTING: usize = 2;
/// Objects take no slot, so those that hold only objects would unfold without bound.
const MAX_MEMBERS_A_LEVEL: usize = 4096;
const MAX_CHOICES: usize = 400;
const MAX_DESCRIPTION_BYTES: usize = 240;

#[derive(Debug)]
pub(crate) struct Inputs {
    pub(super) lexicon: Lexicon,
    /// Path parameters come first, in the path's order.
    pub(super) slots: Vec<Slot>,
    /// The terms of the endpoint's title, name and path, and of its tool's name.
    pub(crate) head: Vec<TermId>,
    pub(super) text: Vec<TermId>,
    /// The terms of the last thing that its path names, where no identifier follows it.
    pub(super) object: Vec<TermId>,
}

#[derive(Debug)]
pub(super) struct Slot {
    /// The argument's name, and then the keys inside it.
    pub(super) keys: Vec<String>,
    pub(super) location: Location,
    /// Whether the call needs it, or for a member whether its object does.
    pub(super) is_required: bool,
    pub(super) is_second_of_pair: bool,
    pub(super) is_whole_body: bool,
    pub(super) expects: Expects,
    /// Of one value: a list's are those of its items.
    pub(super) types: Types,
    pub(super) is_list: bool,
    pub(super) wants_time: bool,
    /// Whether its format takes no less than a whole date.
    pub(super) wants_day: bool,
    pub(super) range: RangeInclusive<f64>,
    pattern: Option<(String, OnceLock<Option<fancy_regex::Regex>>)>,
    pub(super) choices: Vec<(Json, Vec<TermId>)>,
    pub(super) examples: Vec<String>,
    pub(super) default: Option<Json>,
    pub(super) prefixes: Vec<String>,
    /// Its name's words in lower case, small ones included.
    pub(super) words: Vec<String>,
    pub(super) name: Vec<TermId>,
    /// What it identifies, or the object that it is a member of.
    pub(super) label: String,
    pub(super) thing: Vec<TermId>,
    /// In lower case.
    pub(super) description: String,
    pub(super) about: Vec<TermId>,
    pub(super) meaning: Vector,
}

impl Inputs {
    pub(crate) fn new(endpoint: &Endpoint) -> Self {
        let spec = endpoint.spec();
        let path = spec.path.as_deref().unwrap_or_default();
        let mut builder = Builder {
            vocabulary: Vocabulary::default(),
            slots: Vec::new(),
            path,
        };
        let mut parameters = endpoint.parameters();
        parameters.retain(|parameter| parameter.language.is_none());
        parameters.sort_by_cached_key(|parameter| {
            (
                path.find(&format!("{{{}}}", parameter.name))
                    .unwrap_or(usize::MAX),
                !parameter.required,
            )
        });
        let mut level: Vec<_> = parameters
            .into_iter()
            .map(|parameter| (vec![parameter.name.to_string()], parameter))
            .collect();
        for depth in 0..=MAX_NESTING {
            for (keys, parameter) in std::mem::take(&mut level) {
                let unfolds = depth < MAX_NESTING && level.len() < MAX_MEMBERS_A_LEVEL;
                level.extend(builder.add(keys, &parameter, unfolds));
            }
        }
        let Builder {
            mut vocabulary,
            slots,
            ..
        } = builder;
        let literal: String = path.split(['{', '}']).step_by(2).collect();
        let aliases: Vec<&str> = endpoint
            .aliases()
            .filter(|alias| !alias.contains(char::is_numeric))
            .collect();
        let head = format!(
            "{} {} {literal} {} {}",
            plain_prose(spec.headline(), MAX_DESCRIPTION_BYTES),
            spec.name,
            endpoint.route().tool,
            aliases.join(" ")
        );
        let object = vocabulary.read(
            path.rsplit('/')
                .next()
                .filter(|last| !last.contains('{'))
                .unwrap_or_default(),
        );
        let (head, text) = (
            vocabulary.read(&head),
            vocabulary.read(&plain_prose(&spec.description, 2 * MAX_DESCRIPTION_BYTES)),
        );
        Self {
            lexicon: Lexicon::new(vocabulary),
            slots,
            head,
            object,
            text,
        }
    }
}

struct Builder<'a> {
    vocabulary: Vocabulary,
    slots: Vec<Slot>,
    path: &'a str,
}

impl Builder<'_> {
    /// Adds a slot or, for an object that `unfolds`, gives its members to be added next.
    fn add<'e>(
        &mut self,
        keys: Vec<String>,
        parameter: &Parameter<'e>,
        unfolds: bool,
    ) -> Vec<(Vec<String>, Parameter<'e>)> {
        let (Some(name), true) = (keys.last(), self.slots.len() < MAX_SLOTS) else {
            return Vec::new();
        };
        let shape = parameter.shape.element();
        let expects = Expects::of(name, parameter.description, &shape);
        if expects == Expects::Structure {
            if !unfolds {
                return Vec::new();
            }
            let member = |member: schemarouter_core::schema::Property<'e>| {
                let (description, required) = (
                    member.shape.description(),
                    member.required && parameter.required,
                );
                let inner = Parameter {
                    description,
                    required,
                    shape: member.shape,
                    aliases: Vec::new(),
                    ..parameter.clone()
                };
                ([&keys[..], &[member.name.to_owned()]].concat(), inner)
            };
            return parameter
                .shape
                .properties()
                .into_iter()
                .filter(|member| !member.shape.is_read_only())
                .map(member)
                .collect();
        }
        let mut words = Vec::new();
        each_word(name, |word| words.push(word.to_owned()));
        let owner =
            keys.iter().rev().nth(1).filter(|_| {
                words.len() == 1 && matches!(expects, Expects::Identifier | Expects::Name)
            });
        let label = identified_thing(owner.unwrap_or(name), self.path);
        let description = plain_prose(parameter.description, MAX_DESCRIPTION_BYTES);
        let name_terms = self.vocabulary.read(&format!(
            "{name} {} {}",
            parameter.aliases.join(" "),
            parameter.unit.unwrap_or_default()
        ));
        let about = self.vocabulary.read(first_sentence(&description));
        let mut meaning = Sum::default();
        self.vocabulary.add_to(&mut meaning, &name_terms, 1.0);
        self.vocabulary.add_to(&mut meaning, &about, 0.3);
        let types = parameter.shape.types();
        let slot = Slot {
            location: parameter.location,
            is_required: parameter.required,
            is_second_of_pair: parameter.location == Location::Path
                && self.path.contains(&format!("}}/{{{name}}}")),
            is_whole_body: parameter.slot == schemarouter_core::Slot::Body,
            expects,
            types: shape.types(),
            is_list: types.has(Types::ARRAY) && !types.has(Types::STRING | Types::NUMERIC),
            wants_time: shape.format() == Some("date-time"),
            wants_day: matches!(shape.format(), Some("date" | "date-time")),
            range: shape.range(),
            pattern: shape
                .pattern()
                .map(|pattern| (pattern.to_owned(), OnceLock::new())),
            choices: self.choices(&shape),
            examples: shape
                .examples()
                .chain(parameter.shape.examples())
                .map(|example| example.plain().into_owned())
                .collect(),
            default: parameter.shape.default_value().cloned(),
            prefixes: identifier_prefixes(&shape),
            words,
            name: name_terms,
            thing: self.vocabulary.read(&format!(
                "{label} {}",
                if self.path.contains(&format!("}}/{{{name}}}")) {
                    ""
                } else {
                    segment_before(name, self.path)
                }
            )),
            label,
            description: description.to_lowercase(),
            about,
            meaning: meaning.direction(),
            keys,
        };
        self.slots.push(slot);
        Vec::new()
    }

    fn choices(&mut self, shape: &Shape<'_>) -> Vec<(Json, Vec<TermId>)> {
        shape
            .choices()
            .take(MAX_CHOICES)
            .map(|choice| (choice.clone(), self.vocabulary.read(&choice.plain())))
            .collect()
    }
}

impl Slot {
    /// Whether `text` matches the slot's pattern, if it has one.
    pub(super) fn matches_pattern(&self, text: &str) -> Option<bool> {
        let (source, compiled) = self.pattern.as_ref()?;
        compiled
            .get_or_init(|| compile_pattern(source))
            .as_ref()?
            .is_match(text)
            .ok()
    }

    /// Whether the description shows a form that `text` does not have: `YYYY-MM-DD`, `HH:MM`, `City, State`.
    pub(super) fn misses_format(&self, text: &str) -> bool {
        let outline = |text: &str| {
            text.chars()
                .filter(|mark| matches!(mark, '-' | '/' | ':' | ','))
                .collect::<String>()
        };
        let Some((_, after)) = self.description.split_once("format") else {
            return false;
        };
        let quoted = after.split(['\'', '"', '`']).nth(1);
        let shown = quoted.or_else(|| {
            self.description
                .split(' ')
                .find(|word| word.contains("yyyy") || word.contains("hh:"))
        });
        shown.is_some_and(|shown| {
            !outline(text).starts_with(&outline(shown.trim_end_matches([',', '.'])))
        })
    }

    pub(super) fn is_named(&self, options: &[&str]) -> bool {
        self.words
            .iter()
            .any(|word| options.contains(&word.as_str()))
    }
}
