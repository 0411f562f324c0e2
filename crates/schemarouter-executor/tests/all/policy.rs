//! Every combination of settings, through the gate, against the rules as the manual states them.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use schemarouter_core::{
    Call, Effect, ErrorCode, Json, Outcome, Result, Route, RouteRule, Tool, Trust,
};
use schemarouter_executor::{
    ApprovalMode, Executor, Limits, Policy, Resolver, RunOptions, SingleTool, Target,
};
use serde_json::json;

use crate::bench::{Script, reply};

const EFFECTS: [Effect; 4] = [
    Effect::ReadOnly,
    Effect::Mutating,
    Effect::Destructive,
    Effect::Unclassified,
];
const MODES: [ApprovalMode; 3] = [
    ApprovalMode::Never,
    ApprovalMode::NonReadOnly,
    ApprovalMode::All,
];

/// What `config.toml` and the flags say about one route.
#[derive(Debug, Clone, Copy)]
struct Settings {
    allowed_effects: [bool; 3],
    is_allowed: bool,
    is_denied: bool,
    stated: Option<Effect>,
    approval: ApprovalMode,
}

/// What the source, the run and the user say.
#[derive(Debug, Clone, Copy)]
struct Situation {
    claimed: Effect,
    trust: Trust,
    only_reads: bool,
    approval: ApprovalMode,
    /// None where there is nobody to ask.
    answer: Option<bool>,
}

#[derive(Debug, PartialEq)]
struct Verdict {
    offered_as: Option<Effect>,
    questions: usize,
    sent: usize,
    error: Option<ErrorCode>,
}

fn model(settings: Settings, situation: Situation) -> Verdict {
    let effect = match (settings.stated, situation.trust) {
        (Some(stated), _) => stated,
        (None, Trust::Trusted) => situation.claimed,
        (None, Trust::Untrusted) => Effect::Unclassified,
    };
    let reads = effect == Effect::ReadOnly;
    let mut flags = EFFECTS[1..].iter().zip(settings.allowed_effects);
    let is_granted = settings.is_allowed || flags.any(|(own, is_set)| is_set && *own == effect);
    let may_run = !settings.is_denied && (reads || (is_granted && !situation.only_reads));
    let modes = [settings.approval, situation.approval];
    let waits = modes.contains(&ApprovalMode::All)
        || (modes.contains(&ApprovalMode::NonReadOnly) && !reads);
    let error = match () {
        () if !may_run => Some(ErrorCode::PolicyDenied),
        () if waits && situation.answer != Some(true) => Some(ErrorCode::NotApproved),
        () => None,
    };
    Verdict {
        offered_as: (!settings.is_denied).then_some(effect),
        questions: usize::from(may_run && waits && situation.answer.is_some()),
        sent: usize::from(error.is_none()),
        error,
    }
}

#[tokio::test]
async fn the_gate_agrees_with_its_model() {
    let endpoints = EFFECTS.map(|effect| json!({"name": effect.to_string(), "effect": effect}));
    let spec = Json::from(json!({"name": "crm", "endpoints": endpoints}));
    let tool = Tool::new(spec.read().unwrap()).unwrap();
    for settings in every_setting() {
        let executor = Executor::new(policy(settings), Limits::default());
        for situation in every_situation() {
            assert_eq!(
                observed(&executor, &tool, situation).await,
                model(settings, situation),
                "{settings:?} {situation:?}"
            );
        }
    }
}

/// The next digit of `number`, whose base is the count of `choices`.
fn pick<T: Copy>(number: &mut usize, choices: &[T]) -> T {
    let choice = choices[*number % choices.len()];
    *number /= choices.len();
    choice
}

fn every_setting() -> impl Iterator<Item = Settings> {
    (0..).map_while(|mut number| {
        let [first, second, third, is_allowed, is_denied, is_stated] =
            [(); 6].map(|()| pick(&mut number, &[false, true]));
        let effect = pick(&mut number, &EFFECTS);
        let settings = Settings {
            allowed_effects: [first, second, third],
            is_allowed,
            is_denied,
            stated: is_stated.then_some(effect),
            approval: pick(&mut number, &MODES),
        };
        (number == 0).then_some(settings)
    })
}

fn every_situation() -> impl Iterator<Item = Situation> {
    (0..).map_while(|mut number| {
        let situation = Situation {
            claimed: pick(&mut number, &EFFECTS),
            trust: pick(&mut number, &[Trust::Trusted, Trust::Untrusted]),
            only_reads: pick(&mut number, &[false, true]),
            approval: pick(&mut number, &MODES),
            answer: pick(&mut number, &[None, Some(false), Some(true)]),
        };
        (number == 0).then_some(situation)
    })
}

/// Each list also has entries that must change nothing.
fn policy(settings: Settings) -> Policy {
    let patterns = |fits: bool| ["crm", if fits { "*m.*" } else { "CRM.*" }].map(From::from);
    let rule = |pattern: &str, effect| RouteRule {
        effect,
        ..RouteRule::new(pattern)
    };
    let overruled = settings.stated.map(|stated| match stated {
        Effect::ReadOnly => Effect::Destructive,
        _ => Effect::ReadOnly,
    });
    let [allow_mutations, allow_destructive, allow_unclassified] = settings.allowed_effects;
    Policy {
        allow_mutations,
        allow_destructive,
        allow_unclassified,
        allow: patterns(settings.is_allowed).into(),
        deny: patterns(settings.is_denied).into(),
        approval: settings.approval,
        routes: vec![
            rule("*", overruled),
            rule("crm.*", settings.stated),
            rule("crm.*", None),
            rule("other.*", Some(Effect::ReadOnly)),
        ],
    }
}

struct Registered(SingleTool, Trust);

impl Resolver for Registered {
    fn resolve(&self, route: &Route) -> Result<Target> {
        let trust = self.1;
        (self.0.resolve(route)).map(|target| Target { trust, ..target })
    }
}

async fn observed(executor: &Executor, tool: &Tool, situation: Situation) -> Verdict {
    let (script, questions) = (Arc::new(Script::default()), Arc::new(AtomicUsize::new(0)));
    script.replies.lock().push_back(reply("1"));
    let mut options = RunOptions {
        approval: situation.approval,
        read_only: situation.only_reads,
        ..RunOptions::default()
    };
    if let Some(answer) = situation.answer {
        let questions = questions.clone();
        options = options.approving(move |_| {
            questions.fetch_add(1, Ordering::Relaxed);
            answer
        });
    }
    let route = Route::new(tool.key(), situation.claimed.to_string());
    let offered_as = (executor.policy()).standing(&route, situation.claimed, situation.trust);
    let (tool, invoker) = (tool.clone(), script.clone());
    let registered = Registered(SingleTool { tool, invoker }, situation.trust);
    let calls = [Call::new(route)];
    let run = executor.run(&registered, &calls, &options).await;
    let sent = script.sent.lock().len();
    assert_eq!(run.results[0].outcome == Outcome::NotSent, sent == 0);
    Verdict {
        offered_as,
        questions: questions.load(Ordering::Relaxed),
        sent,
        error: run.error.map(|error| error.code),
    }
}
