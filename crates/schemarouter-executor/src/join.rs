//! Several pages as one reply.

use schemarouter_core::{FieldPath, Json, JsonKind, identifier_words};

/// Words that make a key a way to another page, even where it holds an object.
const LINK_WORDS: &str = "next prev previous cursor cursors paging pagination continuation";
/// Words that make a key with a plain value say where a page lies.
const PLACE_WORDS: &str = "page pages first last self current offset skip start end after before \
                           more marker truncated count total";
/// Words that may stand beside those.
const OTHER_WORDS: &str = "has is per at id key token url uri link href info number index size \
                           limit odata item items result results starting ending";

/// The pages as one value, unless that would lose or repeat data. Lists that differ are joined, what
/// every page repeats is kept once, and paging keys are the last page's. `cut` names the fields that
/// were picked or withheld.
pub(crate) fn join_pages(pages: &[Json], cut: &[FieldPath]) -> Option<Json> {
    let filled: Vec<Json> = pages
        .iter()
        .filter(|page| !is_null(page))
        .cloned()
        .collect();
    if filled.len() < 2 {
        return Some(filled.into_iter().next().unwrap_or_default());
    }
    let join = |joins_repeats| {
        let mut joiner = Joiner {
            cut,
            joins_repeats,
            ..Joiner::default()
        };
        Some((joiner.join(&filled, &FieldPath::default())?, joiner))
    };
    let (data, seen) = join(false)?;
    match (seen.has_grown, seen.repeats.len()) {
        (true, _) => (!seen.may_repeat_by_chance()).then_some(data),
        // The only list holds the items, however alike they are.
        (false, 1) => join(true).map(|(data, _)| data),
        (false, _) => None,
    }
}

#[derive(Default)]
struct Joiner<'a> {
    cut: &'a [FieldPath],
    joins_repeats: bool,
    /// Whether a later page added to a list or an object.
    has_grown: bool,
    /// The lists that were the same on every page, with their lengths.
    repeats: Vec<(FieldPath, usize)>,
    /// The lengths, on the first page, of the lists of plain values that differed.
    series: Vec<usize>,
}

impl Joiner<'_> {
    fn join(&mut self, values: &[Json], path: &FieldPath) -> Option<Json> {
        let filled: Vec<&Json> = values.iter().filter(|value| !is_null(value)).collect();
        let Some(&first) = filled.first() else {
            return Some(Json::null());
        };
        let is_repeated = filled.iter().all(|value| *value == first);
        match first.kind() {
            JsonKind::Array => {
                let lists: Vec<_> = filled
                    .iter()
                    .map(|list| list.items())
                    .collect::<Option<_>>()?;
                let items = lists.first()?;
                let may_be_header = lists.len() > 1 && !items.is_empty() && !path.keys().is_empty();
                if is_repeated && may_be_header && !self.joins_repeats {
                    self.repeats.push((path.clone(), items.len()));
                    return Some(first.clone());
                }
                self.has_grown |=
                    !is_repeated || values.len() > lists.len() || path.keys().is_empty();
                if !is_repeated && !items.iter().any(is_container) {
                    self.series.push(items.len());
                }
                Some(Json::array(lists.into_iter().flatten()))
            }
            JsonKind::Object => self.join_records(&filled, path),
            _ => is_repeated.then(|| first.clone()),
        }
    }

    fn join_records(&mut self, records: &[&Json], path: &FieldPath) -> Option<Json> {
        let records: Vec<_> = records
            .iter()
            .map(|record| record.members())
            .collect::<Option<_>>()?;
        let mut all = records.first()?.clone();
        records
            .iter()
            .skip(1)
            .for_each(|record| all.extend(record.clone()));
        let mut members = Vec::new();
        for (key, value) in all {
            let values: Vec<Json> = records
                .iter()
                .filter_map(|record| record.get(&key).cloned())
                .collect();
            if values.iter().all(|value| is_paging(&key, value)) {
                members.extend(records.last()?.contains_key(&key).then_some((key, value)));
            } else if values.len() == 1 {
                self.has_grown = true;
                members.push((key, value));
            } else {
                let joined = self.join(&values, &path.child(&key))?;
                members.push((key, joined));
            }
        }
        Some(Json::object(members))
    }

    /// Whether a list that every page repeats may be new data all the same: its items were cut down,
    /// or it runs alongside a series.
    fn may_repeat_by_chance(&self) -> bool {
        self.repeats.iter().any(|(path, length)| {
            self.series.contains(length)
                || self
                    .cut
                    .iter()
                    .any(|field| field != path && path.contains(field))
        })
    }
}

fn is_null(value: &Json) -> bool {
    value.kind() == JsonKind::Null
}

fn is_container(value: &Json) -> bool {
    matches!(value.kind(), JsonKind::Array | JsonKind::Object)
}

fn is_paging(key: &str, value: &Json) -> bool {
    let words = identifier_words(key)
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
    let is_in = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let has = |list: &str| words.split_whitespace().any(|word| is_in(list, word));
    let is_known = |word: &str| {
        [LINK_WORDS, PLACE_WORDS, OTHER_WORDS]
            .iter()
            .any(|list| is_in(list, word))
    };
    words.split_whitespace().all(is_known)
        && match value.kind() {
            JsonKind::Array => false,
            JsonKind::Object => {
                has(LINK_WORDS)
                    && value.members().is_some_and(|members| {
                        members
                            .values()
                            .all(|member| member.kind() != JsonKind::Array)
                    })
            }
            _ => has(LINK_WORDS) || has(PLACE_WORDS),
        }
}
