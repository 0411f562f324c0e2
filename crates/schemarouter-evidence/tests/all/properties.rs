use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use schemarouter_core::{
    Json,
    json::{Observation, Window, written_size},
};
use schemarouter_evidence::{Cells, Kind, Pointer, Selection, Slice, Span};

use crate::Desk;

/// Repeated until they fill several chunks, so that every kind of character meets a boundary.
fn texts() -> impl Strategy<Value = String> {
    (
        "a(a|é|e\u{301}|👩‍🔬|\r\n|\r|\n|\"|\\\\|\u{1}|\u{feff}|한){1,40}",
        0..3_usize,
    )
        .prop_map(|(unit, size)| unit.repeat(1 + size * 70_000 / unit.len()))
}

fn tables() -> impl Strategy<Value = Vec<Vec<String>>> {
    let cell = "(x|,|;|\"|\r\n|\n| |é|\u{feff}|0){0,12}";
    let rows = (1..5_usize).prop_flat_map(move |width| {
        prop::collection::vec(prop::collection::vec(cell, width), 1..9)
    });
    (rows, prop_oneof![Just(1), Just(400)]).prop_map(|(rows, times)| vec![rows; times].concat())
}

fn csv_of(rows: &[Vec<String>], line_end: &str) -> String {
    let written =
        |cell: &String| match cell.trim().is_empty() || cell.contains([',', ';', '"', '\n']) {
            true => format!("\"{}\"", cell.replace('"', "\"\"")),
            false => cell.clone(),
        };
    let header: Vec<String> = (0..rows[0].len())
        .map(|column| format!("c{column}"))
        .collect();
    let lines = [&header].into_iter().chain(rows);
    lines
        .map(|row| row.iter().map(written).collect::<Vec<_>>().join(",") + line_end)
        .collect()
}

fn range([first, second]: [Index; 2], length: usize) -> (usize, usize) {
    let (first, second) = (first.index(length), second.index(length));
    (first.min(second), first.max(second) + 1)
}

/// The line of the character at `byte`, where a line end belongs to the line that it ends.
fn line_at(text: &str, byte: usize) -> usize {
    let (before, rest) = text.split_at(byte);
    let before = if rest.starts_with('\n') {
        before.strip_suffix('\r').unwrap_or(before)
    } else {
        before
    };
    before.replace("\r\n", "\n").split(['\r', '\n']).count()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pages_of_text_add_up_to_the_source(text in texts(), budget in 8000..66_000_usize) {
        let desk = Desk::new(&*text, Kind::Text);
        let (snapshot, mut joined, mut next) = (desk.snapshot(), String::new(), Some(0));
        while let Some(offset) = next {
            let page = snapshot.text(Slice { budget, ..Slice::at(offset) }).unwrap();
            prop_assert!(written_size(&page) <= budget);
            prop_assert_eq!((page.body.byte_start, page.body.line), (joined.len(), line_at(&text, joined.len())));
            joined += &page.body.text;
            next = page.next_offset;
        }
        prop_assert_eq!(joined, text);
    }

    #[test]
    fn a_large_value_pages_as_it_would_in_memory(rows in tables(), place: Index, budget in 2000..60_000_usize) {
        let list = Json::of(&rows).unwrap();
        let inner = Json::object([("~\t", list.clone()), ("n", 1.into())]);
        let whole = Json::object([("a/b", Json::array([inner, Json::null()])), ("", list)]);
        let mut desk = Desk::new(whole.pretty(), Kind::Json);
        let (offset, deep) = (place.index(rows.len()), "/a~1b/0/~0\t");
        let cell = format!("{deep}/{offset}/0");
        for (pointer, offset) in [("", 0), ("/", 0), ("/a~1b", 1), (deep, offset), (&cell, 0)] {
            let page = desk.snapshot().json(Slice { budget, ..Slice::at(offset) }, pointer).unwrap();
            prop_assert!(page.text().len() <= budget);
            for item in page.get("items").and_then(|items| items.items()).unwrap_or_default().iter().take(3) {
                let member = whole.at(&item.get("pointer").unwrap().plain()).unwrap();
                prop_assert_eq!(item.get("kind"), Json::of(&member.kind()).ok());
                prop_assert!(item.get("value").map_or(member.text().len() > 1000, |value| value == member));
            }
            let id = desk.reference(Selection::JsonPointer(Pointer { pointer: pointer.to_owned() })).unwrap().id;
            prop_assert_eq!(desk.workspace.citation(&id).unwrap().evidence, whole.at(pointer).unwrap());
        }
        for pointer in ["a", "/x", "/a~1b/2", "//x", "/a~1b/0/n/0"] {
            prop_assert_eq!(desk.snapshot().json(Slice::at(0), pointer), whole.at(pointer));
        }
    }

    #[test]
    fn a_span_is_its_slice(text in texts(), ends: [Index; 2]) {
        let mut desk = Desk::new(&*text, Kind::Text);
        let characters: Vec<(usize, char)> = text.char_indices().collect();
        let (start, end) = range(ends, characters.len());
        let payload = desk.reference(Selection::TextSpan(Span { start, end })).unwrap().payload;
        let slice: String = characters[start..end].iter().map(|(_, character)| character).collect();
        let (first, last) = (characters[start].0, characters[end - 1].0);
        let found = ["byteStart", "byteEnd", "startLine", "endLine"].map(|name| payload.get(name).unwrap());
        let expected = [first, first + slice.len(), line_at(&text, first), line_at(&text, last)];
        prop_assert_eq!(found, expected.map(Json::from));
        prop_assert_eq!(desk.workspace.citation("refA").unwrap().evidence, Json::from(slice));
    }

    #[test]
    fn pages_of_a_table_hold_every_row_whole(rows in tables(), line_end in "\n|\r\n|\r", budget in 1500..9000_usize) {
        let desk = Desk::new(csv_of(&rows, &line_end), Kind::Table);
        let (snapshot, mut joined, mut next) = (desk.snapshot(), Vec::new(), Some(0));
        while let Some(offset) = next {
            let page = snapshot.table(Slice { budget, ..Slice::at(offset) }, None).unwrap();
            prop_assert!(written_size(&page) <= budget);
            joined.extend(page.body.rows.into_iter().map(|row| row.values));
            next = page.next_offset;
        }
        prop_assert_eq!(joined, rows);
    }

    #[test]
    fn a_range_is_its_slice_on_every_page(rows in tables(), down: [Index; 2], across: [Index; 2], budget in 3000..30_000_usize) {
        let mut desk = Desk::new(csv_of(&rows, "\n"), Kind::Table);
        let ((row_start, row_end), (column_start, column_end)) = (range(down, rows.len()), range(across, rows[0].len()));
        desk.reference(Selection::TableRange(Cells { row_start, row_end, column_start, column_end })).unwrap();
        let slice: Vec<_> = rows[row_start..row_end].iter().map(|row| &row[column_start..column_end]).collect();
        let whole = Json::of(&desk.workspace.citation("refA").unwrap()).unwrap();
        prop_assert_eq!(whole.at("/evidence/rows").unwrap(), Json::of(&slice).unwrap());
        let last = format!("/evidence/rows/{}/0", slice.len() - 1);
        for pointer in ["", "/evidence", "/evidence/rows", &last] {
            let mut next = Some(0);
            while let Some(offset) = next.take() {
                let window = Window { pointer: pointer.to_owned(), offset, limit: None, budget };
                let seen = desk.workspace.observe_citation("refA", &window).unwrap();
                prop_assert!(written_size(&seen) <= budget);
                prop_assert_eq!(&seen, &window.observe(&whole).unwrap());
                if let Observation::Members { next_offset, .. } = seen {
                    next = next_offset;
                }
            }
        }
    }
}
