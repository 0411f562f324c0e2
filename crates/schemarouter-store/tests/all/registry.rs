use schemarouter_core::{
    ErrorCode, Expected, Fingerprint, Index, Json, MemoryRegistry, Registration, Registry, Tool,
};
use schemarouter_store::SqliteRegistry;
use serde_json::{Value, json};

pub(crate) fn tool(name: &str, title: &str) -> Tool {
    let spec = format!(
        r##"{{"name": "{name}", "metadata": {{"id": 123456789012345678901234567890}},
            "endpoints": [{{"name": "a", "output": {{"$ref": "#/$defs/A"}}}}, {{"name": "b"}}],
            "definitions": {{"A": {{"title": "{title}", "items": {{"$ref": "#/$defs/A"}}}}, "Unused": {{}}}}}}"##
    );
    Tool::new(Json::parse(&spec).unwrap().read().unwrap()).unwrap()
}

pub(crate) fn index() -> Index {
    Index {
        stamp: Fingerprint([1; 32]),
        bytes: [1, 2].into(),
    }
}

#[test]
fn both_registries_keep_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    let registries: [&dyn Registry; 2] = [
        &MemoryRegistry::default(),
        &SqliteRegistry::open(folder.path().join("r")).unwrap(),
    ];
    for registry in registries {
        let put =
            |tool: &Tool, expected| registry.put(tool, Registration::default(), &index(), expected);
        let (old, new) = (tool("t", "old"), tool("t", "new"));
        let first = put(&old, Expected::Absent).unwrap();
        assert_eq!(
            put(&new, Expected::Absent).unwrap_err().code,
            ErrorCode::ToolExists
        );
        assert_eq!(registry.records().unwrap(), (1, vec![first.clone()]));
        let read = registry.tool(&first).unwrap().unwrap();
        assert_eq!(
            (read.to_spec(), read.fingerprint()),
            (old.to_spec(), old.fingerprint())
        );
        let endpoint = registry.endpoint(&first, "a").unwrap().unwrap();
        assert_eq!(
            (
                endpoint.fingerprint(),
                endpoint.output().unwrap().description()
            ),
            (old.endpoints()[0].fingerprint(), "old")
        );
        assert_eq!(
            registry.index(old.key(), index().stamp).unwrap(),
            Some(index().bytes)
        );
        assert_eq!(
            registry.index(old.key(), Fingerprint([2; 32])).unwrap(),
            None
        );

        put(&new, Expected::Revision(first.revision)).unwrap();
        assert!(
            registry.tool(&first).unwrap().is_none()
                && registry.endpoint(&first, "a").unwrap().is_none()
        );
        assert!(put(&old, Expected::Revision(first.revision)).is_err());
        assert_eq!(
            [
                registry.remove(old.key()).unwrap(),
                registry.remove(old.key()).unwrap()
            ],
            [true, false]
        );
        assert_eq!(registry.records().unwrap(), (3, Vec::new()));
    }
}

#[test]
fn writers_that_start_together_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/registry");
    let add = |number| {
        SqliteRegistry::open(&path)
            .unwrap()
            .put(
                &tool(&format!("t{number}"), ""),
                Registration::default(),
                &index(),
                Expected::Absent,
            )
            .unwrap()
    };
    std::thread::scope(|scope| (0..8).for_each(|number| drop(scope.spawn(move || add(number)))));
    let (version, records) = SqliteRegistry::open(&path).unwrap().records().unwrap();
    assert_eq!((version, records.len()), (8, 8));
}

#[test]
fn endpoints_that_reach_many_definitions_share_those_of_their_own_revision() {
    let folder = tempfile::tempdir().unwrap();
    let registry = SqliteRegistry::open(folder.path().join("r")).unwrap();
    let link = |to: usize| json!({"$ref": format!("#/$defs/D{to}")});
    let mut held = Vec::new();
    for title in ["old", "new"] {
        let chain = (0..500).map(|at| {
            (
                format!("D{at}"),
                json!({"title": title, "items": link((at + 1) % 500)}),
            )
        });
        let endpoints =
            json!([{"name": "a", "output": link(0)}, {"name": "b", "output": link(250)}]);
        let spec =
            json!({"name": "t", "endpoints": endpoints, "definitions": Value::from_iter(chain)});
        let tool = Tool::new(Json::from(spec).read().unwrap()).unwrap();
        let record = registry
            .put(&tool, Registration::default(), &index(), Expected::Any)
            .unwrap();
        let [a, b] = ["a", "b"].map(|name| registry.endpoint(&record, name).unwrap().unwrap());
        assert_eq!(a.definitions(), tool.definitions());
        assert!(std::ptr::eq(a.definitions(), b.definitions()));
        held.push(a);
    }
}
