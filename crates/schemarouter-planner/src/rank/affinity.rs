//! Which terms of the catalog each stem of a request may mean.

use crate::{
    index::Merged,
    request::Request,
    words::{TermId, stem},
};

/// The shortlist looks for this many readings of each stem.
const MAX_SEARCHED_READINGS: usize = 8;
const LEAST_SEARCHED_LIKENESS: f32 = 0.25;
const COMPOUND: f32 = 0.9;

pub(super) struct Affinity {
    /// For each term, its last link plus one.
    heads: Vec<u32>,
    links: Vec<Link>,
    /// For each stem, its best readings.
    pub(super) searched: Vec<Vec<(TermId, f32)>>,
}

#[derive(Clone, Copy)]
struct Link {
    stem: u32,
    likeness: f32,
    before: u32,
}

impl Affinity {
    pub(super) fn new(request: &Request<'_>, index: &Merged) -> Self {
        let mut affinity = Self {
            heads: vec![0; index.lexicon.len()],
            links: Vec::new(),
            searched: vec![Vec::new(); request.stems.len()],
        };

        for (place, stem) in request.stems.iter().enumerate() {
            for &(term, likeness) in index.meanings(&stem.text, stem.known).iter() {
                affinity.link(place, term, likeness);
            }
        }
        // `web hook` and `log in` are one word elsewhere.
        for word in &request.words {
            let (this, next) = (request.word(word.token), request.word(word.token + 1));
            let compound = (!this.is_empty() && next.len() > 1)
                .then(|| index.lexicon.find(&stem(&[this, next].concat())))
                .flatten();
            if let Some(term) = compound {
                request
                    .words_of(word.token..word.token + 2)
                    .iter()
                    .for_each(|part| affinity.link(part.stem, term, COMPOUND));
            }
        }
        for readings in &mut affinity.searched {
            readings.sort_by(|left, right| right.1.total_cmp(&left.1));
            readings.truncate(MAX_SEARCHED_READINGS);
        }
        affinity
    }

    fn link(&mut self, stem: usize, term: TermId, likeness: f32) {
        let head = &mut self.heads[term as usize];
        self.links.push(Link {
            stem: stem as u32,
            likeness,
            before: *head,
        });
        *head = self.links.len() as u32;
        if likeness >= LEAST_SEARCHED_LIKENESS {
            self.searched[stem].push((term, likeness));
        }
    }

    /// The stems that may mean `term`, and how well.
    pub(super) fn stems_of(&self, term: TermId) -> impl Iterator<Item = (usize, f32)> + '_ {
        let link = |number: u32| self.links.get((number as usize).wrapping_sub(1));
        std::iter::successors(link(self.heads[term as usize]), move |last| {
            link(last.before)
        })
        .map(|link| (link.stem as usize, link.likeness))
    }
}
