use jiff::Timestamp;
use schemarouter_core::{
    CallRecord, ErrorCode, Event, MemoryTraces, RunEvent, RunFilter, RunId, RunSummary, RunTotals,
    TraceStore,
};
use schemarouter_store::SqliteTraces;

fn time(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

/// Run `n` starts at second `n`. Every second one ends, and every fourth fails.
fn events(number: i64) -> Vec<RunEvent> {
    let started = Event::RunStarted {
        routes: vec![format!("t.e{}", number % 3).parse().unwrap()],
        query: None,
        labels: Default::default(),
    };
    let finished = (number % 2 == 0).then_some(Event::RunFinished {
        error: (number % 4 == 0).then_some(ErrorCode::Timeout),
        message: None,
    });
    let event = |(event, sequence)| RunEvent {
        run_id: RunId(number.to_string().into()),
        sequence,
        at: time(number),
        event,
    };
    [started]
        .into_iter()
        .chain(finished)
        .zip(0..)
        .map(event)
        .collect()
}

#[tokio::test]
async fn both_stores_filter_page_and_prune_alike() {
    let folder = tempfile::tempdir().unwrap();
    let stores: [&dyn TraceStore; 2] = [
        &MemoryTraces::default(),
        &SqliteTraces::open(folder.path().join("t")).unwrap(),
    ];
    for store in stores {
        (1..=8)
            .flat_map(events)
            .for_each(|event| store.append(event));
        store.flush().await.unwrap();
        let ids = |filter| {
            store
                .runs(&filter)
                .unwrap()
                .iter()
                .map(|run| run.run_id.to_string())
                .collect::<String>()
        };
        let all = RunFilter::default;
        assert_eq!(ids(all()), "87654321");
        assert_eq!(
            ids(RunFilter {
                complete: Some(false),
                ..all()
            }),
            "7531"
        );
        assert_eq!(
            ids(RunFilter {
                failed: Some(true),
                ..all()
            }),
            "84"
        );
        assert_eq!(
            ids(RunFilter {
                route: Some("*.e0".into()),
                ..all()
            }),
            "63"
        );
        assert_eq!(
            ids(RunFilter {
                since: Some(time(3)),
                until: Some(time(5)),
                ..all()
            }),
            "43"
        );
        assert_eq!(
            ids(RunFilter {
                after: Some(RunId("6".into())),
                limit: Some(2),
                ..all()
            }),
            "54"
        );
        assert_eq!(store.events(&RunId("4".into())).unwrap(), events(4));
        assert_eq!(
            store.totals().unwrap(),
            RunTotals {
                runs: 8,
                failed: 2,
                incomplete: 4
            }
        );
        assert_eq!(
            (store.prune(time(7)).unwrap(), ids(all())),
            (6, "87".to_owned())
        );
        assert_eq!(store.events(&RunId("4".into())).unwrap(), []);
    }
}

#[test]
fn events_are_on_disk_after_a_drop() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t");
    SqliteTraces::open(&path)
        .unwrap()
        .append(events(1).remove(0));
    assert_eq!(
        SqliteTraces::open_read_only(&path)
            .unwrap()
            .events(&RunId("1".into()))
            .unwrap(),
        events(1)
    );
}

#[tokio::test]
async fn no_flush_succeeds_until_a_failed_group_is_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t");
    let (store, run) = (SqliteTraces::open(&path).unwrap(), RunId("1".into()));
    let other = rusqlite::Connection::open(&path).unwrap();
    other
        .execute_batch(
            "CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no room'); \
             END",
        )
        .unwrap();
    store.append(events(1).remove(0));
    assert_eq!(store.events(&run).unwrap(), []);
    assert!(store.flush().await.is_err());
    assert!(store.flush().await.is_err());
    other.execute_batch("DROP TRIGGER refuse").unwrap();
    store.flush().await.unwrap();
    assert_eq!(store.events(&run).unwrap(), events(1));
}

#[tokio::test]
async fn a_backlog_that_cannot_be_written_is_given_up_and_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t");
    let store = SqliteTraces::open(&path).unwrap();
    let other = rusqlite::Connection::open(&path).unwrap();
    other
        .execute_batch(
            "CREATE TRIGGER refuse BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no room'); \
             END",
        )
        .unwrap();
    (0..=65_536).for_each(|_| store.append(events(1).remove(0)));
    assert_eq!(store.totals().unwrap().runs, 0);
    other.execute_batch("DROP TRIGGER refuse").unwrap();
    assert!(store.flush().await.unwrap_err().message.contains("no room"));
    store.flush().await.unwrap();
}

#[test]
fn a_store_of_the_first_format_opens_whole_and_is_upgraded_only_by_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t");
    let first = rusqlite::Connection::open(&path).unwrap();
    first
        .execute_batch(include_str!("../../src/traces/traces_1.sql"))
        .unwrap();
    first.execute_batch(r#"
            PRAGMA application_id = 0x53527472; PRAGMA user_version = 1;
            INSERT INTO runs VALUES ('r', 1, 9, '["t.e"]', 3, '"timeout"');
            INSERT INTO events VALUES
                ('r', 0, 1, '{"run_started":{"routes":["t.e"]}}'),
                ('r', 1, 8, '{"call_finished":{"route":"t.e","outcome":"unknown","microseconds":7,"response_bytes":5,"result_bytes":4,"warnings":0,"error":"timeout"}}'),
                ('r', 2, 9, '{"run_finished":{"error":"timeout"}}');"#).unwrap();
    drop(first);
    let before = std::fs::read(&path).unwrap();
    let check = |store: SqliteTraces| {
        let events = store.events(&RunId("r".into())).unwrap();
        assert_eq!(
            store.runs(&RunFilter::default()).unwrap(),
            [RunSummary::of(&events).unwrap()]
        );
        assert_eq!(
            store.calls(9).unwrap(),
            [CallRecord::of(&events[1]).unwrap()]
        );
    };
    check(SqliteTraces::open_read_only(&path).unwrap());
    assert_eq!(std::fs::read(&path).unwrap(), before);
    check(SqliteTraces::open(&path).unwrap());
}
