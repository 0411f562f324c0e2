//! Making a tool's segment.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use schemarouter_core::{
    Endpoint, Location, Parameter, RouteRule, Tool, Types, excerpt, first_sentence,
    identifier_words,
};

use super::{
    Entry, Need, Segment, Zone,
    acronyms::Phrases,
    naming::{literal_segments, verb},
    producers, standing,
};
use crate::{
    expectation::{Expects, identified_thing, identifier_prefixes, segment_before},
    fields::{Reach, unfold},
    words::{TermId, each_word, english, plain_prose, spelling_hash, vector::Sum},
};

const MAX_TITLE_BYTES: usize = 160;
const MAX_TEXT_BYTES: usize = 500;
const MAX_PART_TEXT_BYTES: usize = 90;
const MAX_PARAMETERS: usize = 60;
const MAX_CHOICES: usize = 16;
const MAX_NEEDS: usize = 8;
const MAX_TERMS_A_ZONE: usize = 64;
const FIELD_REACH: Reach = Reach {
    depth: 3,
    fields: 160,
};

/// Terms by the zone that they stand in, each list without repeats.
type Zones = Vec<(u32, Rc<[TermId]>)>;

/// What is known about one output schema. Many endpoints share one.
#[derive(Clone, Default)]
pub(super) struct Output {
    zones: Zones,
    is_list: bool,
    pub(super) record: Option<String>,
    /// The definitions that it holds near its top.
    pub(super) holds: Rc<[String]>,
}

#[derive(Default)]
struct Builder<'t> {
    segment: Segment,
    outputs: FxHashMap<&'t str, Output>,
    /// Parameters repeat their descriptions across endpoints.
    prose: FxHashMap<String, Rc<[TermId]>>,
    phrases: Phrases,
}

impl Segment {
    /// Indexes a tool, with the aliases and fields that `rules` add.
    pub fn new(tool: &Tool, rules: &[RouteRule]) -> Self {
        let mut builder = Builder::default();
        let title = plain_prose(
            first_sentence(&tool.header().description),
            MAX_PART_TEXT_BYTES,
        );
        let group = format!("{} {title}", tool.key().name());
        let (mut aliases, mut outputs) = (Vec::new(), Vec::new());
        for (place, plain) in tool.endpoints().iter().enumerate() {
            let endpoint = plain.clone().annotated(rules);
            let output = builder.output(plain, &endpoint);
            let (entry, zones) = builder.describe(&endpoint, place as u32, &group, &output);
            aliases.extend(
                endpoint
                    .aliases()
                    .map(|alias| (alias.to_owned(), place, zones.clone())),
            );
            builder.push(entry, &zones);
            outputs.push(output);
        }
        builder.segment.endpoint_count = tool.endpoints().len();
        producers::link(&mut builder.segment);
        standing::weigh_resources(&mut builder.segment, &outputs);
        standing::weigh_needs(&mut builder.segment);
        for (alias, place, zones) in aliases {
            builder.push_alias(&alias, place, zones);
        }
        builder.segment.acronyms = builder.phrases.acronyms(&builder.segment.vocabulary);
        builder.segment
    }
}

impl<'t> Builder<'t> {
    fn read(&mut self, text: &str) -> Vec<TermId> {
        self.segment.vocabulary.read(text)
    }

    fn read_prose(&mut self, text: &str) -> Rc<[TermId]> {
        let sentence = first_sentence(text);
        if let Some(terms) = self.prose.get(sentence) {
            return terms.clone();
        }
        let terms: Rc<[TermId]> = self
            .read(&plain_prose(sentence, MAX_PART_TEXT_BYTES))
            .into();
        self.prose.insert(sentence.to_owned(), terms.clone());
        terms
    }

    fn describe(
        &mut self,
        endpoint: &Endpoint,
        place: u32,
        group: &str,
        output: &Output,
    ) -> (Entry, Zones) {
        let spec = endpoint.spec();
        let path = spec.path.as_deref().unwrap_or_default();
        let description = plain_prose(&spec.description, MAX_TEXT_BYTES);
        let title = plain_prose(
            first_sentence(if spec.summary.is_empty() {
                &description
            } else {
                &spec.summary
            }),
            MAX_TITLE_BYTES,
        );
        let literals = literal_segments(path);
        // A name made from the method and path says nothing that they do not.
        let name = spec
            .name
            .get(
                spec.method
                    .as_ref()
                    .filter(|method| {
                        spec.name
                            .starts_with(&format!("{}_", method.to_lowercase()))
                    })
                    .map_or(0, String::len)..,
            )
            .unwrap_or_default();
        let name_terms = self.read(name);
        let (verb, action) = verb(&title, name, spec.method.as_deref(), spec.effect);
        let last = match literals.last() {
            Some(last) => self.read(last),
            None => name_terms.last().copied().into_iter().collect(),
        };
        let mut zones = vec![
            zone(Zone::TITLE, self.read(&title)),
            zone(Zone::NAME, name_terms),
            zone(Zone::PATH, self.read(&literals.join(" "))),
            zone(Zone::LAST, last),
            zone(Zone::VERB, self.read(&verb)),
            zone(Zone::TEXT, self.read(&description)),
            zone(
                Zone::GROUP,
                self.read(&format!("{group} {}", spec.tags.join(" "))),
            ),
        ];
        self.phrases.note(&title, &mut self.segment.vocabulary);
        let lower = format!("{} {}", title.to_lowercase(), literals.join(" / "));
        let mut entry = Entry {
            endpoint: place,
            name: spec.name.clone(),
            method: spec.method.as_deref().map(Into::into),
            path: spec.path.clone(),
            summary: excerpt(title.trim().trim_end_matches('.'), MAX_TITLE_BYTES).into_owned(),
            effect: spec.effect,
            action,
            returns_list: output.is_list || (output.zones.is_empty() && verb.contains("list")),
            is_about_self: ["authenticated user", "current user"]
                .iter()
                .any(|phrase| lower.contains(phrase))
                || identifier_words(&lower).any(english::is_first_person),
            ends_in_value: path
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .is_some_and(|last| last.starts_with('{')),
            is_discouraged: spec.deprecated || spec.unsupported.is_some(),
            depth: literals.len().min(8) as u8,
            ..Entry::default()
        };
        each_word(&format!("{lower} {name} {}", literals.join(" ")), |word| {
            entry.spellings.push(spelling_hash(word))
        });
        zones.extend(self.inputs(&endpoint.parameters(), path, &mut entry));
        zones.extend(output.zones.iter().cloned());
        (entry, zones)
    }

    fn inputs(&mut self, parameters: &[Parameter<'_>], path: &str, entry: &mut Entry) -> Zones {
        let (mut names, mut choices, mut texts) = (Vec::new(), Vec::new(), Vec::new());
        let mut parameters: Vec<_> = parameters.iter().take(MAX_PARAMETERS).collect();
        parameters.sort_by_cached_key(|parameter| {
            path.find(&format!("{{{}}}", parameter.name))
                .unwrap_or(usize::MAX)
        });
        for parameter in parameters {
            let shape = parameter.shape.element();
            let expects = Expects::of(&parameter.name, parameter.description, &shape);
            names.extend(self.read(&[&parameter.name, " ", &parameter.aliases.join(" ")].concat()));
            texts.extend(self.read_prose(parameter.description).iter());
            shape
                .choices()
                .take(MAX_CHOICES)
                .for_each(|choice| choices.extend(self.read(&choice.plain())));
            if expects == Expects::Structure {
                for member in shape
                    .properties()
                    .into_iter()
                    .filter(|member| !member.shape.is_read_only())
                    .take(MAX_PARAMETERS / 2)
                {
                    names.extend(self.read(member.name));
                    entry.accepts |= Expects::of(member.name, "", &member.shape).bit();
                }
            } else if parameter.required && entry.needs.len() < MAX_NEEDS {
                let label = identified_thing(&parameter.name, path);
                entry.needs.push(Need {
                    name: (*parameter.name).into(),
                    expects,
                    is_numeric: shape.types().has(Types::NUMERIC)
                        && !shape.types().has(Types::STRING),
                    is_in_path: parameter.location == Location::Path,
                    is_second_of_pair: path.contains(&format!("}}/{{{}}}", parameter.name)),
                    terms: self.read(&label).into(),
                    implies: self
                        .read(&format!(
                            "{label} {}",
                            segment_before(&parameter.name, path)
                        ))
                        .into(),
                    ubiquity: 0.0,
                    label: label.into(),
                    prefixes: identifier_prefixes(&shape),
                    producer: None,
                });
            } else if parameter.location != Location::Header {
                entry.accepts |= if parameter.language.is_some() {
                    u16::MAX
                } else {
                    expects.bit()
                };
                entry.accepted_prefixes.extend(identifier_prefixes(&shape));
            }
        }
        vec![
            zone(Zone::PARAMETER, names),
            zone(Zone::CHOICE, choices),
            zone(Zone::PARAMETER_TEXT, texts),
        ]
    }

    fn output(&mut self, plain: &'t Endpoint, annotated: &Endpoint) -> Output {
        let shared = plain
            .spec()
            .output
            .as_ref()
            .filter(|_| !annotated.has_field_facts())
            .map(|schema| schema.json().text());
        if let Some(known) = shared.and_then(|schema| self.outputs.get(schema)) {
            return known.clone();
        }
        let tree = unfold(annotated, FIELD_REACH);
        let (mut top, mut deep, mut texts, mut holds) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for node in &tree.nodes {
            let words = [node.field.path.name()]
                .into_iter()
                .chain(node.field.aliases());
            let terms: Vec<TermId> = words
                .flat_map(|words| self.segment.vocabulary.read(words))
                .collect();
            if node.level <= 1 {
                top.extend(terms);
                texts.extend(self.read_prose(node.field.description()).iter());
            } else {
                deep.extend(terms);
            }
            holds.extend(node.definition.map(str::to_owned));
        }
        holds.extend(tree.record.map(str::to_owned));
        holds.sort_unstable();
        holds.dedup();
        let zones = [
            zone(Zone::FIELD, top),
            zone(Zone::DEEP_FIELD, deep),
            zone(Zone::FIELD_TEXT, texts),
        ];
        let zones = zones
            .into_iter()
            .filter(|(_, terms)| !terms.is_empty())
            .collect();
        let output = Output {
            zones,
            is_list: tree.is_list,
            record: tree.record.map(str::to_owned),
            holds: holds.into(),
        };
        self.outputs
            .extend(shared.map(|schema| (schema, output.clone())));
        output
    }

    fn push(&mut self, mut entry: Entry, zones: &Zones) {
        let mut places: FxHashMap<TermId, usize> = FxHashMap::default();
        let mut terms: Vec<(TermId, u32)> = Vec::new();
        let (mut head, mut whole) = (Sum::default(), Sum::default());
        for (bit, list) in zones {
            for &term in list.iter() {
                let place = *places.entry(term).or_insert(terms.len());
                match terms.get_mut(place) {
                    Some((_, bits)) => *bits |= bit,
                    None => terms.push((term, *bit)),
                }
            }
            // A long list says no more about the endpoint than a short one.
            let share = match *bit {
                Zone::TITLE | Zone::NAME | Zone::PATH => 1.0,
                Zone::TEXT => 2.0 / (list.len() as f32).max(6.0).sqrt(),
                Zone::PARAMETER | Zone::FIELD | Zone::PARAMETER_TEXT => {
                    1.0 / (list.len() as f32).max(4.0).sqrt()
                }
                Zone::GROUP => 0.3,
                _ => continue,
            };
            self.segment.vocabulary.add_to(
                if bit & Zone::HEAD != 0 {
                    &mut head
                } else {
                    &mut whole
                },
                list,
                share,
            );
        }
        whole
            .0
            .iter_mut()
            .zip(&head.0)
            .for_each(|(whole, head)| *whole += head / 2.0);
        self.segment
            .head_vectors
            .extend(head.direction().map(i8::cast_unsigned));
        self.segment
            .whole_vectors
            .extend(whole.direction().map(i8::cast_unsigned));
        entry.occurrences = self.segment.push_terms(&terms);
        self.segment.entries.push(entry);
    }

    /// An alias is ranked as a second description of its endpoint, in which it is title, name and path.
    fn push_alias(&mut self, alias: &str, place: usize, mut zones: Zones) {
        let terms = self.read(alias);
        let head = Zone::HEAD | Zone::LAST | Zone::VERB;
        let lead = terms.first().copied().into_iter().collect();
        let own = [Zone::TITLE, Zone::NAME, Zone::PATH, Zone::LAST, Zone::TEXT]
            .map(|bit| zone(bit, terms.clone()));
        zones
            .iter_mut()
            .filter(|(bit, _)| bit & head != 0)
            .for_each(|(bit, _)| *bit = Zone::PARAMETER_TEXT);
        zones.splice(0..0, own.into_iter().chain([zone(Zone::VERB, lead)]));
        let mut entry = Entry {
            depth: 0,
            is_discouraged: false,
            ..self.segment.entries[place].clone()
        };
        each_word(alias, |word| entry.spellings.push(spelling_hash(word)));
        self.push(entry, &zones);
    }
}

fn zone(bit: u32, terms: Vec<TermId>) -> (u32, Rc<[TermId]>) {
    let mut kept = Vec::new();
    for term in terms {
        if kept.len() < MAX_TERMS_A_ZONE && !kept.contains(&term) {
            kept.push(term);
        }
    }
    (bit, kept.into())
}
