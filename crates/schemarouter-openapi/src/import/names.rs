//! One name an operation. None depends on the order of the description.

use std::collections::{HashMap, HashSet};

use crate::model::{Flaw, Operation};

pub(super) fn assign(operations: &mut [Operation<'_>]) -> Vec<String> {
    let ids: Vec<&str> = operations
        .iter()
        .map(|operation| operation.place.node.at("operationId").text())
        .collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    ids.iter().for_each(|id| *uses.entry(id).or_default() += 1);
    let is_usable = |id: &str| !id.trim().is_empty() && !id.contains(char::is_control);
    let mut taken: HashSet<String> = ids
        .iter()
        .filter(|id| uses[**id] == 1)
        .map(|id| (*id).to_owned())
        .collect();
    let mut numbers: HashMap<String, usize> = HashMap::new();
    let name = |(operation, id): (&mut Operation<'_>, &str)| {
        if is_usable(id) && uses[id] == 1 {
            return id.to_owned();
        }
        // No sharer keeps the id: a rule that allows it must not pass to another operation.
        let stem = if is_usable(id) {
            format!("{id}_{}", from_route(operation))
        } else {
            from_route(operation)
        };
        let (mut name, number) = (stem.clone(), numbers.entry(stem.clone()).or_insert(1));
        while !taken.insert(name.clone()) {
            *number += 1;
            name = format!("{stem}_{number}");
        }
        if is_usable(id) {
            let message = format!(
                "{} operations have the id `{id}`, so this one is named `{name}`",
                uses[id]
            );
            operation.flaws.push(Flaw::at(&operation.place, message));
        }
        name
    };
    operations
        .iter_mut()
        .zip(ids.iter().copied())
        .map(name)
        .collect()
}

/// `GET /pets/{id}` gives `get_pets_id`.
fn from_route(operation: &Operation<'_>) -> String {
    let route = format!("{} {}", operation.method.to_lowercase(), operation.path);
    route
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_")
}
