//! Whether a page says what a model quotes it for. Words and paths are read from the page itself, since a
//! quotation can be cut anywhere.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

/// A longer quotation would prove anything.
const MAX_QUOTE_BYTES: usize = 400;

/// A method, and right after it a path or a URL.
static ENDPOINT: LazyLock<Result<Regex, regex::Error>> = LazyLock::new(|| {
    Regex::new(
        r#"(?i)\b(GET|POST|PUT|PATCH|DELETE)[\s:|"']*(https?://[^/\s]+)?(/[^\s?#"'|,;)\]]*)"#,
    )
});

pub(super) struct Page(String);

impl Page {
    pub(super) fn new(text: &str) -> Self {
        Self(evened(text))
    }

    /// Whether `quote` is where the page documents this endpoint. In a whole URL the path may follow a base.
    pub(super) fn has_endpoint(
        &self,
        quote: &str,
        method: &str,
        path: &str,
    ) -> Result<(), &'static str> {
        let places = self.places(quote)?;
        let mut stated = ENDPOINT
            .iter()
            .flat_map(|pattern| pattern.captures_iter(&self.0));
        let is_it = |found: regex::Captures<'_>| {
            let (start, own) = (
                found.get_match().start(),
                templated(found[3].trim_end_matches(['.', ':'])),
            );
            let is_same = own == path
                || (found.get(2).is_some()
                    && path.starts_with('/')
                    && path.len() > 1
                    && own.ends_with(path));
            is_same
                && !path.starts_with("//")
                && found[1].eq_ignore_ascii_case(method)
                && places.iter().any(|place| place.contains(&start))
        };
        stated
            .any(is_it)
            .then_some(())
            .ok_or("the page does not give this method and path where it is quoted")
    }

    /// Whether `quote` is a place where the page has `name` as a whole word.
    pub(super) fn has_name(&self, quote: &str, name: &str) -> Result<(), &'static str> {
        let (places, is_part) = (self.places(quote)?, |letter: char| {
            letter.is_ascii_alphanumeric() || "_-".contains(letter)
        });
        let is_it = |(at, _): (usize, &str)| {
            let (before, after) = (self.0.split_at(at).0, self.0.split_at(at + name.len()).1);
            !before.ends_with(is_part)
                && !after.starts_with(is_part)
                && places.iter().any(|place| place.contains(&at))
        };
        (!name.is_empty() && self.0.match_indices(name).any(is_it))
            .then_some(())
            .ok_or("the page does not give this name where it is quoted")
    }

    fn places(&self, quote: &str) -> Result<Vec<Range<usize>>, &'static str> {
        let quote = evened(quote);
        if quote.len() > MAX_QUOTE_BYTES {
            return Err("its quotation is too long to show anything");
        }
        let found = self.0.match_indices(&quote).filter(|_| !quote.is_empty());
        let places: Vec<_> = found.map(|(at, _)| at..at + quote.len()).collect();
        Some(places)
            .filter(|places| !places.is_empty())
            .ok_or("its quotation is not on the page")
    }
}

/// Text with each run of white space as one space, and without Markdown's marks for code and emphasis.
/// Markup often puts a method and its path side by side, so a space is put between.
fn evened(text: &str) -> String {
    let words = text.replace(['`', '*'], "");
    let spaced = words.split_whitespace().collect::<Vec<_>>().join(" ");
    super::METHODS.iter().fold(spaced, |text, method| {
        text.replace(&format!("{method}/"), &format!("{method} /"))
    })
}

/// A path whose `:name` and `<name>` segments are written `{name}`.
pub(super) fn templated(path: &str) -> String {
    let segments = path.split('/').map(|segment| {
        let variable = segment
            .strip_prefix(':')
            .or_else(|| segment.strip_prefix('<')?.strip_suffix('>'));
        variable.map_or(segment.to_owned(), |name| format!("{{{name}}}"))
    });
    segments.collect::<Vec<_>>().join("/")
}
