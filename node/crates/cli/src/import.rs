//! `import`. It reads the files twice: for each message's date and place, and then to file them in order of date.

use crate::{
    arguments::Import,
    files,
    files::unreadable,
    gmail_labels::Labels,
    invocation::{Exit, Invocation},
    mail_files,
    mbox::{self, Mbox},
    old_mail,
    old_mail::Marked,
    terminal::{counted, safe, yellow},
};
use budgets::{EMAIL_INBOUND_MAX_BYTES, LIST_MAX_ITEMS};
use indicatif::{ProgressBar, ProgressStyle};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_mime::{dates, reading::Mail};
use mailda_runtime::history::{Dates, when_overdue_mail_goes};
use serde::Serialize;
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Seek, SeekFrom},
    path::Path,
    time::SystemTime,
};
use walkdir::{DirEntry, WalkDir};

#[derive(Default, Serialize)]
struct Report {
    imported: u64,
    duplicates: u64,
    /// Those of the imported that are past the mailbox's `retention`.
    overdue: u64,
    skipped: u64,
    /// Why, for the first of those.
    notes: Vec<String>,
}

impl Report {
    fn skip(&mut self, path: &Path, why: impl std::fmt::Display) {
        self.skipped += 1;
        if self.notes.len() < LIST_MAX_ITEMS.size() {
            self.notes.push(format!("{}: {why}", path.display()));
        }
    }

    fn in_words(&self, leaves_cases_open: bool) -> String {
        let notes: String = self.notes.iter().map(|note| format!("{} {}\n", yellow("skipped"), safe(note))).collect();
        let imported = counted(self.imported as usize, "message");
        let state = if leaves_cases_open { "open" } else { "closed" };
        let erasure = match self.overdue {
            0 => String::new(),
            count => format!("Up to {count} are past `retention`, and are erased {}.\n", when_overdue_mail_goes()),
        };
        format!(
            "{notes}Imported {imported}, into {state} cases. Already there: {}. Skipped: {}.\n{erasure}",
            self.duplicates, self.skipped
        )
    }
}

/// Where one message is.
struct Place {
    dates: Dates,
    file: usize,
    /// Its start and its length, in an mbox.
    entry: Option<(u64, u64)>,
    is_sent: bool,
}

#[derive(Default)]
struct Index {
    files: Vec<Box<Path>>,
    places: Vec<Place>,
    report: Report,
    labels: Labels,
}

pub(crate) fn import(
    invocation: &Invocation,
    Import { mailbox, paths, open, erase, leave_out, all_labels }: &Import,
) -> Result<Exit> {
    let node = invocation.node()?;
    let mut import = node.begin_import(mailbox, *open)?;
    let mut index = Index { labels: Labels::leaving_out(leave_out), ..Index::default() };
    let progress = bar("{spinner} Looking through {human_pos} messages");
    paths.iter().try_for_each(|path| index.add_all(path, &progress))?;
    progress.finish_and_clear();
    let Index { files, mut places, mut report, labels } = index;
    labels.require_named_ones_exist()?;
    if !all_labels && leave_out.is_empty() {
        labels.require_a_known_language()?;
    }
    let read_mail = |file: usize, entry| read(&files[file], entry).and_then(|raw| Mail::read(None, raw));
    let messages = places.iter().map(|place| (place.dates, || read_mail(place.file, place.entry)));
    report.overdue = import.require_agreement(messages, *erase)?;
    // Of a web form's two copies, only the one that was received says who sent it.
    places.sort_unstable_by_key(|it| (it.dates.written_at, it.is_sent, it.dates.received_at, it.file, it.entry));

    let progress = bar("{wide_bar} {human_pos}/{human_len} {eta}");
    progress.set_length(places.len() as u64);
    for Place { dates, file, entry, is_sent } in progress.wrap_iter(places.into_iter()) {
        let date = dates.written_at;
        match read_mail(file, entry) {
            Ok(mail) => import.add(mail, dates, is_sent)?,
            Err(error) => report.skip(&files[file], format!("the message of {date}: {}", error.into_refusal().what)),
        }
    }
    import.commit()?;
    progress.finish_and_clear();
    (report.imported, report.duplicates) = (import.imported, import.duplicates);
    invocation.answer(&report, || report.in_words(*open))
}

pub(crate) fn bar(template: &str) -> ProgressBar {
    ProgressBar::no_length()
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn read(path: &Path, entry: Option<(u64, u64)>) -> Result<Vec<u8>> {
    let Some((offset, length)) = entry else { return files::read_bytes(path, EMAIL_INBOUND_MAX_BYTES) };
    let read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        Mbox::entry(BufReader::new(file), length)
    };
    read().map_err(|error: io::Error| unreadable(path, error))
}

/// Whether a file starts with a header, as a message does and an archive or a spreadsheet does not.
fn starts_as_mail(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    start.starts_with(b"From ") || mbox::starts_with_a_header(start)
}

impl Index {
    fn add_all(&mut self, given: &Path, progress: &ProgressBar) -> Result {
        let before = self.places.len();
        let mut entries = WalkDir::new(given).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry
                .map_err(|error| unreadable(given, error.io_error().map_or(error.to_string(), io::Error::to_string)))?;
            let is_folder = entry.file_type().is_dir();
            if entry.depth() > 0 && !self.may_hold_history(&entry) {
                is_folder.then(|| entries.skip_current_dir());
            } else if entry.file_type().is_file() {
                self.add_file(&entry, progress)?;
            } else if !is_folder && entry.depth() == 0 {
                return Err(unreadable(given, "it is a pipe or a device, and an import reads its files twice"));
            }
        }
        if self.places.len() == before {
            let what = format!("{} has no mail to import", given.display());
            let fix = "Give an mbox, a Maildir, .eml files or Zendesk's .json files. Unpack an archive first, and \
                       convert a .pst or a .msg.";
            return Err(invalid(files::UNREADABLE, what, "Nothing was imported.", fix));
        }
        Ok(())
    }

    /// Maildir++ keeps its folders, such as `.Sent`, hidden.
    fn may_hold_history(&mut self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_in_a_maildir = || entry.path().with_file_name("cur").is_dir();
        if (name.starts_with('.') && !entry.path().join("cur").is_dir()) || (name == "tmp" && is_in_a_maildir()) {
            return false;
        }
        let is_unwanted = old_mail::of_folder(&name) == Marked::Unwanted;
        if is_unwanted {
            self.report.skip(entry.path(), "it is left out unless it is named");
        }
        !is_unwanted
    }

    fn add_file(&mut self, entry: &DirEntry, progress: &ProgressBar) -> Result {
        let path = entry.path();
        let file = self.files.len();
        let cannot_read = |error| unreadable(path, error);
        let mut reader = BufReader::new(File::open(path).map_err(cannot_read)?);
        let saved_at = || Time::from(path.metadata().and_then(|file| file.modified()).unwrap_or(SystemTime::now()));
        let mut folders = path.ancestors().take(entry.depth() + 1).filter_map(Path::file_name);
        let is_in_sent = folders.any(|name| old_mail::of_folder(&name.to_string_lossy()) == Marked::Sent);
        let mut add = |raw: &[u8], received_at: Option<Time>, entry| {
            // Some programs write 1970, or an earlier year, for a time that they do not know.
            let is_known = |time: &Time| time.start_of_utc_day() > Time(0);
            let received_at = received_at.filter(is_known).or_else(|| Some(saved_at()).filter(is_known));
            let received_at = received_at.unwrap_or_else(|| SystemTime::now().into());
            let date = dates::written_at(raw, SystemTime::now().into()).unwrap_or(received_at);
            let dates = Dates { written_at: date, received_at };
            progress.inc(1);
            match old_mail::of_message(path, raw, &mut self.labels) {
                Marked::Unwanted => {
                    self.report.skip(path, format!("the message of {date} is marked as deleted, spam or unsent"))
                }
                marked => self.places.push(Place { dates, file, entry, is_sent: is_in_sent || marked == Marked::Sent }),
            }
        };
        let is_an_mbox = mail_files::is_mbox(path, &mut reader)?;
        if is_an_mbox {
            let mut mbox = Mbox::new(reader).map_err(cannot_read)?;
            while let Some(entry) = mbox.next().transpose().map_err(cannot_read)? {
                add(&entry.raw, entry.date, Some((entry.offset, mbox.position() - entry.offset)));
            }
        } else if old_mail::is_another_format(path) {
            self.report.skip(path, "it must be unpacked, or converted to an mbox or .eml files");
        } else if entry.depth() > 0 && !mail_files::is_mail(path) {
            return Ok(());
        } else if starts_as_mail(reader.fill_buf().map_err(cannot_read)?) {
            let raw = files::read_bounded(reader, path, EMAIL_INBOUND_MAX_BYTES)?;
            add(&raw, None, None);
        } else {
            self.report.skip(path, "it does not start as a message does");
        }
        self.labels.end_file(path, is_an_mbox);
        self.files.push(path.into());
        Ok(())
    }
}
