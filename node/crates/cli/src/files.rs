//! Reads users' files, never further than it takes to see that one is too large.

use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{D1_MAX_ROW_BYTES, SEND_MAX_ATTACHMENT_BYTES};
use butler_ast::Format;
use contract::Upload;
pub(crate) use mailda_authoring::examination::Document;
use mailda_base::error::{Error, Result, invalid};
use std::{
    fmt::Display,
    fs::File,
    io::{self, BufRead, IsTerminal, Read},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

pub(crate) const UNREADABLE: &str = "E_FILE_UNREADABLE";

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Error {
    invalid(
        UNREADABLE,
        format!("{} cannot be read: {cause}", path.display()),
        "Nothing was done with it.",
        "Check its name and its permissions.",
    )
}

pub(crate) fn open(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| unreadable(path, error))?)
    })
}

pub(crate) fn read_bytes(path: &Path, limit: budgets::Budget) -> Result<Vec<u8>> {
    read_bounded(open(path)?, path, limit)
}

/// Twice the limit leaves room for UTF-16 or an mbox line, and whoever takes the bytes refuses what is over.
pub(crate) fn read_bounded(reader: impl Read, path: &Path, limit: budgets::Budget) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(2 * (limit.value() + 2)).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    Ok(bytes)
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = read_bytes(path, D1_MAX_ROW_BYTES)?;
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed && text.len() <= D1_MAX_ROW_BYTES.size() {
        let what = format!("{} is not {} text", path.display(), encoding.name());
        return Err(invalid(
            UNREADABLE,
            what,
            "A guess at its encoding could change what a reply says.",
            "Save it as UTF-8.",
        ));
    }
    Ok(text.into_owned())
}

/// It stops once it has more than a Node would take.
pub(crate) fn read_uploads(paths: &[PathBuf]) -> Result<Vec<Upload>> {
    let mut uploads = Vec::new();
    let mut bytes = 0;
    for path in paths {
        let content = read_bytes(path, SEND_MAX_ATTACHMENT_BYTES)?;
        uploads.push(Upload::new(path.file_name().unwrap_or_default().to_string_lossy(), STANDARD.encode(&content)));
        bytes += content.len();
        if bytes > SEND_MAX_ATTACHMENT_BYTES.size() {
            break;
        }
    }
    Ok(uploads)
}

/// The next line of standard input, without its end.
pub(crate) fn read_line() -> Result<String> {
    let mut line = Vec::new();
    let read = io::stdin().lock().take(D1_MAX_ROW_BYTES.value()).read_until(b'\n', &mut line);
    let line = read.and_then(|_| String::from_utf8(line).map_err(io::Error::other));
    let line = line.map_err(|error| unreadable(Path::new("standard input"), error))?;
    Ok(line.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}

/// Likewise, but a terminal is asked for it and does not show it.
pub(crate) fn read_secret(name: &str) -> Result<String> {
    if !io::stdin().is_terminal() {
        return read_line();
    }
    rpassword::prompt_password(format!("The {name}: ")).map_err(|error| unreadable(Path::new("the terminal"), error))
}

/// Reads a Butler, a policy or a test file.
pub(crate) fn read_document(path: &Path, format: Option<Format>) -> Result<Document> {
    if path.is_dir() {
        let what = format!("{} is a folder", path.display());
        return Err(invalid(UNREADABLE, what, "This command takes one document.", "Name a file in it."));
    }
    let format = format.or(Format::of_path(path)).unwrap_or(Format::Yaml);
    Ok(Document { name: path.display().to_string(), text: read_text(path)?, format })
}

/// A folder that does not exist is empty too.
pub(crate) fn require_empty(folder: &Path) -> Result {
    if std::fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        let what = format!("{} is not empty", folder.display());
        return Err(mailda_base::error::conflict(
            "E_FILE_EXISTS",
            what,
            "Nothing is written over.",
            "Name a new folder.",
        ));
    }
    Ok(())
}

/// Every wanted file under `path` in name order, less what is hidden. A file is itself.
pub(crate) fn walk(path: &Path, is_wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let is_hidden =
        |found: &Path| found != path && found.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
    let mut found = Vec::new();
    let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| !is_hidden(entry.path())) {
        let entry = match entry {
            // An editor's lock file is a hidden link that leads nowhere.
            Err(error) if error.path().is_some_and(is_hidden) => continue,
            entry => entry.map_err(|error| unreadable(path, error))?,
        };
        if entry.file_type().is_file() && is_wanted(entry.path()) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}
