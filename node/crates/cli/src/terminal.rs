//! Writing to a terminal. Colour is dropped where it is not wanted, and users' text can never be an escape sequence.

use anstream::AutoStream;
pub(crate) use butler_ast::wording::counted;
use mailda_base::error::{Error, Result};
use std::{
    io::{self, IsTerminal, Write},
    sync::atomic::{AtomicBool, Ordering},
};
use unicode_width::UnicodeWidthStr;

static OUTPUT_WAS_LOST: AtomicBool = AtomicBool::new(false);

pub(crate) fn output_was_lost() -> bool {
    OUTPUT_WAS_LOST.load(Ordering::Relaxed)
}

pub(crate) fn print(text: &str) {
    match AutoStream::auto(io::stdout().lock()).write_all(text.as_bytes()) {
        // A reader that has gone, such as `head`, has all that it wants.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            OUTPUT_WAS_LOST.store(true, Ordering::Relaxed);
            complain(&format!("the output could not be written: {error}\n"));
        }
        _ => {}
    }
}

pub(crate) fn complain(text: &str) {
    _ = AutoStream::auto(io::stderr().lock()).write_all(text.as_bytes());
}

/// Exact bytes for a file or a pipe, and harmless text for a terminal.
pub(crate) fn export(bytes: &[u8]) -> Result {
    let mut out = io::stdout().lock();
    let written = if out.is_terminal() {
        out.write_all(block(&String::from_utf8_lossy(bytes), "").as_bytes())
    } else {
        out.write_all(bytes)
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(Error::failed("writing the output", error)),
        _ => Ok(()),
    }
}

pub(crate) fn is_unsafe(character: char) -> bool {
    let reorders_text = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || reorders_text
}

/// Users' text, for one line.
pub(crate) fn safe(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe(character) { shown.extend(character.escape_default()) } else { shown.push(character) }
    }
    shown
}

/// Users' text of several lines, each after `margin`.
pub(crate) fn block(text: &str, margin: &str) -> String {
    text.lines()
        .map(|line| format!("{margin}{}", safe(&line.replace('\t', "    "))).trim_end().to_string() + "\n")
        .collect()
}

fn styled(code: u8, text: &str) -> String {
    format!("\x1b[{code}m{}\x1b[0m", safe(text))
}

pub(crate) fn bold(text: &str) -> String {
    styled(1, text)
}

pub(crate) fn dim(text: &str) -> String {
    styled(2, text)
}

pub(crate) fn red(text: &str) -> String {
    styled(31, text)
}

pub(crate) fn green(text: &str) -> String {
    styled(32, text)
}

pub(crate) fn yellow(text: &str) -> String {
    styled(33, text)
}

/// Cells in columns. With `has_header`, the first row is bold.
pub(crate) fn columns(rows: &[Vec<String>], margin: &str, has_header: bool) -> String {
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| safe(&butler_ast::wording::excerpt(cell))).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.width())).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |(index, row): (usize, &Vec<String>)| {
        let cells: String = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.width())))
            .collect();
        format!("{margin}{}\n", if has_header && index == 0 { bold(cells.trim_end()) } else { cells.trim_end().into() })
    };
    rows.iter().enumerate().map(line).collect()
}

pub(crate) fn next_step(command: &str) -> String {
    format!("{} {}\n", dim("Next:"), safe(command))
}
