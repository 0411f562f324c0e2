//! The values of an ask against the arguments that an endpoint requires. Their count and kind is
//! evidence for the route; which value goes where is settled later, with the schemas at hand.

use super::{Ask, RankSignals, affinity::Affinity, ask::Value};
use crate::{
    expectation::{Expects, abbreviates},
    index::{Entry, Need, Part},
    model::flag,
    request::Form,
};

#[derive(Clone, Copy, Default)]
struct Fit {
    /// How well the value's form suits the need.
    suits: f32,
    named: f32,
    prefix: f32,
}

/// Measures, and gives how surely each need is filled.
pub(super) fn compare(
    ask: &Ask<'_>,
    affinity: &Affinity,
    part: &Part,
    entry: &Entry,
    signals: &mut RankSignals,
) -> [f32; 16] {
    let mentioned = |need: &Need, stems: u64| {
        let readings = need
            .implies
            .iter()
            .flat_map(|&term| affinity.stems_of(part.terms[term as usize]));
        readings
            .filter(|(stem, _)| stems >> stem & 1 == 1)
            .map(|(_, likeness)| likeness)
            .fold(0.0, f32::max)
    };
    let mut fits: Vec<(Fit, usize, usize)> = Vec::new();
    for (place, need) in entry.needs.iter().enumerate() {
        let is_pair_start = entry
            .needs
            .get(place + 1)
            .is_some_and(|next| next.is_second_of_pair);
        for (number, value) in ask.values.iter().enumerate() {
            let suits = if value.form == Form::Pair && is_pair_start {
                1.0
            } else {
                suits(value.form, need)
                    * if value.is_amount && need.is_in_path {
                        0.0
                    } else {
                        1.0
                    }
            };
            let prefix = prefix_fit(value, need);
            if suits > 0.0 && prefix >= 0.0 {
                fits.push((
                    Fit {
                        suits,
                        named: mentioned(need, value.neighbours),
                        prefix,
                    },
                    place,
                    number,
                ));
            }
        }
    }
    fits.sort_by(|(left, ..), (right, ..)| {
        (right.suits + right.named + right.prefix)
            .total_cmp(&(left.suits + left.named + left.prefix))
    });
    let (mut filled, mut placed) = ([0.0_f32; 16], 0_u32);
    for (fit, place, number) in fits {
        if filled[place] > 0.0 || placed >> number & 1 == 1 {
            continue;
        }
        placed |= 1 << number;
        filled[place] = fit.suits.max(fit.named);
        if ask.values[number].form == Form::Pair
            && entry
                .needs
                .get(place + 1)
                .is_some_and(|next| next.is_second_of_pair)
        {
            filled[place + 1] = 1.0;
        } else if ask.values[number].form == Form::Pair
            && entry.is_resource
            && entry.needs[place].expects != Expects::File
            && fit.named < 0.5
        {
            signals.pair_without_a_place = 0.7;
        }
        signals.value_named_like_need += fit.named;
        signals.identifier_prefix_fits += fit.prefix;
    }
    for (need, filled) in entry.needs.iter().zip(filled) {
        // `the billing service` may give a name in a plain word.
        let filled = filled.max(0.3 * mentioned(need, ask.core & !ask.plurals));
        if need.is_in_path {
            signals.path_values_given += filled;
            // What nearly every endpoint needs, such as an account, tells none from another.
            let missing = (1.0 - filled) * (1.0 - need.ubiquity * need.ubiquity);
            signals.path_values_missing += missing;
            signals.path_values_unobtainable += missing * flag(!ask.has_name());
            signals.path_values_left_out +=
                missing * flag(ask.values.iter().any(Value::is_identifier));
            signals.last_path_value_missing = missing * flag(entry.ends_in_value);
        } else if need.expects != Expects::Choice && need.expects != Expects::Flag {
            signals.other_values_missing += (1.0 - filled) / (entry.needs.len() as f32).sqrt();
        }
    }
    for value in ask
        .values
        .iter()
        .enumerate()
        .filter(|(number, _)| placed >> number & 1 == 0)
        .map(|(_, value)| value)
    {
        let has_option = entry.accepts & options_for(value) != 0;
        let is_accepted = entry
            .accepted_prefixes
            .iter()
            .any(|prefix| prefix == value.prefix);
        let weight = if value.form.is_certain() { 1.0 } else { 0.3 };
        signals.identifier_prefix_fits += 0.5 * flag(is_accepted);
        signals.identifier_prefix_clashes +=
            flag(!is_accepted && entry.needs.iter().any(|need| prefix_fit(value, need) < 0.0));
        signals.identifiers_without_a_place +=
            flag(value.is_identifier() && !is_accepted && entry.path.is_some())
                * if has_option { 0.5 } else { 1.0 };
        signals.pair_without_a_place = signals.pair_without_a_place.max(flag(
            value.form == Form::Pair && entry.is_resource && !has_option,
        ));
        signals.values_without_a_place += weight * flag(!has_option);
        signals.values_taken_by_options += weight
            * flag(has_option && Expects::plainly(value.form).is_some_and(Expects::is_strict));
    }
    // Each further value says less.
    signals.values_without_a_place = signals.values_without_a_place.ln_1p();
    signals.identifiers_without_a_place = signals.identifiers_without_a_place.ln_1p();
    filled
}

fn suits(form: Form, need: &Need) -> f32 {
    match (form, need.expects) {
        (_, Expects::Choice | Expects::Flag) => 0.0,
        (Form::Integer, _) if need.is_numeric => 1.0,
        (Form::Decimal, Expects::Number) => 1.0,
        _ if need.is_numeric => 0.0,
        (_, expects) if Expects::plainly(form) == Some(expects) => 1.0,
        (_, expects) if expects.is_strict() => 0.0,
        (Form::Quoted | Form::Name, Expects::Query | Expects::Name | Expects::Prose) => 1.0,
        (Form::Date | Form::Time | Form::Url | Form::Phone | Form::Decimal, _)
            if need.is_in_path =>
        {
            0.0
        }
        (Form::Code | Form::Uuid | Form::Integer | Form::Slug, _)
            if need.is_in_path || need.expects == Expects::Identifier =>
        {
            0.9
        }
        (Form::Name, Expects::Identifier) => 0.2,
        (Form::Pair, _) if need.is_second_of_pair => 0.0,
        (Form::Pair, _) => 0.3,
        _ => 0.6,
    }
}

/// 1 where the identifier's prefix is the declared one, less where it only abbreviates the need's name,
/// and -1 where another is declared.
fn prefix_fit(value: &Value<'_>, need: &Need) -> f32 {
    match value.prefix {
        "" => 0.0,
        prefix if need.prefixes.iter().any(|declared| declared == prefix) => 1.0,
        prefix if abbreviates(prefix, &need.label) => 0.7,
        _ if need.prefixes.is_empty() => 0.0,
        _ => -1.0,
    }
}

/// The bits of the optional parameters that could take a value of this form.
fn options_for(value: &Value<'_>) -> u16 {
    let kinds: &[Expects] = match value.form {
        Form::Integer if value.is_identifier() => &[Expects::Identifier],
        Form::Integer => &[Expects::Number, Expects::Limit, Expects::Identifier],
        Form::Decimal => &[Expects::Number],
        Form::Date | Form::Time => &[Expects::Date],
        Form::Url => &[Expects::Url],
        Form::Phone => &[Expects::Phone],
        Form::Uuid => &[Expects::Identifier],
        Form::Code => &[Expects::Identifier, Expects::Text],
        Form::Email => &[Expects::Email, Expects::Query],
        Form::Address | Form::File => &[
            Expects::Address,
            Expects::File,
            Expects::Text,
            Expects::Name,
        ],
        Form::Pair => &[Expects::File],
        Form::Quoted | Form::Slug | Form::Name | Form::Unknown => {
            &[Expects::Query, Expects::Name, Expects::Prose, Expects::Text]
        }
    };
    kinds.iter().fold(0, |bits, kind| bits | kind.bit())
}
