//! Writing an OPTIMADE filter from a request's conditions. Names come only from the endpoint's declared
//! fields and values are quoted, so no word of a request becomes syntax. What is not understood is left
//! untaken, and so is reported.

mod chemistry;
mod comparison;

use std::ops::Range;

use schemarouter_core::Json;

use crate::{
    arguments::Grounded,
    fields::{Holds, Output, Outputs},
    profile::Likeness,
    request::{Form, Gap, Request},
    words::english,
};

/// How much of a field's name the words beside a value must give.
const LEAST_NAME_SHARE: f32 = 0.85;
const MAX_NAME_WORDS: usize = 4;
const ARITIES: [&str; 5] = ["unary", "binary", "ternary", "quaternary", "quinary"];

pub(crate) struct FilterWriter<'a> {
    request: &'a Request<'a>,
    tokens: Range<usize>,
    outputs: &'a Outputs,
    likeness: Likeness,
    conditions: Vec<(Range<usize>, String)>,
}

impl<'a> FilterWriter<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        tokens: Range<usize>,
        outputs: &'a Outputs,
    ) -> Self {
        Self {
            request,
            tokens,
            outputs,
            likeness: Likeness::new(request, &outputs.lexicon),
            conditions: Vec::new(),
        }
    }

    /// Sets the argument `name`, and `sort` where the endpoint has it, and takes the tokens that they came from.
    pub(crate) fn write(mut self, name: &str, can_sort: bool, grounded: &mut Grounded) {
        let mut at = self.tokens.start;
        while at < self.tokens.end {
            let found = self
                .elements(at)
                .or_else(|| self.formula(at))
                .or_else(|| self.arity(at))
                .or_else(|| self.comparison(at));
            at = found.as_ref().map_or(at, |(tokens, _)| tokens.end - 1) + 1;
            self.conditions.extend(found);
        }
        let order = self
            .tokens
            .clone()
            .find_map(|at| self.order(at))
            .filter(|_| can_sort);
        // `or` between two conditions would need brackets that the words do not give.
        let has_alternative = self.conditions.windows(2).any(|pair| {
            (pair[0].0.end..pair[1].0.start).any(|at| {
                self.request.word(at) == "or"
                    && !matches!(self.request.word(at + 1), "more" | "fewer" | "less")
            })
        });
        let whole = self
            .conditions
            .first()
            .zip(self.conditions.last())
            .map(|((first, _), (last, _))| first.start..last.end)
            .filter(|_| !has_alternative);
        let filter = self
            .conditions
            .iter()
            .map(|(_, condition)| condition.as_str())
            .collect::<Vec<_>>()
            .join(" AND ");
        let mut set = |name: &str,
                       value: String,
                       whole: Range<usize>,
                       parts: &mut dyn Iterator<Item = Range<usize>>| {
            grounded.arguments.insert(name.to_owned(), value.into());
            grounded
                .origins
                .insert(name.to_owned(), self.request.origin(&whole));
            parts.for_each(|tokens| grounded.is_taken[tokens].fill(true));
        };
        whole.into_iter().for_each(|whole| {
            set(
                name,
                filter.clone(),
                whole,
                &mut self.conditions.iter().map(|(tokens, _)| tokens.clone()),
            )
        });
        order.into_iter().for_each(|(tokens, order)| {
            set("sort", order, tokens.clone(), &mut std::iter::once(tokens))
        });
    }

    fn has_field(&self, name: &str) -> bool {
        self.outputs
            .fields
            .iter()
            .any(|field| field.path.keys() == [name])
    }

    /// The elements that one token names: `Si`, `oxygen`, `Li Fe`, `Li-Fe-O`.
    fn symbols(&self, at: usize) -> Option<Vec<&'static str>> {
        let token = self
            .request
            .tokens
            .get(at)
            .filter(|_| self.tokens.contains(&at))?;
        let is_word =
            token.form.is_none() && english::is_stop_word(&token.word) && token.text.len() > 1;
        let is_pronoun = token.text == "I"
            && !matches!(
                self.request.word(at.wrapping_sub(1)),
                "and" | "or" | "containing" | "with" | "without"
            );
        let text = token
            .text
            .trim_end_matches("-containing")
            .trim_end_matches("-based");
        text.split([' ', '-'])
            .map(chemistry::element)
            .collect::<Option<_>>()
            .filter(|_| !is_word && !is_pronoun)
    }

    fn elements(&self, start: usize) -> Option<(Range<usize>, String)> {
        let mut symbols = self.symbols(start).filter(|_| self.has_field("elements"))?;
        let (mut end, mut joins) = (start + 1, Vec::new());
        loop {
            let join =
                Some(self.request.word(end)).filter(|word| matches!(*word, "and" | "or" | "nor"));
            let next = end + usize::from(join.is_some());
            let Some(more) = self
                .symbols(next)
                .filter(|_| self.request.tokens[next].gap != Gap::Sentence)
            else {
                break;
            };
            symbols.extend(more);
            joins.extend(join);
            end = next + 1;
        }
        let is_link = |word: &str| {
            matches!(
                word,
                "containing"
                    | "contain"
                    | "contains"
                    | "with"
                    | "of"
                    | "any"
                    | "both"
                    | "either"
                    | "the"
                    | "elements"
                    | "element"
                    | "have"
                    | "having"
            )
        };
        let lead = (start.saturating_sub(4)..start)
            .rev()
            .find(|&at| !is_link(self.request.word(at)));
        let (lead_word, is_any) = (
            lead.map_or("", |at| self.request.word(at)),
            joins.iter().any(|join| *join != "and"),
        );
        if is_any && joins.contains(&"and") {
            return None;
        }
        let list = symbols
            .iter()
            .map(|symbol| quoted(symbol))
            .collect::<Vec<_>>()
            .join(",");
        let has = |quantifier: &str| {
            format!(
                "elements HAS {}{list}",
                if symbols.len() > 1 { quantifier } else { "" }
            )
        };
        let is_only =
            matches!(lead_word, "only" | "exactly" | "just") || self.request.word(end) == "only";
        let condition = match lead_word {
            _ if english::is_negation(lead_word) || lead_word == "neither" => {
                format!("NOT {}", has("ANY "))
            }
            _ if is_only && (is_any || !self.has_field("nelements")) => return None,
            _ if is_only => format!("{} AND nelements={}", has("ALL "), symbols.len()),
            _ => has(if is_any { "ANY " } else { "ALL " }),
        };
        let is_own = is_only || english::is_negation(lead_word);
        let first = lead.map_or(start.saturating_sub(4), |lead| lead + usize::from(!is_own));
        Some((
            first..end + usize::from(self.request.word(end) == "only"),
            condition,
        ))
    }

    fn formula(&self, at: usize) -> Option<(Range<usize>, String)> {
        let formula = chemistry::reduced_formula(self.request.tokens[at].text)
            .filter(|_| self.has_field("chemical_formula_reduced"))?;
        let operator = if english::is_negation(self.request.word(at.wrapping_sub(1))) {
            "!="
        } else {
            "="
        };
        Some((
            at..at + 1,
            format!("chemical_formula_reduced{operator}{}", quoted(&formula)),
        ))
    }

    fn arity(&self, at: usize) -> Option<(Range<usize>, String)> {
        let place = ARITIES
            .iter()
            .position(|word| *word == self.request.word(at))
            .filter(|_| self.has_field("nelements"))?;
        Some((at..at + 1, format!("nelements={}", place + 1)))
    }

    fn comparison(&self, at: usize) -> Option<(Range<usize>, String)> {
        let token = &self.request.tokens[at];
        let (holds, value) = match token.form? {
            Form::Integer | Form::Decimal => {
                (Holds::Number, Json::parse(token.value()).ok()?.to_string())
            }
            Form::Date if token.value().len() == 10 => (
                Holds::Time,
                quoted(&format!(
                    "{}T00:00:00Z",
                    token.value().parse::<jiff::civil::Date>().ok()?
                )),
            ),
            Form::Date => (
                Holds::Time,
                quoted(&token.value().parse::<jiff::Timestamp>().ok()?.to_string()),
            ),
            Form::Quoted => (Holds::Text, quoted(token.text)),
            _ => return None,
        };
        let upper = self.request.tokens.get(at + 2).filter(|upper| {
            matches!(upper.form, Some(Form::Integer | Form::Decimal)) && holds == Holds::Number
        });
        let upper = upper.filter(|_| {
            matches!(
                (
                    self.request.word(at.wrapping_sub(1)),
                    self.request.word(at + 1)
                ),
                ("between", "and") | (_, "to")
            )
        });
        let (operator, phrase) = match upper {
            Some(_) => (
                ">=",
                at - usize::from(matches!(
                    self.request.word(at.wrapping_sub(1)),
                    "between" | "from"
                ))..at + 3,
            ),
            None => comparison::operator(self.request, at),
        };
        let assigned = token.assigned_to.and_then(|name| {
            self.outputs
                .fields
                .iter()
                .find(|field| field.path.keys() == [name] && field.holds == holds)
        });
        let (field, mut tokens) = assigned
            .map(|field| (field, phrase.clone()))
            .or_else(|| self.field_beside(&phrase, holds))?;
        // A unit after the number must be the field's own: nothing is converted.
        if let Some(unit) = self.request.tokens.get(phrase.end).filter(|next| {
            tokens.end == phrase.end && next.gap == Gap::Space && holds == Holds::Number
        }) {
            match &field.unit {
                Some(own) if own.eq_ignore_ascii_case(unit.text) => tokens.end += 1,
                _ if english::is_stop_word(&unit.word)
                    || matches!(&*unit.word, "sorted" | "ordered" | "containing") => {}
                _ => return None,
            }
        }
        let name = field.path.name();
        let second = upper
            .map(|upper| format!(" AND {name}<={}", upper.value()))
            .unwrap_or_default();
        Some((tokens, format!("{name}{operator}{value}{second}")))
    }

    /// The field that the words after a phrase name (`3 elements`), or else those before it (`band gap above 2`).
    fn field_beside(
        &self,
        phrase: &Range<usize>,
        holds: Holds,
    ) -> Option<(&'a Output, Range<usize>)> {
        let is_link = |at: &usize| {
            matches!(
                self.request.word(*at),
                "is" | "of" | "that" | "equal" | "to" | "a" | "was" | "on"
            )
        };
        let end = (self.tokens.start..phrase.start)
            .rev()
            .find(|at| !is_link(at))
            .map_or(phrase.start, |last| last + 1);
        let floor = self
            .conditions
            .last()
            .map_or(self.tokens.start, |(tokens, _)| tokens.end);
        let after = (1..=MAX_NAME_WORDS)
            .map(|length| phrase.end..phrase.end + length)
            .filter(|words| words.end <= self.tokens.end && holds == Holds::Number);
        let before = (1..=MAX_NAME_WORDS)
            .filter_map(|length| Some(end.checked_sub(length)?..end))
            .filter(|words| words.start >= floor);
        let (field, words) = self
            .named(after, Some(holds))
            .or_else(|| self.named(before, Some(holds)))?;
        Some((
            field,
            words.start.min(phrase.start)..words.end.max(phrase.end),
        ))
    }

    /// The field whose name one of these runs of words gives most fully. Each run must lie within the name.
    fn named(
        &self,
        runs: impl Iterator<Item = Range<usize>>,
        holds: Option<Holds>,
    ) -> Option<(&'a Output, Range<usize>)> {
        let is_comparable = |field: &&Output| {
            field.path.keys().len() == 1
                && !field.is_list
                && holds.is_none_or(|holds| field.holds == holds)
                && is_identifier(field.path.name())
        };
        let mut best: Option<(f32, &Output, Range<usize>)> = None;
        for run in runs {
            let words = self.request.words_of(run.clone());
            let edges_are_words = [run.start, run.end - 1]
                .iter()
                .all(|&at| words.iter().any(|word| word.token == at));
            for (field, name) in self
                .outputs
                .fields
                .iter()
                .filter(is_comparable)
                .flat_map(|field| field.names.iter().map(move |name| (field, name)))
            {
                // `3 elements` means the number of elements, and `modified` the last modification.
                let telling: Vec<_> = name
                    .iter()
                    .filter(|&&term| {
                        !matches!(
                            self.outputs.lexicon.vocabulary.stem(term),
                            "number" | "last"
                        )
                    })
                    .collect();
                let given = |term: &&u32| {
                    words
                        .iter()
                        .map(|word| self.likeness.of(word.stem, **term))
                        .fold(0.0, f32::max)
                };
                let amount: f32 = telling.iter().map(given).sum();
                let is_within = words
                    .iter()
                    .all(|word| self.likeness.best(word.stem, name) >= LEAST_NAME_SHARE);
                if edges_are_words
                    && is_within
                    && amount >= LEAST_NAME_SHARE * telling.len().max(1) as f32
                    && best.as_ref().is_none_or(|(most, ..)| amount > *most)
                {
                    best = Some((amount, field, run.clone()));
                }
            }
        }
        best.map(|(_, field, run)| (field, run))
    }

    /// `sorted by number of sites, descending`.
    fn order(&self, at: usize) -> Option<(Range<usize>, String)> {
        let is_order = matches!(
            self.request.word(at),
            "sort" | "sorted" | "order" | "ordered"
        ) && self.request.word(at + 1) == "by";
        let start = at
            + 2
            + usize::from(
                english::is_determiner(self.request.word(at + 2))
                    || matches!(
                        self.request.word(at + 2),
                        "descending" | "decreasing" | "ascending" | "increasing"
                    ),
            );
        let runs = (1..=MAX_NAME_WORDS)
            .map(|length| start..start + length)
            .filter(|words| is_order && words.end <= self.tokens.end);
        let (field, words) = self.named(runs, None)?;
        let descends = (at..words.end + 2).any(|at| {
            matches!(
                self.request.word(at),
                "descending" | "decreasing" | "highest" | "largest" | "newest"
            )
        });
        Some((
            at..words.end,
            format!("{}{}", if descends { "-" } else { "" }, field.path.name()),
        ))
    }
}

fn is_identifier(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_')
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}
