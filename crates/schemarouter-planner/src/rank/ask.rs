//! One thing asked for: a whole request, or one of its parts.

use std::ops::Range;

use crate::{
    model::flag,
    request::{Form, Gap, Lead, Request, Role, identifier_prefix},
    words::{
        english::{self, Action},
        spelling_hash,
        vector::{Sum, Vector},
    },
};

const MAX_VALUES: usize = 12;
/// A word of a name or quotation counts this much of one that says what is wanted.
const VALUED_SHARE: f32 = 0.35;
const IMPLIED_SHARE: f32 = 0.5;
const MAX_PARTS: usize = 32;

pub(crate) struct Ask<'r> {
    pub(crate) tokens: Range<usize>,
    pub(crate) lead: Option<Lead>,
    /// For each stem of the request, its weight as a word of this ask; 0 where it is none.
    pub(super) plain: Vec<f32>,
    /// The same as part of a value.
    pub(super) valued: Vec<f32>,
    /// How far each stem can stand for a word of an endpoint.
    pub(super) presence: Vec<f32>,
    /// The stems of the leading verb, as bits.
    pub(super) verb: u64,
    /// The stems of what the verb or question is about, as bits.
    pub(super) object: u64,
    /// The stems that are written as plurals, as bits.
    pub(super) plurals: u64,
    /// Stems that follow one another.
    pub(super) pairs: Vec<(usize, usize)>,
    /// The stems that are neither the verb nor the label of an identifier, as bits.
    pub(super) topic: u64,
    /// The stems that name the thing wanted, not its details, as bits.
    pub(super) core: u64,
    /// For each stem, a hash of how it is spelled.
    pub(super) spellings: Vec<u16>,
    pub(super) vector: Vector,
    pub(super) values: Vec<Value<'r>>,
    pub(super) is_about_self: bool,
    pub(super) asks_for_many: bool,
}

/// A value, as far as ranking looks at it.
pub(super) struct Value<'r> {
    pub(super) form: Form,
    pub(super) prefix: &'r str,
    /// The stems beside it, as bits: `issue` in `issue 12`.
    pub(super) neighbours: u64,
    /// Whether it is a number of things, as in `20 charges` or `last 5`.
    pub(super) is_amount: bool,
    /// Whether a number is too long to be a quantity, or follows a noun: `issue 42`.
    is_name_like: bool,
}

impl Value<'_> {
    pub(super) fn is_identifier(&self) -> bool {
        matches!(self.form, Form::Code | Form::Uuid | Form::Pair)
            || (self.form == Form::Integer && self.is_name_like && !self.is_amount)
    }
}

impl<'r> Ask<'r> {
    pub(crate) fn new(request: &'r Request<'_>, tokens: Range<usize>) -> Self {
        let (words, lead, count) = (
            request.words_of(tokens.clone()),
            request.lead(&tokens),
            request.stems.len(),
        );
        let (mut plain, mut valued, mut presence, mut plurals) = (
            vec![0.0_f32; count],
            vec![0.0_f32; count],
            vec![0.0_f32; count],
            0,
        );
        for word in words
            .iter()
            .filter(|word| !request.is_forbidden(word.token))
        {
            let weight = request.stems[word.stem].weight;
            let (weights, share, present) = match word.role {
                Role::Plain => (&mut plain, 1.0, 1.0),
                Role::Implied => (&mut plain, IMPLIED_SHARE, 0.8),
                Role::Valued => (&mut valued, 1.0, 0.8),
            };
            weights[word.stem] = weights[word.stem].max(weight * share);
            presence[word.stem] = presence[word.stem].max(present);
            // `branch names` are those of several branches.
            let heads_a_plural = request.tokens.get(word.token + 1).is_some_and(|next| {
                next.gap == Gap::Space
                    && english::looks_plural(&next.word)
                    && !english::is_stop_word(&next.word)
            });
            plurals |= u64::from(
                word.role == Role::Plain
                    && (english::looks_plural(request.word(word.token)) || heads_a_plural),
            ) << word.stem;
        }
        let mut spellings = vec![0; count];
        words
            .iter()
            .filter(|word| word.role == Role::Plain)
            .for_each(|word| spellings[word.stem] = spelling_hash(request.word(word.token)));
        let mut sum = Sum::default();
        for (place, stem) in request.stems.iter().enumerate() {
            valued[place] *= flag(plain[place] == 0.0);
            stem.known.into_iter().for_each(|known| {
                sum.add(known.vector(), plain[place] + VALUED_SHARE * valued[place])
            });
        }
        let bits = |tokens: Range<usize>| {
            request
                .words_of(tokens)
                .iter()
                .fold(0, |bits, word| bits | 1_u64 << word.stem)
        };
        let value = |at: usize| {
            let token = &request.tokens[at];
            let before = if matches!(
                request.word(at.wrapping_sub(1)),
                "id" | "number" | "named" | "called"
            ) {
                3
            } else {
                1
            };
            let after = usize::from(
                request
                    .tokens
                    .get(at + 1)
                    .is_some_and(|next| next.gap == Gap::Space && next.form.is_none()),
            );
            let neighbours = bits(at.saturating_sub(before)..at) | bits(at + 1..at + 1 + after);
            let form = token.form.filter(|_| !token.is_catalog_word)?;
            Some(Value {
                form,
                prefix: if form == Form::Code {
                    identifier_prefix(token.text)
                } else {
                    ""
                },
                neighbours,
                is_amount: request.is_amount(at),
                is_name_like: token.text.len() >= 5
                    || (token.gap == Gap::Space
                        && at > 0
                        && !request.words_of(at - 1..at).is_empty()
                        && !request.clauses.iter().any(|clause| {
                            clause.lead.is_some_and(|lead| lead.verb == Some(at - 1))
                        })),
            })
        };
        let has_word = |test: fn(&str) -> bool| tokens.clone().any(|at| test(request.word(at)));
        let verb = lead.and_then(|lead| lead.verb);
        let is_identified = |at: &usize| {
            request.tokens[*at].form.is_some_and(|form| {
                matches!(
                    form,
                    Form::Integer | Form::Code | Form::Uuid | Form::Pair | Form::Slug
                )
            }) && !request.is_amount(*at)
        };
        let labels = tokens
            .clone()
            .filter(is_identified)
            .filter(|&at| at > 0 && request.tokens[at].gap == Gap::Space)
            .fold(0, |labels, at| labels | bits(at - 1..at));
        let topic = bits(tokens.clone()) & !labels & !verb.map_or(0, |verb| bits(verb..verb + 1));
        Self {
            lead,
            topic,
            spellings,
            core: bits(core(request, tokens.clone(), &|part| {
                bits(part) & topic != 0
            })) & topic,
            verb: verb.map_or(0, |verb| bits(verb..verb + 1)),
            object: bits(object(
                request,
                verb.map_or(tokens.start, |verb| verb + 1)..tokens.end,
            )),
            plurals,
            pairs: words
                .windows(2)
                .filter(|pair| pair[1].token <= pair[0].token + 1)
                .map(|pair| (pair[0].stem, pair[1].stem))
                .collect(),
            vector: sum.direction(),
            values: tokens.clone().filter_map(value).take(MAX_VALUES).collect(),
            is_about_self: has_word(|word| matches!(word, "my" | "mine" | "myself" | "am"))
                || tokens.clone().any(|at| {
                    request.word(at) == "i"
                        && matches!(request.word(at.wrapping_sub(1)), "do" | "did" | "have")
                }),
            asks_for_many: has_word(|word| {
                matches!(
                    word,
                    "list" | "all" | "every" | "which" | "any" | "search" | "find"
                )
            }),
            plain,
            valued,
            presence,
            tokens,
        }
    }

    /// The parts of a request that each ask for something, if there are several. A clause without a lead
    /// belongs to the one before it.
    pub(crate) fn parts(request: &'r Request<'_>) -> Vec<Self> {
        let has_topic = |tokens: &Range<usize>| {
            request
                .words_of(tokens.clone())
                .iter()
                .filter(|word| word.role != Role::Implied)
                .count()
                >= 2
        };
        let leading = request
            .clauses
            .iter()
            .filter(|clause| clause.lead.is_some() && has_topic(&clause.tokens));
        let mut starts: Vec<usize> = leading
            .map(|clause| clause.tokens.start)
            .take(MAX_PARTS)
            .collect();
        if starts.len() < 2 {
            // `both the secrets and the plugins` has one verb and two things.
            let is_join = |at: &usize| {
                request.word(*at) == "and" && english::is_determiner(request.word(at + 1))
            };
            starts = [0]
                .into_iter()
                .chain((1..request.tokens.len()).filter(is_join))
                .take(MAX_PARTS)
                .collect();
        }
        if starts.len() < 2 {
            return Vec::new();
        }
        let ends = starts.iter().skip(1).copied().chain([request.tokens.len()]);
        let mut parts: Vec<Self> = starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| Self::new(request, start..end))
            .collect();
        for place in 1..parts.len() {
            parts[place].lead = parts[place].lead.or(parts[place - 1].lead);
        }
        parts
    }

    pub(crate) fn action(&self) -> Option<Action> {
        self.lead.map(|lead| lead.action)
    }

    /// Whether it names something in words, which a search could turn into an identifier.
    pub(super) fn has_name(&self) -> bool {
        self.values
            .iter()
            .any(|value| matches!(value.form, Form::Name | Form::Quoted))
    }

    /// The weight of a stem for finding candidates.
    pub(super) fn weight(&self, stem: usize) -> f32 {
        self.plain[stem] + VALUED_SHARE * self.valued[stem]
    }
}

/// Details stand after a pause or before `of`: the core of `size of the latest build, and its date` is `the latest build`.
fn core(
    request: &Request<'_>,
    tokens: Range<usize>,
    has_topic: &dyn Fn(Range<usize>) -> bool,
) -> Range<usize> {
    let owner = tokens.clone().rfind(|&at| {
        request.word(at) == "of" && has_topic(object(request, at + 1..(at + 4).min(tokens.end)))
    });
    let start = owner.map_or(tokens.start, |of| of + 1);
    let is_end = |&at: &usize| {
        request.tokens[at].gap == Gap::Pause
            && has_topic(start..at)
            && request.tokens[start..at]
                .iter()
                .any(|token| token.form.is_some() || owner.is_some())
    };
    start..(start + 1..tokens.end).find(is_end).unwrap_or(tokens.end)
}

/// The first run of plain words in some tokens.
fn object(request: &Request<'_>, tokens: Range<usize>) -> Range<usize> {
    let is_content = |at: &usize| {
        !request.word(*at).is_empty()
            && !english::is_stop_word(request.word(*at))
            && !english::is_particle(request.word(*at))
    };
    let start = tokens.clone().find(is_content).unwrap_or(tokens.end);
    start
        ..(start..tokens.end)
            .find(|at| !is_content(at) || (*at > start && request.tokens[*at].gap != Gap::Space))
            .unwrap_or(tokens.end)
}
