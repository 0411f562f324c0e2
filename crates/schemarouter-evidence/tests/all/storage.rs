use std::fs;

use schemarouter_core::{ErrorCode, Json};
use schemarouter_evidence::{
    Kind, Limits, Placement, Preset, Segment, Selection, Slice, Source, Span, Workspace,
};

use crate::Desk;

const FIRST_WORD: Selection = Selection::TextSpan(Span { start: 0, end: 3 });

fn citing(id: &str) -> Vec<Segment> {
    vec![
        Segment::Text("see ".to_owned()),
        Segment::Reference(id.to_owned()),
    ]
}

#[test]
fn replacing_makes_references_stale_and_keeps_their_evidence() {
    let mut desk = Desk::new("old text", Kind::Text);
    desk.reference(FIRST_WORD).unwrap();
    let placement = Placement::Replacing {
        resource: desk.descriptor.id.clone(),
        expected: desk.descriptor.revision,
    };
    let mut replace = || {
        desk.workspace.capture(
            Source::synthetic("sample", "new text"),
            Kind::Text,
            placement.clone(),
        )
    };
    let replaced = replace().unwrap();
    assert_eq!(replace().unwrap_err().code, ErrorCode::StaleRevision);
    assert_eq!(
        desk.reference(FIRST_WORD).unwrap_err().code,
        ErrorCode::StaleRevision
    );
    let citation = desk.workspace.citation("refA").unwrap();
    assert!(citation.stale && citation.evidence == "old".into());
    assert_eq!(
        desk.workspace
            .save_context(citing("refA"))
            .unwrap_err()
            .code,
        ErrorCode::StaleRevision
    );
    desk.descriptor = replaced;
    desk.reference(FIRST_WORD).unwrap();
    assert_eq!(
        desk.workspace.save_context(citing("refB")).unwrap().id,
        "context1"
    );
}

#[test]
fn a_page_checks_its_own_chunks_and_verifying_checks_all() {
    let mut desk = Desk::new("word ".repeat(40_000), Kind::Text);
    desk.reference(FIRST_WORD).unwrap();
    let blob = desk.folder.path().join(format!(
        "authoring/blobs/{}",
        desk.descriptor.provenance.digest
    ));
    fs::write(blob, "word ".repeat(39_999) + "ward ").unwrap();
    assert!(desk.snapshot().text(Slice::at(0)).is_ok());
    let refusals = [
        desk.snapshot().text(Slice::at(199_000)).unwrap_err(),
        desk.workspace.verify(Some("refA")).unwrap_err(),
        desk.workspace.save_context(citing("refA")).unwrap_err(),
    ];
    assert_eq!(
        refusals.map(|error| error.code),
        [ErrorCode::DigestMismatch; 3]
    );
}

#[test]
fn only_what_nothing_cites_is_deleted_and_no_id_comes_back() {
    let mut desk = Desk::new("some text", Kind::Text);
    let ids: Vec<String> = (0..27)
        .map(|_| desk.reference(FIRST_WORD).unwrap().id)
        .collect();
    assert_eq!(ids[25..], ["refZ", "refAA"]);
    let Desk {
        mut workspace,
        descriptor,
        folder,
    } = desk;
    let twin = workspace
        .capture(
            Source::synthetic("twin", "some text"),
            Kind::Text,
            Placement::New,
        )
        .unwrap();
    workspace.save_context(citing("refAA")).unwrap();
    assert_eq!(
        workspace.delete_reference("refAA").unwrap_err().code,
        ErrorCode::StillCited
    );
    assert_eq!(
        workspace.delete_snapshot(&descriptor.id).unwrap_err().code,
        ErrorCode::StillCited
    );
    workspace.delete_context("context1").unwrap();
    ids.iter()
        .for_each(|id| workspace.delete_reference(id).unwrap());
    workspace.delete_snapshot(&descriptor.id).unwrap();
    drop(workspace);
    let mut workspace = Workspace::open(folder.path(), Limits::default()).unwrap();
    assert_eq!(
        workspace
            .reference(&twin.id, twin.revision, FIRST_WORD)
            .unwrap()
            .id,
        "refAB"
    );
    workspace.delete_reference("refAB").unwrap();
    workspace.delete_snapshot(&twin.id).unwrap();
    assert_eq!(
        fs::read_dir(folder.path().join("authoring/blobs"))
            .unwrap()
            .count(),
        0
    );
}

#[test]
fn history_and_presentation_survive_and_leave_each_other_alone() {
    let Desk {
        mut workspace,
        descriptor,
        folder,
    } = Desk::new("text", Kind::Text);
    workspace
        .edit_source(0, r#"{"n": 1.10}"#.to_owned())
        .unwrap();
    let edited = workspace
        .set_property(1, "query", Json::from("words"))
        .unwrap();
    assert_eq!(
        edited.source,
        "{\n  \"n\": 1.10,\n  \"query\": \"words\"\n}"
    );
    assert_eq!(
        workspace.undo(1).unwrap_err().code,
        ErrorCode::StaleRevision
    );
    let undone = workspace.undo(2).unwrap();
    let chosen = workspace
        .present(Some(Preset::GeometryStudy), Some(descriptor.id))
        .unwrap();
    assert_eq!(
        Workspace::open(folder.path(), Limits::default())
            .unwrap_err()
            .code,
        ErrorCode::WorkspaceBusy
    );
    drop(workspace);
    let mut workspace = Workspace::open(folder.path(), Limits::default()).unwrap();
    assert_eq!(
        (workspace.document(), workspace.presentation()),
        (undone, chosen)
    );
    assert_eq!(workspace.redo(3).unwrap().source, edited.source);
}

#[test]
fn a_damaged_or_newer_record_is_refused_untouched() {
    let mut desk = Desk::new("some text", Kind::Text);
    desk.reference(FIRST_WORD).unwrap();
    desk.reference(FIRST_WORD).unwrap();
    let Desk {
        workspace, folder, ..
    } = desk;
    drop(workspace);
    let path = folder.path().join("authoring/references/refA.json");
    let sound = fs::read_to_string(&path).unwrap();
    let changes = [
        (sound.replace(r#""end":3"#, r#""end":4"#), "digest"),
        (sound.replace(r#""format":1"#, r#""format":2"#), "format 2"),
        (sound.split_at(100).0.to_owned(), "damaged"),
    ];
    for (changed, cause) in changes {
        fs::write(&path, &changed).unwrap();
        let error = Workspace::open(folder.path(), Limits::default()).unwrap_err();
        assert!(
            error.message.contains(cause) && error.message.contains("refA.json"),
            "{error}"
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), changed);
    }
    fs::remove_file(path).unwrap();
    let error = Workspace::open(folder.path(), Limits::default()).unwrap_err();
    assert!(error.message.contains("missing"), "{error}");
}

#[test]
fn a_source_past_a_limit_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits {
        max_bytes: 20,
        max_columns: 2,
        max_rows: 2,
    };
    let mut workspace = Workspace::open(folder.path(), limits).unwrap();
    for (text, limit) in [
        ("a\n1\n2\n3\n", "2 rows"),
        ("a,b,c\n", "2 columns"),
        (&"a".repeat(21), "20 bytes"),
    ] {
        let error = workspace
            .capture(Source::synthetic("t", text), Kind::Table, Placement::New)
            .unwrap_err();
        assert!(error.message.ends_with(limit), "{error}");
    }
    assert!(!folder.path().join("authoring/blobs").exists());
}
