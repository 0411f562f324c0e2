//! Chemical elements and formulas in a request.

const ELEMENTS: &str = include_str!("../../data/elements.txt");

/// The symbol of the element that `text` is the symbol or the name of.
pub(super) fn element(text: &str) -> Option<&'static str> {
    let mut rows = ELEMENTS.lines().map(|row| row.split(' '));
    rows.find_map(|mut row| {
        row.next()
            .filter(|symbol| *symbol == text || row.any(|name| name.eq_ignore_ascii_case(text)))
    })
}

/// A formula such as `SiO2` in OPTIMADE's reduced form: alphabetical, with the smallest whole numbers.
pub(super) fn reduced_formula(text: &str) -> Option<String> {
    let starts: Vec<usize> = text
        .match_indices(|letter: char| letter.is_ascii_uppercase())
        .map(|(at, _)| at)
        .chain([text.len()])
        .collect();
    let mut counts = std::collections::BTreeMap::new();
    for edges in starts.windows(2) {
        let part = text.get(edges[0]..edges[1])?;
        let (symbol, digits) = part.split_at(
            part.find(|digit: char| digit.is_ascii_digit())
                .unwrap_or(part.len()),
        );
        let count = if digits.is_empty() {
            1
        } else {
            digits.parse::<u16>().ok().filter(|&count| count > 0)?
        };
        *counts
            .entry(element(symbol).filter(|known| *known == symbol)?)
            .or_insert(0) += u32::from(count);
    }
    let divisor = counts
        .values()
        .copied()
        .reduce(greatest_common_divisor)
        .filter(|_| starts[0] == 0 && counts.len() > 1)?;
    let part = |(symbol, count): (&str, u32)| {
        if count == divisor {
            symbol.to_owned()
        } else {
            format!("{symbol}{}", count / divisor)
        }
    };
    Some(counts.into_iter().map(part).collect())
}

fn greatest_common_divisor(left: u32, right: u32) -> u32 {
    if right == 0 {
        left
    } else {
        greatest_common_divisor(right, left % right)
    }
}
