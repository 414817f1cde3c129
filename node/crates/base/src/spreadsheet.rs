//! Reads a CSV file as spreadsheets save it: in any of their encodings and separators, with a title above the header
//! or empty rows between the others.

use crate::error::{Error, Result, invalid};
use budgets::CSV_MAX_TITLE_ROWS;
use butler_ast::wording::{excerpt, list};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{Reader, ReaderBuilder, StringRecord};
use encoding_rs::Encoding;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// A last row that is added to the text. It goes missing if a quotation is never closed.
const END: &str = "\0";

/// The rows under a header, without the empty ones.
pub struct Sheet {
    /// In lower case.
    columns: Vec<String>,
    /// Each after the line that it begins on.
    records: Vec<(u64, StringRecord)>,
}

pub struct Row<'a> {
    columns: &'a [String],
    line: u64,
    record: &'a StringRecord,
}

fn unreadable(what: String, fix: impl Into<String>) -> Error {
    invalid("E_BAD_CSV", what, "A file is used whole or not at all, so nothing was done with it.", fix)
}

impl Sheet {
    /// The header is the first row that has all the `required` columns, which are given in lower case.
    pub fn read(name: &str, bytes: &[u8], required: &[&str]) -> Result<Self> {
        let text = format!("{}\n{END}", decode(name, bytes)?.replace("\r\n", "\n").replace('\r', "\n"));
        let found = SEPARATORS.into_iter().filter_map(|separator| after_header(&text, separator, required));
        // A title can pass for a header of one column, but the real one has more.
        let Some((columns, reader)) = found.rev().max_by_key(|(columns, _)| columns.len()) else {
            return Err(no_header(name, &text, required));
        };
        let is_twice = |column: &&String| !column.is_empty() && columns.iter().filter(|it| it == column).count() > 1;
        if let Some(column) = columns.iter().filter(|it| required.contains(&it.as_str())).find(is_twice) {
            return Err(unreadable(format!("{name} has two columns called `{column}`"), "Remove or rename one."));
        }
        let records = reader.into_records().map_while(Result::ok).filter(has_text);
        let mut records = Vec::from_iter(records.map(|record| (line_of(&record, &text), record)));
        if let Some((line, _)) = records.pop().filter(|(_, last)| last.as_slice() != END) {
            let what = format!("a quotation on line {line} of {name} is never closed");
            return Err(unreadable(what, "Close it, and write each `\"` inside it twice."));
        }
        let is_too_long = |row: &StringRecord| row.iter().skip(columns.len()).any(|cell| !cell.trim().is_empty());
        if let Some((line, _)) = records.iter().find(|(_, row)| is_too_long(row)) {
            let what = format!("line {line} of {name} has more cells than the header");
            return Err(unreadable(what, "Put `\"` around a cell that holds the separator."));
        }
        if records.is_empty() {
            return Err(unreadable(format!("{name} has no row under its header"), "Add the rows."));
        }
        Ok(Self { columns, records })
    }

    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.records.iter().map(|(line, record)| Row { columns: &self.columns, line: *line, record })
    }
}

impl<'a> Row<'a> {
    /// Without spaces around it. It is empty if there is no such column.
    pub fn get(&self, column: &str) -> &'a str {
        let place = self.columns.iter().position(|name| name == column);
        place.and_then(|place| self.record.get(place)).unwrap_or_default().trim()
    }

    /// The line of the file that it begins on.
    pub fn line(&self) -> u64 {
        self.line
    }
}

/// A record's own position is before the empty lines above it.
fn line_of(record: &StringRecord, text: &str) -> u64 {
    let Some(position) = record.position() else { return 0 };
    let rest = text.as_bytes().get(position.byte() as usize..).unwrap_or_default();
    position.line() + rest.iter().take_while(|byte| **byte == b'\n').count() as u64
}

fn has_text(record: &StringRecord) -> bool {
    record.iter().any(|cell| !cell.trim().is_empty())
}

/// Excel's plain "CSV" is in the code page of its computer, which nothing in the file names.
fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let encoding = match Encoding::for_bom(bytes) {
        Some((encoding, _)) => encoding,
        None if str::from_utf8(bytes).is_ok() => encoding_rs::UTF_8,
        None => {
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(bytes, true);
            detector.guess(None, Utf8Detection::Deny)
        }
    };
    let (text, _, is_malformed) = encoding.decode(bytes);
    if is_malformed || text.contains(END) {
        return Err(unreadable(format!("{name} is not a text file"), "Save it as CSV, in UTF-8."));
    }
    Ok(text.into_owned())
}

/// The header's columns, and a reader of the rows under it.
fn after_header<'t>(text: &'t str, separator: u8, required: &[&str]) -> Option<(Vec<String>, Reader<&'t [u8]>)> {
    let mut reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader.records().map_while(Result::ok).filter(has_text).take(CSV_MAX_TITLE_ROWS.size() + 1);
    let mut candidates = rows.map(|row| Vec::from_iter(row.iter().map(|cell| cell.trim().to_lowercase())));
    let columns = candidates.find(|columns| required.iter().all(|name| columns.iter().any(|it| it == name)))?;
    Some((columns, reader))
}

fn no_header(name: &str, text: &str, required: &[&str]) -> Error {
    let columns = list(required.iter().copied());
    let what = match text.lines().map(str::trim).find(|line| !line.is_empty() && *line != END) {
        Some(first) => format!("{name} has no header with {columns}. It begins: {}", excerpt(first)),
        None => format!("{name} is empty"),
    };
    unreadable(what, format!("Begin it with a row that names the columns {columns}."))
}
