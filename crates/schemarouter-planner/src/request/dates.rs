//! Dates in words. The planner has no clock, so a date without its year stays as it was written.

use super::{Form, Gap, Token};

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Makes one token of `March 14th, 2026`, `14 March 2026` or `2026-03-14 09:30`.
pub(super) fn join<'q>(query: &'q str, tokens: Vec<Token<'q>>) -> Vec<Token<'q>> {
    let mut joined = Vec::with_capacity(tokens.len());
    let mut rest = tokens.into_iter();
    loop {
        let found = date_at(rest.as_slice());
        let Some(mut token) = rest.next() else {
            return joined;
        };
        if let Some((length, standard)) = found {
            token.span.end = rest
                .nth(length - 2)
                .map_or(token.span.end, |last| last.span.end);
            token.text = query.get(token.span.clone()).unwrap_or(token.text);
            (token.form, token.standard, token.word) = (Some(Form::Date), standard, String::new());
        }
        joined.push(token);
    }
}

/// The number of tokens, at least two, and the ISO spelling.
fn date_at(tokens: &[Token<'_>]) -> Option<(usize, Option<String>)> {
    let at = |place: usize| {
        tokens
            .get(place)
            .filter(|token| place == 0 || token.gap != Gap::Sentence)
    };
    let (first, second) = (at(0)?, at(1)?);
    if first.form == Some(Form::Date) && second.form == Some(Form::Time) && second.gap == Gap::Space
    {
        return Some((2, None));
    }
    let (length, month, day) = match (month(first), day(first)) {
        (Some(month), _) if year(second).is_some() => {
            return Some((2, year(second).map(|year| format!("{year}-{month:02}"))));
        }
        (Some(month), _) => (2, month, day(second)?),
        (_, Some(day)) if second.word == "of" => (3, month(at(2)?)?, day),
        (_, Some(day)) => (2, month(second)?, day),
        _ => return None,
    };
    Some(match at(length).and_then(year) {
        Some(year) => (
            length + 1,
            jiff::civil::Date::new(year, month, day)
                .ok()
                .map(|date| date.to_string()),
        ),
        None => (length, None),
    })
}

/// `2026/3/14` in ISO form. With the year last, the order of day and month is anyone's guess.
pub(super) fn year_first(text: &str) -> Option<String> {
    let [year, month, day] = text.split(['-', '/', '.']).collect::<Vec<_>>()[..] else {
        return None;
    };
    let date = jiff::civil::Date::new(
        year.parse().ok().filter(|_| year.len() == 4)?,
        month.parse().ok()?,
        day.parse().ok()?,
    );
    date.ok().map(|date| date.to_string())
}

fn month(token: &Token<'_>) -> Option<i8> {
    let word = token.word.as_str();
    let is_verb = word == "may" && token.text == word;
    let place = MONTHS.iter().position(|month| {
        *month == word || (matches!(word.len(), 3 | 4) && month.starts_with(word))
    })?;
    (!is_verb).then_some(place as i8 + 1)
}

fn day(token: &Token<'_>) -> Option<i8> {
    let digits = ["st", "nd", "rd", "th"]
        .iter()
        .find_map(|ending| token.text.strip_suffix(ending))
        .unwrap_or(token.text);
    digits.parse().ok().filter(|day| (1..=31).contains(day))
}

fn year(token: &Token<'_>) -> Option<i16> {
    token
        .text
        .parse()
        .ok()
        .filter(|year| (1000..=2999).contains(year))
}

/// How many tokens name a time relative to now, such as `yesterday` or `last week`.
pub(crate) fn relative_time(tokens: &[Token<'_>]) -> usize {
    let is_period = |word: &str| {
        let units = [
            "hour", "day", "week", "weekend", "month", "quarter", "year", "night", "morning",
            "evening",
        ];
        units.contains(&word.trim_end_matches('s')) || is_weekday(word) || MONTHS.contains(&word)
    };
    match tokens {
        [first, second, ..]
            if matches!(&*first.word, "last" | "next" | "past" | "this")
                && is_period(&second.word) =>
        {
            2
        }
        [first, second, ..]
            if matches!(&*first.word, "in" | "since" | "until" | "before" | "after")
                && MONTHS.contains(&&*second.word) =>
        {
            2
        }
        [first, ..]
            if matches!(&*first.word, "today" | "tomorrow" | "tonight" | "yesterday")
                || is_weekday(&first.word) =>
        {
            1
        }
        _ => 0,
    }
}

fn is_weekday(word: &str) -> bool {
    word.strip_suffix("day").is_some_and(|start| {
        ["mon", "tues", "wednes", "thurs", "fri", "satur", "sun"].contains(&start)
    })
}
