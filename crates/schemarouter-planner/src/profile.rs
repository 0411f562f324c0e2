//! What planning reads from one endpoint's schemas, read once and kept with the catalog.

use std::sync::OnceLock;

use schemarouter_core::Endpoint;

use crate::{
    arguments::Inputs,
    fields::Outputs,
    meanings::SentenceKey,
    request::Request,
    words::{Lexicon, TermId},
};

#[derive(Debug)]
pub(crate) struct Profile {
    pub(crate) endpoint: Endpoint,
    pub(crate) inputs: Inputs,
    /// The names of the required arguments.
    pub(crate) required: Vec<String>,
    outputs: OnceLock<Outputs>,
    sentences: OnceLock<Vec<SentenceKey>>,
}

impl Profile {
    pub(crate) fn new(endpoint: Endpoint) -> Self {
        let required = endpoint
            .parameters()
            .into_iter()
            .filter(|parameter| parameter.required)
            .map(|parameter| parameter.name.into_owned())
            .collect();
        Self {
            inputs: Inputs::new(&endpoint),
            required,
            endpoint,
            outputs: OnceLock::new(),
            sentences: OnceLock::new(),
        }
    }

    pub(crate) fn field_sentences(&self) -> &[SentenceKey] {
        self.sentences
            .get_or_init(|| Outputs::sentences(&self.endpoint))
    }

    pub(crate) fn outputs(&self) -> &Outputs {
        self.outputs.get_or_init(|| Outputs::new(&self.endpoint))
    }
}

/// How well each stem of a request matches each term of a small lexicon.
pub(crate) struct Likeness {
    terms: usize,
    table: Vec<f32>,
}

impl Likeness {
    pub(crate) fn new(request: &Request<'_>, lexicon: &Lexicon) -> Self {
        let (terms, mut scratch) = (lexicon.len(), Vec::new());
        let mut table = vec![0.0_f32; terms * request.stems.len()];
        for (stem, row) in request.stems.iter().zip(table.chunks_mut(terms.max(1))) {
            lexicon.matches(&stem.text, stem.known, &mut scratch, |term, likeness| {
                row[term as usize] = row[term as usize].max(likeness)
            });
        }
        Self { terms, table }
    }

    pub(crate) fn of(&self, stem: usize, term: TermId) -> f32 {
        self.table[stem * self.terms + term as usize]
    }

    /// A stem's best match among some terms.
    pub(crate) fn best(&self, stem: usize, terms: &[TermId]) -> f32 {
        terms
            .iter()
            .map(|&term| self.of(stem, term))
            .fold(0.0, f32::max)
    }
}
