use schemarouter_core::{Effect, RouteRule, Trust};
use schemarouter_executor::Policy;

const EFFECTS: [Effect; 4] = [
    Effect::ReadOnly,
    Effect::Mutating,
    Effect::Destructive,
    Effect::Unclassified,
];

/// Every combination of settings, against the rules as the manual states them.
#[test]
fn policy_agrees_with_its_model() {
    let route = "crm.contacts/delete".parse().unwrap();
    for bits in 0..64_u8 {
        let [
            mutations,
            destructive,
            unclassified,
            allowed,
            denied,
            trusted,
        ] = std::array::from_fn(|place| bits >> place & 1 == 1);
        for (claimed, stated) in EFFECTS.into_iter().flat_map(|claimed| {
            EFFECTS
                .map(Some)
                .into_iter()
                .chain([None])
                .map(move |stated| (claimed, stated))
        }) {
            let policy = Policy {
                allow_mutations: mutations,
                allow_destructive: destructive,
                allow_unclassified: unclassified,
                allow: vec![if allowed { "crm.*" } else { "other.*" }.into()],
                deny: vec![if denied { "*.*delete*" } else { "*.*erase*" }.into()],
                routes: vec![RouteRule {
                    effect: stated,
                    ..RouteRule::new("crm.contacts/*")
                }],
                ..Policy::default()
            };
            let effect = stated.unwrap_or(if trusted {
                claimed
            } else {
                Effect::Unclassified
            });
            let by_flag = [true, mutations, destructive, unclassified]
                [EFFECTS.iter().position(|one| *one == effect).unwrap()];
            let trust = if trusted {
                Trust::Trusted
            } else {
                Trust::Untrusted
            };
            assert_eq!(
                policy.standing(&route, claimed, trust),
                (!denied).then_some(effect)
            );
            assert_eq!(
                policy.check(&route, effect).is_ok(),
                !denied && (by_flag || allowed),
                "{policy:?} {effect}"
            );
        }
    }
}
