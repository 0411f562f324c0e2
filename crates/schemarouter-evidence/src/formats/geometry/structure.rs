//! OPTIMADE structures: one entry or a list, flat as the router gives them or as a server does.

use schemarouter_core::{Json, Result};

use super::{Element, Elements, Position};
use crate::formats::{Prepared, invalid};

pub(crate) fn of_structures<'a>(value: &Json) -> Result<Prepared<'a>> {
    let data = value.get("data").unwrap_or_else(|| value.clone());
    let mut elements = Elements::default();
    for (place, entry) in data
        .items()
        .unwrap_or_else(|| vec![data])
        .iter()
        .enumerate()
    {
        add(entry, &mut elements).map_err(|error| error.about(format!("structure {place}")))?;
    }
    elements.finish("sites")
}

fn add(entry: &Json, elements: &mut Elements) -> Result<()> {
    let attributes = entry.get("attributes").unwrap_or_else(|| entry.clone());
    let list = |name: &str| {
        attributes
            .get(name)
            .and_then(|list| list.items())
            .ok_or_else(|| {
                invalid(format!("it has no `{name}`")).with_hint(
                    "ask for the fields `cartesian_site_positions`, `species_at_sites` and \
                     `lattice_vectors`",
                )
            })
    };
    let (positions, species) = (list("cartesian_site_positions")?, list("species_at_sites")?);
    if positions.len() != species.len() {
        let (positions, species) = (positions.len(), species.len());
        return Err(invalid(format!(
            "it has {positions} positions and {species} species"
        )));
    }
    let names = [entry.get("id"), attributes.get("chemical_formula_reduced")];
    let names: Vec<String> = names
        .iter()
        .flatten()
        .filter_map(|name| Some(name.as_str()?.into_owned()))
        .collect();
    // A direction that is not periodic may have a vector of nulls; such a structure has no cell.
    let lattice = attributes
        .get("lattice_vectors")
        .filter(|vectors| vectors.read::<[Position; 3]>().is_ok());
    if attributes
        .get("lattice_vectors")
        .unwrap_or_default()
        .read::<Option<Vec<[Option<f64>; 3]>>>()
        .is_err()
    {
        return Err(invalid("`lattice_vectors` is not a list of vectors"));
    }
    let object = elements.begin(&names.join(" "), lattice)?;
    for (site, (position, species)) in positions.iter().zip(&species).enumerate() {
        if position.read::<Position>().is_err() {
            return Err(invalid(format!(
                "the position of site {site} is not three numbers"
            )));
        }
        let species = &*species.plain();
        elements.push::<f64>(&Element::Site {
            object,
            site,
            species,
            position,
        })?;
    }
    Ok(())
}
