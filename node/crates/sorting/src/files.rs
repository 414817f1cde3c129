//! Questions from a user's files: the rows of a CSV file, or a message.

use budgets::{EMAIL_MAX_LOOKUP_TEXT_BYTES, SORTER_MAX_EXAMPLES};
use butler_ast::wording::{did_you_mean, list, quote};
use contract::Refusal;
use mailda_base::{
    error::{Error, Result, invalid},
    spreadsheet::Spreadsheet,
};
use mailda_mime::{
    new_text::{self, Context},
    parts::Parts,
    reading::Mail,
    structure::{self, MimePart},
};
use mailda_sorter::Question;
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::{io::Cursor, path::Path};

const TEXT: &str = "text";
const SUBJECT: &str = "subject";
const CATEGORY: &str = "category";

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

struct Row {
    line: u64,
    question: Question,
    cells: String,
    category: String,
}

/// An example in a file.
pub struct Given {
    pub(crate) question: Question,
    /// `None` for "none of these".
    pub(crate) answer: Option<String>,
    /// Its subject and text with the greeting and the signature, which may be all that names a person.
    pub(crate) cells: String,
}

fn refusal(code: &str, what: String, fix: impl Into<String>) -> Error {
    invalid(code, what, "A file is used whole or not at all, so nothing was done with it.", fix)
}

pub fn examples_in(files: &[File], sorter: &Sorter) -> Result<Vec<Given>> {
    let answers = sorter.answers();
    let mut examples = Vec::new();
    for file in files {
        for Row { line, question, cells, category } in rows_in(file, &[TEXT, CATEGORY], examples.len())? {
            let place = || format!("line {line} of {}", file.name);
            if !question.as_str().contains(char::is_alphanumeric) {
                let fix = "Give it the question, or remove the row.";
                return Err(refusal("E_BAD_EXAMPLE", format!("{} has no text", place()), fix));
            }
            let answer = sorter.answer_called(&category, &answers);
            if answer.is_none() && !category.is_empty() {
                let what =
                    format!("{} has the category {}, which `{}` lacks", place(), quote(&category), sorter.name());
                let hint = did_you_mean(&category, answers.iter().map(String::as_str));
                let fix = format!("{hint}Add it to the Sorter, or leave the cell empty for \"none of these\".");
                return Err(refusal("E_UNKNOWN_CATEGORY", what, fix));
            }
            examples.push(Given { question, answer, cells });
        }
    }
    Ok(examples)
}

pub fn questions_in(files: &[File]) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    for file in files {
        match question_in_mail(file) {
            Some(question) => questions.push(question),
            None => questions.extend(rows_in(file, &[TEXT], questions.len())?.into_iter().map(|row| row.question)),
        }
    }
    Ok(questions)
}

/// `earlier` is how many rows the files before this one had.
fn rows_in(File { name, bytes }: &File, required: &[&str], earlier: usize) -> Result<Vec<Row>> {
    let count_of = |row: &[String], column: &str| row.iter().filter(|cell| cell.eq_ignore_ascii_case(column)).count();
    let fit = |row: &[String]| required.iter().all(|column| count_of(row, column) > 0).then_some(1);
    let mut input = Cursor::new(bytes);
    let Some(mut sheet) = Spreadsheet::open(name, &mut input, fit)? else {
        let columns = list(required.iter().copied());
        let fault =
            if bytes.trim_ascii().is_empty() { "is empty".into() } else { format!("has no header with {columns}") };
        let fix = format!("Begin it with a row that names the columns {columns}.");
        return Err(refusal("E_BAD_CSV", format!("{name} {fault}"), fix));
    };
    let header = sheet.header.clone();
    if let Some(column) = [TEXT, SUBJECT, CATEGORY].into_iter().find(|column| count_of(&header, column) > 1) {
        return Err(refusal("E_BAD_CSV", format!("{name} has two columns called `{column}`"), "Remove or rename one."));
    }
    let places = [TEXT, SUBJECT, CATEGORY].map(|column| header.iter().position(|it| it.eq_ignore_ascii_case(column)));
    let mut rows = Vec::new();
    sheet.each_row(|line, cells| {
        if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            let what = format!("line {line} of {name} has more cells than the header");
            return Err(refusal("E_BAD_CSV", what, "Put `\"` around a cell that holds the separator."));
        }
        if earlier + rows.len() == SORTER_MAX_EXAMPLES.size() {
            return Err(Refusal::over_budget(SORTER_MAX_EXAMPLES, "there are too many rows", "Keep the newest.").into());
        }
        let [text, subject, category] =
            places.map(|place| place.and_then(|it| cells.get(it)).map_or("", String::as_str));
        let text = &text[..text.floor_char_boundary(EMAIL_MAX_LOOKUP_TEXT_BYTES.size())];
        let cells = format!("{subject}\n{text}");
        rows.push(Row { line, question: question_in_cells(subject, text), cells, category: category.into() });
        Ok(())
    })?;
    if rows.is_empty() {
        return Err(refusal("E_BAD_CSV", format!("{name} has no row under its header"), "Add the rows."));
    }
    Ok(rows)
}

/// A cell may hold a whole letter, with its history and its signature.
fn question_in_cells(subject: &str, text: &str) -> Question {
    Question::new(subject, &new_text::of(text, &Context { subject, ..Context::default() }, &[]))
}

/// `None` if the file is no message.
fn question_in_mail(file: &File) -> Option<Question> {
    let extension = Path::new(&file.name).extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "csv" || extension == "tsv" {
        return None;
    }
    let lines = structure::with_line_feeds(&file.bytes);
    let top = MimePart::new(&lines);
    let parts = Parts::of(&top);
    let mail = Mail::describe(None, &top, &parts);
    let (text, _) = parts.text(EMAIL_MAX_LOOKUP_TEXT_BYTES.size());
    let is_mail = extension == "eml" || mail.from.is_some() || !mail.subject.is_empty();
    is_mail.then(|| Question::new(&mail.subject, &new_text::of(&text, &Context::of(&mail), &[])))
}
