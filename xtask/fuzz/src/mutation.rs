//! Changing bytes mostly breaks JSON's syntax, and then nothing behind the parser runs. This changes
//! the tree.

use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

static WORDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("words.txt").split_whitespace().collect());

const SCALARS: &str = r#"[null, true, false, 0, 1, 2, -1, 0.5, 1e400, 1e-400, 256, 4294967296,
    9223372036854775807, 18446744073709551615, 123456789012345678901234567890, "", "é🌊", "\u0000", [], {}]"#;

/// For `fuzz_mutator!`. Now and then it starts again from `example`, so a corpus may start empty.
pub fn mutate_json(data: &mut [u8], size: usize, most: usize, seed: u32, example: &str) -> usize {
    let mut chance = Rng::with_seed(seed.into());
    let start = match chance.u8(..) {
        0..4 => example.as_bytes(),
        4..48 => return fuzzer_mutate(data, size, most),
        _ => &data[..size],
    };
    let Ok(mut root) = serde_json::from_slice::<Value>(start) else {
        return fuzzer_mutate(data, size, most);
    };
    for _ in 0..chance.usize(1..4) {
        change(&mut root, &mut chance);
    }
    let text = root.to_string();
    if text.len() > most {
        return fuzzer_mutate(data, size, most);
    }
    data[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn change(root: &mut Value, chance: &mut Rng) {
    let mut places = Vec::new();
    gather(root, String::new(), &mut places);
    let [place, other] = [(); 2].map(|()| &places[chance.usize(..places.len())]);
    let word = |chance: &mut Rng| match chance.u8(..4) {
        0 => other.rsplit('/').next().unwrap_or_default().to_owned(),
        _ => WORDS[chance.usize(..WORDS.len())].to_owned(),
    };
    let reference = json!({"$ref": format!("#{}", other.strip_prefix("/schema").unwrap_or(other))});
    let new = match chance.u8(..8) {
        0 | 1 => root.pointer(other).cloned().unwrap_or_default(),
        2 => reference,
        3 => json!([reference, reference]),
        4 => word(chance).into(),
        5 => other.as_str().into(),
        _ => {
            let mut scalars: Vec<Value> = serde_json::from_str(SCALARS).unwrap();
            scalars.swap_remove(chance.usize(..scalars.len()))
        }
    };
    match (root.pointer_mut(place).unwrap(), chance.u8(..10)) {
        (Value::Object(members), 0..5) => drop(members.insert(word(chance), new)),
        (Value::Object(members), 5) => members.retain(|_, _| chance.u8(..4) > 0),
        (Value::Array(items), 0..5) => items.push(new),
        (Value::Array(items), 5) => items.retain(|_| chance.bool()),
        (Value::String(text), 0..6) => {
            let (mut bytes, size) = (text.clone().into_bytes(), text.len());
            bytes.resize(size + 16, b' ');
            let size = fuzzer_mutate(&mut bytes, size, size + 16);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        (value, 6) => *value = json!({word(chance): value.take()}),
        (value, 7) => *value = json!({word(chance): [value.take(), new]}),
        (value, _) => *value = new,
    }
}

fn gather(value: &Value, pointer: String, places: &mut Vec<String>) {
    for (key, member) in value.as_object().into_iter().flatten() {
        gather(
            member,
            schemarouter::core::json::below(&pointer, key),
            places,
        );
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        gather(item, format!("{pointer}/{index}"), places);
    }
    places.push(pointer);
}
