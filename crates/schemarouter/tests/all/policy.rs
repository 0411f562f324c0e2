//! Each way into the router, against a model of what it adds to the executor's gate.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use schemarouter::{
    Call, Config, FieldPath, Json, Plan, Router, RunOptions, ToolFile,
    agent::{Budget, Toolbox},
    core::{BoxFuture, Failure, Invocation, Invoker, Payload, Reply},
};
use serde_json::json;

#[derive(Default)]
struct Counter(AtomicUsize);

impl Invoker for Counter {
    fn invoke<'a>(&'a self, _: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Box::pin(async { Ok(Payload::Empty.into()) })
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    Call,
    ReviewedPlan,
    UnreviewedPlan,
    Words,
    AgentReading,
    AgentWriting,
    AgentAsking,
}

const WAYS: [Way; 7] = [
    Way::Call,
    Way::ReviewedPlan,
    Way::UnreviewedPlan,
    Way::Words,
    Way::AgentReading,
    Way::AgentWriting,
    Way::AgentAsking,
];
const ROUTE: &str = "bell.ring";

fn is_sent(way: Way, reads: bool, listed_under: &str, agrees: bool) -> bool {
    let may_write = match way {
        Way::Call | Way::ReviewedPlan | Way::AgentWriting => true,
        Way::UnreviewedPlan | Way::Words => agrees,
        Way::AgentReading | Way::AgentAsking => false,
    };
    !listed_under.contains("deny") && (reads || (listed_under == "allow" && may_write))
}

#[tokio::test]
async fn every_way_in_agrees_with_the_model() {
    for claimed in ["read_only", "mutating", "destructive", "unclassified"] {
        let file = tempfile::NamedTempFile::new().unwrap();
        let spec = json!({"name": "bell", "endpoints": [{"name": "ring", "effect": claimed}]});
        std::fs::write(&file, spec.to_string()).unwrap();
        let source = ToolFile {
            path: file.path().into(),
            name: None,
        };
        // A plan from elsewhere, which claims to read.
        let (lenient, _) = router(&source, "allow", true).await;
        let mut plan = lenient.plan(&ROUTE.into()).await.unwrap();
        plan.calls[0].effect = schemarouter::Effect::ReadOnly;
        for listed_under in ["", "allow", "deny", "allow deny"] {
            for (is_trusted, agrees) in [(false, false), (false, true), (true, false), (true, true)]
            {
                let (router, counter) = router(&source, listed_under, is_trusted).await;
                let case = format!("{claimed}, [{listed_under}], {is_trusted}, {agrees}");
                let found = router.search(&"ring the bell".into(), 1).await.unwrap();
                let described = router.describe(&ROUTE.parse().unwrap(), &FieldPath::default());
                assert_eq!(
                    [found.candidates.is_empty(), described.is_err()],
                    [listed_under.contains("deny"); 2],
                    "{case}"
                );
                let reads = is_trusted && claimed == "read_only";
                for way in WAYS {
                    enter(&router, way, &plan, agrees).await;
                    assert_eq!(
                        counter.0.swap(0, Ordering::Relaxed),
                        usize::from(is_sent(way, reads, listed_under, agrees)),
                        "{way:?}: {case}"
                    );
                }
            }
        }
    }
}

async fn router(source: &ToolFile, listed_under: &str, is_trusted: bool) -> (Router, Arc<Counter>) {
    let lists = listed_under.split_whitespace();
    let lines: String = lists.map(|key| format!("{key} = ['{ROUTE}']\n")).collect();
    let config = Config::parse(&format!("[policy]\n{lines}")).unwrap();
    let (router, counter) = (Router::builder().config(config).build(), Arc::default());
    let key = router.add(source).await.unwrap().tool;
    if is_trusted {
        router.trust(&key).unwrap();
    }
    router.bind(&key, Arc::<Counter>::clone(&counter)).unwrap();
    (router, counter)
}

async fn enter(router: &Router, way: Way, plan: &Plan, agrees: bool) {
    let options = RunOptions::default().approving(move |_| agrees);
    let agent = async |tool, key: &str| {
        let (toolbox, input) = (
            Toolbox::new(router.clone(), Budget::default()),
            Json::object([(key, ROUTE.into())]),
        );
        toolbox.call(tool, &input, options.clone()).await;
    };
    let call = Call::new(ROUTE.parse().unwrap());
    match way {
        Way::Call => drop(router.call(call, &options).await),
        Way::ReviewedPlan => drop(router.execute(plan, &options).await),
        Way::UnreviewedPlan => drop(router.run(plan, &options).await),
        Way::Words => drop(router.answer(&ROUTE.into(), &options).await),
        Way::AgentReading => agent("call_tool", "route").await,
        Way::AgentWriting => agent("call_write_tool", "route").await,
        Way::AgentAsking => agent("ask", "query").await,
    }
}
