//! Small catalogs cut from large ones. Most users start with a handful of endpoints and no labelled set
//! has so few, so certainty would otherwise never see that case.

use anyhow::Result;
use schemarouter_core::{Definitions, Tool, ToolSpec};

use crate::sets::{Labelled, Set};

const CASES_A_SET: usize = 36;
const SIZES: [usize; 4] = [1, 3, 8, 20];
/// One catalog in this many lacks its request's endpoints.
const WITHHELD_ONE_IN: usize = 5;

/// Sets of one case each.
pub(super) fn cut(set: &Set) -> Result<Vec<Set>> {
    let endpoints: Vec<_> = set.tools.iter().flat_map(Tool::endpoints).collect();
    let cases = set
        .cases
        .iter()
        .step_by(set.cases.len().div_ceil(CASES_A_SET).max(1))
        .enumerate();
    let cut_one = |(number, labelled): (usize, &Labelled)| {
        let is_withheld = number % WITHHELD_ONE_IN == 0;
        let is_wanted = |place: &usize| labelled.routes.contains(endpoints[*place].route());
        let others = (1..)
            .map(|step| (number * 7919 + step * 104_729) % endpoints.len())
            .take(64)
            .filter(|place| !is_wanted(place));
        let wanted = (0..endpoints.len()).filter(|place| is_wanted(place) && !is_withheld);
        let mut places: Vec<usize> = wanted
            .chain(others)
            .take(SIZES[number % SIZES.len()].max(labelled.routes.len()))
            .collect();
        places.sort_unstable();
        places.dedup();
        let mut tools = Vec::new();
        for group in places
            .chunk_by(|&left, &right| endpoints[left].route().tool == endpoints[right].route().tool)
        {
            let (first, specs) = (
                endpoints[group[0]],
                group.iter().map(|&place| endpoints[place].spec()),
            );
            let find = |name: &str| anyhow::Ok(first.definitions().get(name).cloned());
            let definitions =
                Definitions::reachable(specs.clone().flat_map(|spec| spec.schemas()), find)?;
            tools.push(Tool::new(ToolSpec {
                endpoints: specs.cloned().collect(),
                definitions,
                ..ToolSpec::new(first.route().tool.clone())
            })?);
        }
        let routes = if is_withheld {
            Vec::new()
        } else {
            labelled.routes.clone()
        };
        Ok(Set::new(
            set.name.clone(),
            set.group.clone(),
            tools,
            vec![Labelled {
                routes,
                ..labelled.clone()
            }],
        ))
    };
    cases.map(cut_one).collect()
}
