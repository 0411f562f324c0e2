use schemarouter_core::{
    ErrorCode, EvidenceRequirements, FieldSpec, PlanRequest, PlanStatus, RouteRule,
};
use serde_json::json;

use crate::desk::{Desk, TRACKER, tool, tracker};

fn fields(desk: &Desk, request: impl Into<PlanRequest>) -> Vec<String> {
    desk.plan(request).calls[0]
        .fields
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn named_fields_come_with_identifiers_and_little_else() {
    let cases: [(&str, &[&str]); 3] = [
        (
            "titles and authors of open issues in acme/app",
            &["id", "number", "title", "user.login"],
        ),
        (
            "company of the user of issue 3 in acme/app",
            &["id", "user.company"],
        ),
        (
            "when was issue 3 in acme/app created?",
            &["id", "created_at"],
        ),
    ];
    for (query, needed) in cases {
        let chosen = fields(&TRACKER, query);
        assert!(
            needed
                .iter()
                .all(|path| chosen.iter().any(|own| own == path)),
            "{query}: {chosen:?}"
        );
        assert!(
            ["user", "parent", "user.avatar_url", "locked"]
                .iter()
                .all(|path| !chosen.iter().any(|own| own == path)),
            "{query}: {chosen:?}"
        );
    }
    assert!(fields(&TRACKER, "open issues in acme/app").is_empty());
}

#[test]
fn the_callers_fields_win_and_are_checked() {
    let asking = |path: &str| PlanRequest {
        fields: vec![path.parse().unwrap()],
        ..PlanRequest::new("titles of issues in acme/app")
    };
    assert_eq!(
        fields(&TRACKER, asking("parent.parent.body")),
        ["parent.parent.body"]
    );
    assert_eq!(
        TRACKER.try_plan(&asking("titel")).unwrap_err().code,
        ErrorCode::UnknownField
    );
}

#[test]
fn local_rules_add_aliases_and_hide_fields() {
    let alias = FieldSpec {
        path: "estimate".parse().unwrap(),
        aliases: vec!["banana".into()],
        ..FieldSpec::default()
    };
    let desk = Desk::new(
        vec![tracker()],
        vec![RouteRule {
            fields: vec![alias],
            withhold: vec!["tax_id".parse().unwrap()],
            ..RouteRule::new("tracker.*")
        }],
    );
    assert!(fields(&desk, "banana of issue 3 in acme/app").contains(&"estimate".to_owned()));
    assert!(!fields(&desk, "tax id and company of user @ada").contains(&"tax_id".to_owned()));
}

#[test]
fn a_route_without_the_required_evidence_is_passed_over() {
    let source = |name: &str, provenance, gap| {
        tool(
            json!({"name": name, "provenance": provenance, "endpoints": [{"name": "get_band_gap", "effect": "read_only", "output": {"properties": {"band_gap": gap}}}]}),
        )
    };
    let (bare, declared) = (
        json!({"type": "number"}),
        json!({"type": "number", "x-unit": "eV"}),
    );
    let desk = Desk::new(
        vec![
            source("a", json!({}), bare),
            source(
                "b",
                json!({"provider": "B", "license": "CC0-1.0", "source_type": "measured"}),
                declared,
            ),
        ],
        Vec::new(),
    );
    let plan = |evidence| {
        desk.plan(PlanRequest {
            evidence,
            ..PlanRequest::new("get the band gap")
        })
    };
    let none = EvidenceRequirements::default;
    assert_eq!(plan(none()).status, PlanStatus::Ambiguous);
    for evidence in [
        EvidenceRequirements {
            provenance: true,
            ..none()
        },
        EvidenceRequirements {
            license: true,
            ..none()
        },
        EvidenceRequirements {
            units: true,
            ..none()
        },
        EvidenceRequirements {
            source_type: Some("measured".into()),
            ..none()
        },
    ] {
        let plan = plan(evidence);
        assert_eq!(
            (plan.status, plan.calls[0].tool.as_str()),
            (PlanStatus::Ready, "b"),
            "{plan:?}"
        );
    }
    assert_eq!(
        plan(EvidenceRequirements {
            source_type: Some("calculated".into()),
            ..none()
        })
        .status,
        PlanStatus::NoRoute
    );
}
