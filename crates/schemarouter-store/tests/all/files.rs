use std::{fs, path::Path};

use schemarouter_core::{ErrorCode, Expected, Registration, Registry};
use schemarouter_store::{SqliteRegistry, SqliteTraces};

use crate::registry::{index, tool};

fn execute(path: &Path, sql: &str) {
    rusqlite::Connection::open(path)
        .unwrap()
        .execute_batch(sql)
        .unwrap();
}

fn filled(path: &Path) {
    SqliteRegistry::open(path)
        .unwrap()
        .put(
            &tool("t", ""),
            Registration::default(),
            &index(),
            Expected::Any,
        )
        .unwrap();
}

#[test]
fn a_foreign_damaged_or_newer_file_is_refused_and_left_alone() {
    type Case<'a> = (fn(&Path), &'a str);
    let cases: [Case<'_>; 5] = [
        (
            |path| fs::write(path, "plain text, and long enough to be taken for a header").unwrap(),
            "is not an SQLite database",
        ),
        (
            |path| execute(path, "CREATE TABLE theirs (x)"),
            "is not a SchemaRouter registry",
        ),
        (
            |path| drop(SqliteTraces::open(path)),
            "is not a SchemaRouter registry",
        ),
        (
            |path| (filled(path), execute(path, "PRAGMA user_version = 99")).1,
            "newer SchemaRouter",
        ),
        (
            |path| {
                (
                    filled(path),
                    fs::write(path, &fs::read(path).unwrap()[..5000]).unwrap(),
                )
                    .1
            },
            "is damaged",
        ),
    ];
    for (make, expected) in cases {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        make(&path);
        let before = fs::read(&path).unwrap();
        let error = SqliteRegistry::open(&path)
            .and_then(|registry| registry.records())
            .unwrap_err();
        assert!(
            error.code == ErrorCode::Store && error.message.contains(expected),
            "{error}"
        );
        assert_eq!(fs::read(&path).unwrap(), before);
    }
}

#[test]
fn reading_creates_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    assert_eq!(
        SqliteRegistry::open_read_only(&path).unwrap_err().code,
        ErrorCode::MissingFile
    );
    assert!(!path.exists());
    filled(&path);
    assert!(
        SqliteRegistry::open_read_only(&path)
            .unwrap()
            .remove(tool("t", "").key())
            .is_err()
    );
}

#[test]
fn a_file_whose_creator_was_killed_reads_as_empty() {
    let folder = tempfile::tempdir().unwrap();
    let [path, journal] = ["file", "file-journal"].map(|name| folder.path().join(name));
    let creator = rusqlite::Connection::open(&path).unwrap();
    let begin = "PRAGMA synchronous = off; BEGIN; PRAGMA user_version = 0";
    creator.execute_batch(begin).unwrap();
    let unfinished = fs::read(&journal).unwrap();
    creator.execute_batch("COMMIT").unwrap();
    drop(creator);
    fs::write(&journal, unfinished).unwrap();
    assert!(!fs::read(&path).unwrap().is_empty());

    let read = SqliteRegistry::open_read_only(&path).unwrap().records();
    assert!(read.unwrap().1.is_empty() && journal.exists());
    filled(&path);
    let read = SqliteRegistry::open_read_only(&path).unwrap().records();
    assert_eq!(read.unwrap().1.len(), 1);
}

#[cfg(unix)]
#[test]
fn files_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let _open = SqliteRegistry::open(folder.path().join("home/registry")).unwrap();
    let home = folder.path().join("home");
    for path in fs::read_dir(&home)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([home])
    {
        assert_eq!(
            fs::metadata(&path).unwrap().permissions().mode() & 0o077,
            0,
            "{path:?}"
        );
    }
}
