use schemarouter_core::{ErrorCode, Json, Result};
use schemarouter_evidence::{Axes, Kind, Reading, Selection, Slice, Span};

use crate::Desk;

const AXES: Axes = Axes {
    x_column: 0,
    y_column: 1,
    decimal: None,
};

fn table(bytes: &[u8], reading: &str) -> Result<Desk> {
    let reading: Reading = Json::parse(reading)?.read()?;
    Desk::reading(bytes, Kind::Table, reading)
}

fn series(bytes: &[u8], reading: &str) -> Result<String> {
    let points = table(bytes, reading)?
        .snapshot()
        .series(Slice::at(0), AXES)?
        .body
        .points;
    Ok(points
        .iter()
        .map(|point| format!("({} {})", point.x, point.y))
        .collect())
}

#[test]
fn saved_forms_read_like_the_clean_file() {
    let utf16 = "\u{feff}t\tv é\r\n1\t2.50\r\n2\t3\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    let forms: [(&[u8], &str); 13] = [
        ("t, v é\n1, 2.50\n2, 3\n".as_bytes(), "{}"),
        ("\u{feff}t,v é\r\n1,2.50\r\n\r\n2,3".as_bytes(), "{}"),
        ("t;v é\r1;2.50\r  \r2;3\r;\r".as_bytes(), "{}"),
        ("\"t\"\t\"v é \"\n\"1\"\t2.50\n2\t3\n".as_bytes(), "{}"),
        ("sep=;\r\nt;v é\r\n1;2.50\r\n2;3\r\n".as_bytes(), "{}"),
        ("sep=;\rt;v é\r1;2.50\r2;3\r".as_bytes(), "{}"),
        ("t,v é,\n1,2.50,\n2,3,\n".as_bytes(), "{}"),
        ("t,v é\n1,2.50,\n2,3,\n".as_bytes(), "{}"),
        (
            "Run 7,\n,\nt,v é\n1,2.50\n2,3\n".as_bytes(),
            r#"{"header_row":3}"#,
        ),
        (
            "t,v é\ns,V\n1,2.50\n2,3\n".as_bytes(),
            r#"{"units_row":true}"#,
        ),
        (b"t,v \xe9\n1,2.50\n2,3\n", r#"{"encoding":"latin1"}"#),
        (&utf16.collect::<Vec<u8>>(), "{}"),
        (
            r#"{"rows":[{"t":1,"v é":2.50},{"v é":3,"t":2}]}"#.as_bytes(),
            r#"{"pointer":""}"#,
        ),
    ];
    for (bytes, reading) in forms {
        let (desk, form) = (table(bytes, reading).unwrap(), bytes.escape_ascii());
        let page = desk.snapshot().table(Slice::at(0), None).unwrap().body;
        let rows: Vec<_> = page.rows.into_iter().map(|row| row.values).collect();
        assert_eq!(page.columns, ["t", "v é"], "{form}");
        assert_eq!(rows, [["1", "2.50"], ["2", "3"]], "{form}");
        let blob = format!("authoring/blobs/{}", desk.descriptor.provenance.digest);
        assert_eq!(std::fs::read(desk.folder.path().join(blob)).unwrap(), bytes);
    }
}

#[test]
fn a_doubtful_file_is_refused_with_its_line_and_the_way_out() {
    let cases: [(&[u8], &str, &str); 22] = [
        (b"t\0,\0v\0\n\0", "line 1", "`encoding`"),
        (b"t;v\n1;900\n2;1.250\n", "line 3", "thousands"),
        (b"t, v\n1, \"2\"\n", "line 2", "space"),
        (b"Run 7\n\nt,v\n1,2\n", "line 3", "`header_row` 3"),
        (b"Run 7\nt;v\n1;2\n", "line 2", "`header_row` 2"),
        (b"Run 7,,\n,,\nt,v,w\n1,2,3\n", "line 3", "`header_row` 3"),
        (
            b"Run 7, May\r\nt;v;w\r\n1;2;3\r\n",
            "line 2",
            "`header_row` 2",
        ),
        (b"t,v\n1,2\n\n2\n", "line 4", "`delimiter`"),
        (b"t,v,w\n1,a,b,\n2,c,\n", "line 2", "quoted"),
        (b"t,v\r1,\"2\r2,3\r", "line 2", "not closed"),
        (b"t,v\n1,\"a\n2,\"b\"\n", "line 2", "not closed"),
        (b"t;v, V\n1;2,5\n", "line 1", "`delimiter`"),
        (b",t,v\n0,1,2\n", "line 1", "\"pass `unnamed_columns`"),
        (
            b"2024-05-01 09:00,5\n2024-05-02 09:00,6\n",
            "line 1",
            "`header_row`",
        ),
        (b"t,t\n1,2\n", "line 1", "repeats"),
        (b"1,2\n3,4\n", "line 1", "`header_row`"),
        (b"t,v\n1,2\n2,\xe9\n", "line 3", "`encoding`"),
        (b"t;v\n1;2\n2;2,5\n", "line 3", "`decimal`"),
        (b"t;v;w\n1;1.250;0,5\n", "line 2", "thousands"),
        (b"t,v\n1,\"a\nb\"\n", "line 2", "`units_row`"),
        (b"t,v\r\n1,2\r\n\r\n1.0,3\r\n", "line 4", "rise"),
        (b"t,v\n1,2\n2,inf\n", "line 3", "finite"),
    ];
    for (bytes, line, way_out) in cases {
        let error = series(bytes, "{}").unwrap_err();
        let said = format!("{error}; {:?}", error.hint);
        assert!(
            error.message.contains(line) && said.contains(way_out),
            "{}: {said}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn cells_stay_as_written_and_what_was_assumed_is_noted() {
    let unnamed = r#"{"unnamed_columns":true}"#;
    let cases = [
        (",v\n0,7\n", unnamed, "column 0|v/0|7", ""),
        ("\"\",\"v\"\n\"1\",7\n", unnamed, "column 0|v/1|7", ""),
        ("a,b\n x, y\n", "{}", "a|b/ x| y", ""),
        ("a, b\n1, y\n2,z\n", "{}", "a|b/1| y/2|z", ""),
        ("a, b\n1,\" y\"\n", "{}", "a|b/1| y", ""),
        ("a, b\n1, y\n2,\n", "{}", "a|b/1|y/2|", "the space after"),
        (
            "v\r\n1\r\n\r\n3\r\n\r\n",
            "{}",
            "v/1/3",
            "empty cells, were passed over: 1",
        ),
        ("v\r\n1\r\n\"\"\r\n3\r\n\r\n", "{}", "v/1//3", ""),
        ("t,v\ns,V\n1,2\n", "{}", "t|v/s|V/1|2", "`units_row`"),
        (
            "Run,May\nt,v\n1,2\n",
            "{}",
            "Run|May/t|v/1|2",
            "`header_row` 2",
        ),
        ("Ann,30\nBo,25\n", "{}", "Ann|30/Bo|25", "`header_row` 0"),
        (
            "land,2020\nPeru,1\n",
            r#"{"header_row":1}"#,
            "land|2020/Peru|1",
            "",
        ),
    ];
    for (text, reading, cells, note) in cases {
        let desk = table(text.as_bytes(), reading).unwrap();
        let page = desk.snapshot().table(Slice::at(0), None).unwrap().body;
        let rows = page.rows.into_iter().map(|row| row.values);
        let lines: Vec<_> = [page.columns]
            .into_iter()
            .chain(rows)
            .map(|row| row.join("|"))
            .collect();
        let notes = desk.descriptor.notes.concat();
        assert_eq!(lines.join("/"), cells);
        assert!(
            notes.contains(note) && notes.is_empty() == note.is_empty(),
            "{text:?}: {notes}"
        );
    }
    let unmarked = Desk::new(b"h\0i\0", Kind::Text);
    assert!(unmarked.descriptor.notes.concat().contains("`encoding`"));
}

#[test]
fn sparse_records_do_not_swell_without_bound() {
    let wide: Vec<_> = (0..1000).map(|key| format!("\"{key}\":1")).collect();
    let records = format!("[{{{}}}{}]", wide.join(","), ",{}".repeat(30_000));
    let refusal = table(records.as_bytes(), r#"{"pointer":""}"#)
        .err()
        .unwrap();
    assert_eq!(refusal.code, ErrorCode::LimitExceeded);
}

#[test]
fn a_mean_of_huge_numbers_is_finite() {
    let desk = Desk::new("v\n1e308\n-1e308\n", Kind::Table);
    let all = desk.snapshot().summaries(Slice::at(0), None).unwrap().body;
    assert_eq!(all.summaries[0].mean, Some(0.0));
}

#[test]
fn a_series_keeps_every_digit() {
    let nanoseconds = b"t,v\n1700000000000000001,+.50\n1700000000000000002, -007.E3\n";
    assert_eq!(
        series(nanoseconds, "{}").unwrap(),
        "(1700000000000000001 0.50)(1700000000000000002 -7E3)"
    );
    assert_eq!(
        series(b"t;v\n0,5;1,10\n", r#"{"decimal":","}"#).unwrap(),
        "(0.5 1.10)"
    );
    assert_eq!(series(b"t;v\n0.5;1.250\n", "{}").unwrap(), "(0.5 1.250)");
    assert_eq!(
        series(b"1,2\n3,4\n", r#"{"header_row":0}"#).unwrap(),
        "(1 2)(3 4)"
    );
}

#[test]
fn a_long_series_names_its_bad_line_and_keeps_its_peak_in_outline() {
    let rows: String = (0..20_000)
        .map(|row| format!("{row},{}\r\n", u32::from(row == 12_345)))
        .collect();
    let error = series(format!("t,v\r\n{rows}20000,\r\n").as_bytes(), "{}").unwrap_err();
    assert!(
        error
            .message
            .starts_with("line 20002 (row 20000), column `v`"),
        "{error}"
    );
    let desk = Desk::new(format!("t,v\n{rows}"), Kind::Table);
    let outline = desk.snapshot().outline(AXES, None).unwrap().points;
    assert!(outline.len() < 720 && outline.contains(&(12_345, 12_345.0, 1.0)));
}

#[test]
fn a_row_over_the_budget_is_a_fault_and_its_other_columns_stay_readable() {
    let desk = Desk::new(format!("a,b\n1,2\n3,{}\n", "x".repeat(70_000)), Kind::Table);
    let page = |offset, columns| desk.snapshot().table(Slice::at(offset), columns);
    assert_eq!(page(0, None).unwrap().next_offset, Some(1));
    assert_eq!(page(1, None).unwrap_err().code, ErrorCode::LimitExceeded);
    assert_eq!(page(1, Some(vec![0])).unwrap().body.rows[0].values, ["3"]);
}

#[test]
fn summaries_give_no_figures_for_a_mixed_column() {
    let desk = Desk::new("t,v,w\n1,0.10,2\n2,,n/a\n3,0.30,2\n", Kind::Table);
    let all = desk
        .snapshot()
        .summaries(Slice::at(0), None)
        .unwrap()
        .body
        .summaries;
    assert!(all[0].rising && !all[1].rising);
    assert_eq!(
        (
            all[1].min.as_ref().unwrap().text(),
            all[1].empty,
            all[1].mean
        ),
        ("0.10", 1, Some(0.2))
    );
    assert_eq!(
        (all[2].texts, all[2].distinct, all[2].mean),
        (1, Some(2), None)
    );
}

#[test]
fn a_hit_can_be_referenced_as_it_is() {
    let sources = [
        (Kind::Text, "\u{feff}🔥 say \"Été\"", r#""\"Été\"""#),
        (
            Kind::Table,
            "a,b\n1,\"say \"\"Été\"\"\"\n",
            r#"{"columns":["b"],"rows":[["say \"Été\""]]}"#,
        ),
        (Kind::Json, r#"{"a/b": [1, "\"Été\""]}"#, r#""\"Été\"""#),
    ];
    for (kind, source, evidence) in sources {
        let mut desk = Desk::new(source, kind);
        assert!(
            desk.snapshot()
                .find("\"été\"", true, Slice::at(0))
                .unwrap()
                .body
                .hits
                .is_empty()
        );
        let hit = desk
            .snapshot()
            .find("\"été\"", false, Slice::at(0))
            .unwrap()
            .body
            .hits
            .remove(0);
        desk.reference(hit.selection).unwrap();
        assert_eq!(
            desk.workspace.citation("refA").unwrap().evidence.text(),
            evidence
        );
    }
}

#[test]
fn a_byte_order_mark_counts_as_bytes_and_not_as_a_character() {
    let mut desk = Desk::new("\u{feff}ab", Kind::Text);
    let mut span = |start, end| desk.reference(Selection::TextSpan(Span { start, end }));
    assert_eq!(span(0, 2).unwrap().payload.get("byteStart"), Some(3.into()));
    for (start, end) in [(0, 3), (1, 1), (2, 1)] {
        assert_eq!(
            span(start, end).unwrap_err().code,
            ErrorCode::InvalidSelection
        );
    }
}
