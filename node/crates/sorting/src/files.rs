//! Questions from a user's files: the rows of a CSV file, or a message.

use budgets::{EMAIL_MAX_LOOKUP_TEXT_BYTES, SORTER_MAX_EXAMPLES};
use butler_ast::wording::{did_you_mean, quote};
use contract::Refusal;
use mailda_base::{
    error::{Result, invalid},
    spreadsheet::{Row, Sheet},
};
use mailda_mime::{
    new_text::{self, Context},
    parts::Parts,
    reading::Mail,
    structure::{self, MimePart},
};
use mailda_sorter::Question;
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::path::Path;

const TEXT: &str = "text";
const SUBJECT: &str = "subject";
const CATEGORY: &str = "category";
const NOTHING_TAUGHT: &str = "A file is taught whole or not at all, so nothing was taught.";

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Each with its answer, or `None` for "none of these".
pub fn examples_in(files: &[File], sorter: &Sorter) -> Result<Vec<(Question, Option<String>)>> {
    let answers = sorter.answers();
    let mut examples = Vec::new();
    for File { name, bytes } in files {
        let sheet = Sheet::read(name, bytes, &[TEXT, CATEGORY])?;
        require_few_enough(examples.len() + sheet.rows().len())?;
        for row in sheet.rows() {
            let place = || format!("line {} of {name}", row.line());
            let question = question_in_row(&row);
            if question.as_str().is_empty() {
                let fix = "Give it the question, or remove the row.";
                return Err(invalid("E_BAD_EXAMPLE", format!("{} has no text", place()), NOTHING_TAUGHT, fix));
            }
            let category = row.get(CATEGORY);
            let answer = sorter.answer_called(category, &answers);
            if answer.is_none() && !category.is_empty() {
                let what = format!("{} has the category {}, which `{}` lacks", place(), quote(category), sorter.name());
                let hint = did_you_mean(category, answers.iter().map(String::as_str));
                let fix = format!("{hint}Add it to the Sorter, or leave the cell empty for \"none of these\".");
                return Err(invalid("E_UNKNOWN_CATEGORY", what, NOTHING_TAUGHT, fix));
            }
            examples.push((question, answer));
        }
    }
    Ok(examples)
}

pub fn questions_in(files: &[File]) -> Result<Vec<Question>> {
    let mut questions = Vec::new();
    for file in files {
        match question_in_mail(file) {
            Some(question) => questions.push(question),
            None => {
                let sheet = Sheet::read(&file.name, &file.bytes, &[TEXT])?;
                require_few_enough(questions.len() + sheet.rows().len())?;
                questions.extend(sheet.rows().map(|row| question_in_row(&row)));
            }
        }
    }
    Ok(questions)
}

fn require_few_enough(rows: usize) -> Result {
    if rows <= SORTER_MAX_EXAMPLES.size() {
        return Ok(());
    }
    Err(Refusal::over_budget(SORTER_MAX_EXAMPLES, format!("there are {rows} rows"), "Keep the newest.").into())
}

/// A cell may hold a whole letter, with its history and its signature.
fn question_in_row(row: &Row) -> Question {
    let subject = row.get(SUBJECT);
    let text = row.get(TEXT);
    let text = &text[..text.floor_char_boundary(EMAIL_MAX_LOOKUP_TEXT_BYTES.size())];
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
