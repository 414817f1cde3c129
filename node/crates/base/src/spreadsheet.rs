//! CSV as spreadsheets save it: in any encoding, with any usual separator, and perhaps with a title above its header.

use crate::error::Result;
use crate::input::{self, Bounded, Input, unreadable};
use budgets::{CSV_HEADER_SEARCH_BYTES, CSV_MAX_ROW_BYTES};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::{ReaderBuilder, StringRecord, Terminator};
use encoding_rs::Encoding;
use std::{
    cell::Cell,
    io::{self, BufRead, BufReader, Read},
};

/// Of those that fit equally well, the last is taken.
const SEPARATORS: [u8; 4] = *b"|\t;,";
const SAVE_AS_CSV: &str = "Save it from the spreadsheet as CSV.";
/// It is read after the file. If it does not come out as a row of its own, a quotation was never closed.
const END_MARK: &str = "\0";

pub struct Spreadsheet<'a> {
    name: &'a str,
    input: &'a mut dyn Input,
    pub encoding: &'static Encoding,
    layout: Layout,
    /// How many rows come before the header.
    titles: usize,
    pub header: Vec<String>,
}

#[derive(Clone, Copy)]
struct Layout {
    separator: u8,
    line_end: u8,
}

impl Layout {
    fn reader<R: Read>(self, text: R) -> csv::Reader<R> {
        let mut builder = ReaderBuilder::new();
        builder.delimiter(self.separator).terminator(Terminator::Any(self.line_end));
        builder.has_headers(false).flexible(true).from_reader(text)
    }
}

fn cells(record: &StringRecord) -> Vec<String> {
    record.iter().map(|cell| cell.trim().replace("\r\n", "\n")).collect()
}

fn encoding_of(input: &mut dyn Input) -> io::Result<&'static Encoding> {
    input.rewind()?;
    let mut reader = BufReader::new(input);
    if let Some((encoding, _)) = Encoding::for_bom(reader.fill_buf()?) {
        return Ok(encoding);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    loop {
        let chunk = reader.fill_buf()?;
        let length = chunk.len();
        detector.feed(chunk, length == 0);
        if length == 0 {
            return Ok(detector.guess(None, Utf8Detection::Allow));
        }
        reader.consume(length);
    }
}

impl<'a> Spreadsheet<'a> {
    /// `fit` says how well a row would do as the header, if it would. `None` if no row does.
    pub fn open(
        name: &'a str,
        input: &'a mut dyn Input,
        fit: impl Fn(&[String]) -> Option<usize>,
    ) -> Result<Option<Self>> {
        let failed = |error: io::Error| unreadable(name, error, "Check its name and its permissions.");
        let encoding = encoding_of(input).map_err(failed)?;
        let mut start = Vec::new();
        let text = input::text(input, encoding).map_err(failed)?;
        text.take(CSV_HEADER_SEARCH_BYTES.value()).read_to_end(&mut start).map_err(failed)?;
        if start.contains(&0) {
            return Err(unreadable(name, "it is a workbook or some other file that is not text", SAVE_AS_CSV));
        }
        // Where rows end in a lone CR, a line break inside a cell may still be an LF.
        let unquoted = || start.split(|byte| *byte == b'"').step_by(2).flatten();
        let ends_in_cr = unquoted().any(|byte| *byte == b'\r') && !unquoted().any(|byte| *byte == b'\n');
        let line_end = if ends_in_cr { b'\r' } else { b'\n' };
        let find_header = |separator| {
            let layout = Layout { separator, line_end };
            let rows = layout.reader(&start[..]).into_records().map_while(Result::ok).map(|record| cells(&record));
            // A title may be a word such as "Email" too, so the row that fits best is taken.
            let headers = rows.enumerate().filter_map(|(titles, row)| Some((fit(&row)?, titles, row)));
            let (fit, titles, header) = headers.min_by_key(|(fit, ..)| std::cmp::Reverse(*fit))?;
            Some(((fit, header.len()), layout, titles, header))
        };
        let best = SEPARATORS.into_iter().filter_map(find_header).max_by_key(|(fit, ..)| *fit);
        Ok(best.map(|(_, layout, titles, header)| Self { name, input, encoding, layout, titles, header }))
    }

    /// Visits each row under the header that is not empty, with the number of the line that it starts on.
    pub fn each_row(&mut self, mut visit: impl FnMut(u64, Vec<String>) -> Result) -> Result {
        let name = self.name;
        let text = input::text(self.input, self.encoding).map_err(|error| unreadable(name, error, SAVE_AS_CSV))?;
        let end = format!("{0}{END_MARK}{0}", char::from(self.layout.line_end));
        let taken = &Cell::new(0);
        let mut reader =
            self.layout.reader(Bounded { reader: text.chain(end.as_bytes()), limit: CSV_MAX_ROW_BYTES, taken });
        let (mut record, mut line) = (StringRecord::new(), 0);
        for place in 0.. {
            let unclosed = "Look for a `\"` that is never closed, or save the file anew from the spreadsheet.";
            let is_read = reader
                .read_record(&mut record)
                .map_err(|error| unreadable(name, format!("after line {line}, {error}"), unclosed))?;
            taken.set(0);
            if !is_read {
                return Err(unreadable(name, format!("a quotation that opens in line {line} never ends"), unclosed));
            }
            if record.as_slice() == END_MARK {
                break;
            }
            let lines_taken = record.as_slice().matches('\n').count() as u64 + 1;
            line = reader.position().line().saturating_sub(lines_taken).max(line + 1);
            let row = cells(&record);
            if place > self.titles && row.iter().any(|cell| !cell.is_empty()) && row != self.header {
                visit(line, row)?;
            }
        }
        Ok(())
    }
}
