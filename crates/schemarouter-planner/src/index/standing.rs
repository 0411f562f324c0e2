//! What an endpoint is among the others of its tool.

use rustc_hash::FxHashMap;

use super::{Entry, Need, Segment, build::Output};

/// Notes how many endpoints share each one's resource, and how many hold its record.
pub(super) fn weigh_resources(segment: &mut Segment, outputs: &[Output]) {
    let mut holders: FxHashMap<&str, usize> = FxHashMap::default();
    outputs
        .iter()
        .flat_map(|output| output.holds.iter())
        .for_each(|name| *holders.entry(name).or_default() += 1);
    let resource = |entry: &Entry| {
        let path = entry.path.clone().unwrap_or_default();
        let segments: Vec<_> = path
            .split('/')
            .map(|segment| segment.split('.').next().unwrap_or_default())
            .collect();
        let literal = segments
            .iter()
            .rposition(|segment| !segment.contains('{'))
            .unwrap_or(0);
        segments[..=literal]
            .iter()
            .map(|segment| {
                if segment.contains('{') {
                    "{}/".to_owned()
                } else {
                    format!("{segment}/")
                }
            })
            .collect::<String>()
    };
    let resources: Vec<String> = segment.entries.iter().map(resource).collect();
    let mut sorted: Vec<&str> = resources.iter().map(String::as_str).collect();
    sorted.sort_unstable();
    for ((entry, own), output) in segment.entries.iter_mut().zip(&resources).zip(outputs) {
        let rest = &sorted[sorted.partition_point(|other| *other < own.as_str())..];
        let siblings = if entry.path.is_some() {
            rest.partition_point(|other| other.starts_with(own.as_str()))
        } else {
            1
        };
        entry.siblings = u16::try_from(siblings).unwrap_or(u16::MAX);
        let held = output
            .record
            .as_deref()
            .and_then(|record| holders.get(record));
        entry.centrality = held.map_or(0.0, |&held| held as f32 / outputs.len() as f32);
    }
}

/// Notes how common each required argument is, and whether the tool is made of REST resources.
pub(super) fn weigh_needs(segment: &mut Segment) {
    /// In a tool with few endpoints, a shared need is chance.
    const IMAGINED_ENDPOINTS: usize = 5;
    let entries = &mut segment.entries;
    let is_rest = entries
        .iter()
        .filter(|entry| entry.needs.iter().any(|need| need.is_in_path))
        .count()
        * 4
        > entries.len();
    entries
        .iter_mut()
        .for_each(|entry| entry.is_resource = is_rest);
    let total = (segment.entries.len() + IMAGINED_ENDPOINTS) as f32;
    let mut counts: FxHashMap<_, f32> = FxHashMap::default();
    let key = |need: &Need| (need.name.clone(), need.label.clone());
    segment
        .entries
        .iter()
        .flat_map(|entry| &entry.needs)
        .for_each(|need| *counts.entry(key(need)).or_default() += 1.0);
    segment
        .entries
        .iter_mut()
        .flat_map(|entry| &mut entry.needs)
        .for_each(|need| need.ubiquity = counts[&key(need)] / total);
}
