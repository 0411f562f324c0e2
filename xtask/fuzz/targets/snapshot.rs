//! A file as a table, text, JSON or geometry. Two bytes say how to read it, and whatever is accepted
//! must be readable to its end.
#![no_main]

use libfuzzer_sys::fuzz_target;
use schemarouter::evidence::{
    Axes, Cells, DecimalMark, Draft, Interval, Kind, Limits, Reading, Selection, Slice, Snapshot,
    Source, Span, Subelement,
};

fuzz_target!(|data: &[u8]| {
    let [form, options, bytes @ ..] = data else {
        return;
    };
    let (kind, name) = match form % 10 {
        0..5 => (Kind::Table, "a.csv"),
        5 => (Kind::Table, "a.json"),
        6 => (Kind::Text, "a.txt"),
        7 => (Kind::Json, "a.json"),
        8 => (Kind::Mesh, "a"),
        _ => (Kind::Structure, "a.json"),
    };
    let has = |bit: u8| options >> bit & 1 == 1;
    let reading = Reading {
        encoding: has(0).then(|| "windows-1252".to_owned()),
        delimiter: has(1).then_some(';'),
        header_row: has(2).then_some(usize::from(form / 64)),
        units_row: has(3),
        unnamed_columns: has(4),
        literal_quotes: has(5),
        decimal: has(6).then_some(DecimalMark::Comma),
        pointer: None,
    };
    let source = Source::synthetic(name, bytes).read_as(reading);
    if let Ok(draft) = Draft::read(source, kind, &Limits::default()) {
        look(&draft.snapshot().unwrap(), kind);
    }
});

fn look(snapshot: &Snapshot<'_>, kind: Kind) {
    let mut next = Some(0);
    while let Some(offset) = next {
        let slice = Slice {
            limit: Some(if offset < 4 { 2 } else { 100 }),
            ..Slice::at(offset)
        };
        next = match kind {
            Kind::Table => snapshot.table(slice, None).unwrap().next_offset,
            Kind::Text => snapshot.text(slice).unwrap().next_offset,
            Kind::Json => snapshot.json(slice, "").map(|_| None).unwrap(),
            _ => snapshot.geometry(slice).unwrap().next_offset,
        };
        assert!(next.is_none_or(|next| next > offset));
    }
    snapshot.find("a", false, Slice::at(0)).ok();
    let axes = Axes {
        x_column: 0,
        y_column: 1,
        decimal: None,
    };
    if let Ok(series) = snapshot.series(Slice::at(0), axes) {
        serde_json::to_string(&series).unwrap();
    }
    snapshot.outline(axes, None).ok();
    snapshot.summaries(Slice::at(0), None).ok();
    for selection in [
        Selection::TextSpan(Span { start: 1, end: 3 }),
        Selection::TableRange(Cells {
            row_start: 0,
            row_end: 2,
            column_start: 0,
            column_end: 1,
        }),
        Selection::SeriesInterval(Interval {
            row_start: 0,
            row_end: 2,
            x_column: 0,
            y_column: 1,
            decimal: None,
        }),
        Selection::NativeSubelement(Subelement {
            object: 0,
            face: Some(0),
            site: None,
            point: [0.0; 3],
        }),
    ] {
        snapshot.check(&selection).ok();
    }
}
