use std::sync::LazyLock;

use schemarouter_core::PlanStatus;
use serde_json::json;

use crate::desk::{Desk, tool};

pub(crate) static STRUCTURES: LazyLock<Desk> = LazyLock::new(structures);

fn structures() -> Desk {
    let properties = json!({
        "id": {"type": "string"}, "elements": {"type": "array"}, "nelements": {"type": "integer"}, "chemical_formula_reduced": {"type": "string"},
        "last_modified": {"type": "string", "format": "date-time"}, "_lab_band_gap": {"type": "number", "x-unit": "eV"}, "_lab_note": {"type": "string"},
    });
    let alias = |path: &str, alias: &str| json!({"path": path, "aliases": [alias]});
    let endpoint = json!({
        "name": "search_structures", "effect": "read_only", "aliases": ["structures containing elements"],
        "parameters": [{"name": "filter", "language": "optimade"}, {"name": "sort"}],
        "output": {"type": "array", "items": {"properties": properties}},
        "fields": [alias("nelements", "number of elements"), alias("_lab_band_gap", "band gap"), alias("_lab_note", "note")],
    });
    Desk::new(
        vec![tool(json!({"name": "lab", "endpoints": [endpoint]}))],
        Vec::new(),
    )
}

#[test]
fn conditions_become_a_filter() {
    let cases = [
        (
            "structures containing Si and O with at most 3 elements, give the formula",
            r#"elements HAS ALL "Si","O" AND nelements<=3"#,
        ),
        (
            "structures with iron or cobalt but without Pb",
            r#"elements HAS ANY "Fe","Co" AND NOT elements HAS "Pb""#,
        ),
        (
            "structures containing only Li, Fe and O",
            r#"elements HAS ALL "Li","Fe","O" AND nelements=3"#,
        ),
        (
            "binary structures with a band gap between 1 and 2.50 eV",
            "nelements=2 AND _lab_band_gap>=1 AND _lab_band_gap<=2.50",
        ),
        (
            "structures with band gap >= 1.5 and 3 or fewer elements",
            "_lab_band_gap>=1.5 AND nelements<=3",
        ),
        (
            "structures of Si2O4 modified after 2026-01-31",
            r#"chemical_formula_reduced="O2Si" AND last_modified>"2026-01-31T00:00:00Z""#,
        ),
        (
            r#"structures whose note is 'a" OR id!="\'"#,
            r#"_lab_note="a\" OR id!=\"\\""#,
        ),
    ];
    let desk = &*STRUCTURES;
    for (query, filter) in cases {
        let plan = desk.plan(query);
        assert_eq!(
            (plan.status, &*plan.calls[0].arguments["filter"].plain()),
            (PlanStatus::Ready, filter),
            "{query}: {plan:?}"
        );
    }
    assert_eq!(
        desk.plan("structures containing Si sorted by band gap, descending")
            .calls[0]
            .arguments["sort"]
            .plain(),
        "-_lab_band_gap"
    );
}

#[test]
fn a_condition_that_cannot_be_written_is_not_dropped() {
    let desk = &*STRUCTURES;
    for query in [
        "structures containing Si with density above 3",
        "structures with band gap above 500 meV",
        "structures containing Si or with band gap above 2",
        "structures containing Xx",
    ] {
        assert_ne!(desk.plan(query).status, PlanStatus::Ready, "{query}");
    }
}
