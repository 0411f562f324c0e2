//! An endpoint's fields as the planner compares them with a request.

use schemarouter_core::{Endpoint, FieldPath, Types, first_sentence};

use super::{Reach, tree::Node, unfold};
use crate::{
    expectation::Expects,
    meanings::{SentenceKey, field_sentence},
    words::{
        Lexicon, TermId, Vocabulary, each_word, plain_prose,
        vector::{Sum, Vector},
    },
};

const REACH: Reach = Reach {
    depth: 5,
    fields: 500,
};
const MAX_DESCRIPTION_BYTES: usize = 140;

#[derive(Debug)]
pub(crate) struct Outputs {
    pub(crate) lexicon: Lexicon,
    pub(crate) fields: Vec<Output>,
    /// The fields that identify a record of the reply.
    pub(crate) identifiers: Vec<usize>,
    pub(crate) is_list: bool,
}

#[derive(Debug)]
pub(crate) struct Output {
    pub(crate) path: FieldPath,
    pub(crate) parent: Option<usize>,
    pub(crate) level: u8,
    pub(crate) is_envelope: bool,
    /// Its name, and then each alias.
    pub(crate) names: Vec<Vec<TermId>>,
    pub(crate) about: Vec<TermId>,
    pub(crate) meaning: Vector,

    pub(crate) holds: Holds,
    pub(crate) unit: Option<String>,
    pub(crate) is_list: bool,
    /// How well it identifies the object that it is in.
    pub(crate) identity: Identity,
    /// For an object, the members that stand for it.
    pub(crate) identifiers: Vec<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Time,
    Number,
    Flag,
    Link,
    State,
    Person,
    Object,
    Text,
}

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Identity {
    Declared,
    Key,
    /// What people call it by: a login, a number, a slug.
    Handle,
    Label,
    None,
}

impl Outputs {
    pub(crate) fn new(endpoint: &Endpoint) -> Self {
        let tree = unfold(endpoint, REACH);
        let mut vocabulary = Vocabulary::default();
        let mut fields: Vec<Output> = tree
            .nodes
            .iter()
            .map(|node| Output::new(node, &mut vocabulary))
            .collect();
        for place in 0..fields.len() {
            let (Some(parent), identity) = (fields[place].parent, fields[place].identity) else {
                continue;
            };
            let is_personal = matches!(
                &*fields[place].path.name().to_lowercase().replace('_', ""),
                "login" | "username" | "email" | "emailaddress" | "firstname" | "displayname"
            );
            fields[parent].holds = if is_personal || fields[parent].holds == Holds::Person {
                Holds::Person
            } else {
                Holds::Object
            };
            fields[parent]
                .identifiers
                .extend((identity != Identity::None).then_some(place));
        }
        for place in 0..fields.len() {
            fields[place].identifiers =
                best_identifiers(&fields, fields[place].identifiers.clone());
        }
        let of_record = (0..fields.len()).filter(|&place| {
            (fields[place].level == 1 && fields[place].identity != Identity::None)
                || fields[place].identity == Identity::Declared
        });
        Self {
            identifiers: best_identifiers(&fields, of_record.collect()),
            lexicon: Lexicon::new(vocabulary),
            fields,
            is_list: tree.is_list,
        }
    }

    /// For each field, where a sentence model's vector of it is found.
    pub(crate) fn sentences(endpoint: &Endpoint) -> Vec<SentenceKey> {
        unfold(endpoint, REACH)
            .nodes
            .iter()
            .map(|node| SentenceKey::of(&field_sentence(&node.field)))
            .collect()
    }

    /// The fields that each record has itself.
    pub(crate) fn of_record(&self) -> impl Iterator<Item = &Output> {
        self.fields.iter().filter(|field| field.level == 1)
    }
}

/// Those that are declared or, failing that, one key and one thing that people know it by.
fn best_identifiers(fields: &[Output], mut places: Vec<usize>) -> Vec<usize> {
    places.sort_by_key(|&place| (fields[place].identity, fields[place].path.name().len()));
    if places
        .first()
        .is_some_and(|&first| fields[first].identity == Identity::Declared)
    {
        places.retain(|&place| fields[place].identity == Identity::Declared);
        return places;
    }
    places.dedup_by_key(|place| fields[*place].identity);
    places.truncate(2);
    places
}

impl Output {
    fn new(node: &Node<'_>, vocabulary: &mut Vocabulary) -> Self {
        let field = &node.field;
        let name = field.path.name();
        let names: Vec<_> = [name]
            .into_iter()
            .chain(field.aliases())
            // The person that a record names without saying more is the one who made it.
            .chain(
                (node.level == 1
                    && matches!(
                        &*name.to_lowercase().replace('_', ""),
                        "user" | "creator" | "createdby" | "reporter"
                    ))
                .then_some("author"),
            )
            .map(|name| vocabulary.read(name))
            .collect();
        let about = vocabulary.read(&plain_prose(
            first_sentence(field.description()),
            MAX_DESCRIPTION_BYTES,
        ));
        let mut meaning = Sum::default();
        names
            .iter()
            .for_each(|name| vocabulary.add_to(&mut meaning, name, 1.0));
        vocabulary.add_to(&mut meaning, &about, 0.3);
        let mut words = Vec::new();
        each_word(name, |word| words.push(word.to_owned()));
        let element = field.shape.as_ref().map(|shape| shape.element());
        let types = element
            .as_ref()
            .map(|shape| shape.types())
            .unwrap_or_default();
        let holds = match (
            words.last().map_or("", String::as_str),
            element.as_ref().map(|shape| Expects::of(name, "", shape)),
        ) {
            (_, Some(Expects::Flag)) => Holds::Flag,
            (_, Some(Expects::Structure)) => Holds::Object,
            (_, Some(Expects::Date))
            | ("at" | "on" | "date" | "time" | "created" | "updated", _) => Holds::Time,
            (_, Some(Expects::Url)) | ("href", _) => Holds::Link,
            ("state" | "status", _) => Holds::State,
            (_, Some(Expects::Number | Expects::Limit)) => Holds::Number,
            _ => Holds::Text,
        };
        let identity = match words.concat().as_str() {
            _ if field.is_identifier() => Identity::Declared,
            _ if types.has(Types::OBJECT) => Identity::None,
            "id" | "sid" | "gid" | "uuid" | "guid" | "sha" => Identity::Key,
            "login" | "username" | "number" | "key" | "fullname" => Identity::Handle,
            "name" | "title" | "displayname" | "friendlyname" | "slug" | "email" => Identity::Label,
            _ => Identity::None,
        };
        Self {
            path: field.path.clone(),
            parent: node.parent,
            level: node.level,
            is_envelope: node.is_envelope,
            names,
            about,
            meaning: meaning.direction(),
            holds,
            unit: field.unit().map(str::to_owned),
            is_list: field
                .shape
                .as_ref()
                .is_some_and(|shape| shape.types().has(Types::ARRAY)),
            identity,
            identifiers: Vec::new(),
        }
    }
}
