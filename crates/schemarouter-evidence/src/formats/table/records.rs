//! A JSON list of records as a table. It is written out as CSV, so that all tables are read alike.

use csv::{QuoteStyle, WriterBuilder};
use indexmap::IndexSet;
use schemarouter_core::{FieldPath, Json, JsonKind, Result, json::below, listed};

use super::{Dialect, MAX_NAME_CHARACTERS, Survey, Table};
use crate::{
    Limits, Source,
    content::Cuts,
    formats::{Prepared, Shape, invalid},
};

/// Two quotes and a separator.
const EMPTY_CELL_BYTES: usize = 3;

pub(crate) fn of_records<'a>(
    value: &Json,
    source: &Source,
    limits: &Limits,
) -> Result<Prepared<'a>> {
    let pointer = source.reading.pointer.clone().unwrap_or_default();
    let (pointer, records, notes) = locate(value, pointer)?;
    limits.check_rows(records.len())?;
    let (mut columns, mut rows) = (IndexSet::new(), Vec::with_capacity(records.len()));
    for (row, record) in records.iter().enumerate() {
        if record.kind() != JsonKind::Object {
            return Err(invalid(format!("item {row} of the list is not a record"))
                .with_hint("capture it as `json`"));
        }
        let mut cells = Vec::new();
        flatten(record, &FieldPath::default(), &mut columns, &mut cells)?;
        limits.check_columns(columns.len())?;
        rows.push(cells);
    }
    if columns.is_empty() {
        return Err(
            invalid("the list has no record with a field").with_hint("capture it as `json`")
        );
    }
    // Records with few fields in common would swell to many times their own size.
    let least_bytes = rows.len().saturating_mul(columns.len() * EMPTY_CELL_BYTES);
    limits
        .check_bytes(least_bytes)
        .map_err(|error| error.about("as a table"))?;
    let mut survey = Survey::new(columns.len(), source.reading.decimal);
    let (text, cuts) =
        write(&rows, columns.len(), &mut survey).map_err(|cause| invalid(cause.to_string()))?;
    // A field path sees through lists, so it has the pointer's names without its indices.
    let above: Vec<String> = schemarouter_core::json::steps(&pointer)
        .filter(|step| step.parse::<usize>().is_err())
        .collect();
    let unit = |column: &FieldPath| {
        let path: FieldPath = above.iter().chain(column.keys()).collect();
        source.units.get(&path).cloned()
    };
    let table = Table {
        known: survey.finish(false),
        columns: columns.iter().map(FieldPath::to_string).collect(),
        units: columns.iter().map(unit).collect(),
        dialect: Dialect {
            delimiter: b',',
            quoting: true,
        },
        has_lines: false,
        has_doubtful_points: false,
        is_spaced: false,
    };
    Ok(Prepared {
        content: text.into(),
        cuts,
        shape: Shape::Table(table),
        notes,
    })
}

/// The list itself, or the only list of records in an envelope, with its pointer.
fn locate(value: &Json, pointer: String) -> Result<(String, Vec<Json>, Vec<String>)> {
    if let Some(records) = value.items() {
        return Ok((pointer, records, Vec::new()));
    }
    let members = value.members().unwrap_or_default().into_iter();
    let lists: Vec<(String, Json)> = members
        .filter(|(_, member)| member.text().starts_with("[{"))
        .map(|(key, list)| (below(&pointer, &key), list))
        .collect();
    match &lists[..] {
        [(pointer, list)] => {
            let note = format!(
                "the rows are the records at {}",
                listed([schemarouter_core::excerpt(pointer, 200)])
            );
            Ok((
                pointer.clone(),
                list.items().unwrap_or_default(),
                vec![note],
            ))
        }
        [] => Err(invalid("it is not a list of records")
            .with_hint("pass the `pointer` of one, or capture it as `json`")),
        _ => Err(
            invalid("it has several lists of records").with_hint(format!(
                "pass one as `pointer`: {}",
                listed(lists.iter().map(|(pointer, _)| pointer))
            )),
        ),
    }
}

/// Each value that is not an object, with the column of its dotted path.
fn flatten(
    value: &Json,
    path: &FieldPath,
    columns: &mut IndexSet<FieldPath>,
    cells: &mut Vec<(usize, Json)>,
) -> Result<()> {
    for (key, member) in value.members().unwrap_or_default() {
        let path = path.child(&key);
        let keys = path.keys().iter().map(|key| key.chars().count() + 1);
        if keys.sum::<usize>() - 1 > MAX_NAME_CHARACTERS {
            let name = schemarouter_core::excerpt(&key, 60);
            let message = format!(
                "the path of the field `{name}` has more than {MAX_NAME_CHARACTERS} characters"
            );
            return Err(invalid(message).with_hint("capture it as `json`"));
        }
        match member.kind() {
            JsonKind::Object if member.text() != "{}" => flatten(&member, &path, columns, cells)?,
            _ => cells.push((columns.insert_full(path).0, member)),
        }
    }
    Ok(())
}

fn write(
    rows: &[Vec<(usize, Json)>],
    width: usize,
    survey: &mut Survey,
) -> csv::Result<(Vec<u8>, Cuts)> {
    // Quoted throughout, or a record of nulls would read as a blank row.
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .from_writer(Vec::new());
    let mut cuts = Cuts::default();
    for row in rows {
        let mut cells = vec![std::borrow::Cow::Borrowed(""); width];
        for (column, value) in row
            .iter()
            .filter(|(_, value)| value.kind() != JsonKind::Null)
        {
            cells[*column] = value.plain();
        }
        survey.note(cells.iter().map(|cell| &**cell));
        cuts.add(writer.get_ref().len(), 1);
        writer.write_record(cells.iter().map(|cell| cell.as_bytes()))?;
        writer.flush()?;
    }
    let text = writer.into_inner().map_err(|error| error.into_error())?;
    Ok((text, cuts))
}
