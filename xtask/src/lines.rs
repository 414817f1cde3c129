//! Refuses long lines of source code. rustfmt does not: it silently skips any expression that holds one.

use crate::Result;
use std::{fs, path::Path};

/// The same as `max_width` in `rustfmt.toml`.
const MAX_COLUMNS: usize = 120;
const EXTENSIONS: [&str; 5] = ["rs", "js", "py", "css", "sql"];
/// Folders of build output, other people's code and scratch work. Hidden folders are skipped too.
const SKIPPED_FOLDERS: [&str; 3] = ["target", "node_modules", "wip"];
/// These can never be edited.
const RELEASED_MIGRATIONS: [&str; 3] =
    ["migrations/0001_first.sql", "migrations/0002_desk.sql", "migrations/postgres/0002_whole.sql"];

pub(crate) fn check(root: &Path) -> Result {
    let mut found = Vec::new();
    find_long_lines(root, Path::new(""), &mut found)?;
    if found.is_empty() {
        return Ok(());
    }
    let fix = "Wrap them. In a Rust string, end a line with `\\`.";
    Err(format!("{}\nLines over {MAX_COLUMNS} columns: {}. {fix}", found.join("\n"), found.len()).into())
}

/// Adds `FILE:LINE: N columns` for each long line in `folder`, which is relative to `root`.
fn find_long_lines(root: &Path, folder: &Path, found: &mut Vec<String>) -> Result {
    let mut entries = fs::read_dir(root.join(folder))?.collect::<std::io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name().to_string_lossy().into_owned();
        let path = folder.join(entry.file_name());
        let file_type = entry.file_type()?;
        if file_type.is_dir() && !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&name.as_str()) {
            find_long_lines(root, &path, found)?;
        } else if file_type.is_file() && is_checked(&path) {
            let text = fs::read_to_string(entry.path()).map_err(|error| format!("{}: {error}", path.display()))?;
            for (number, line) in (1..).zip(text.lines()) {
                let columns = line.chars().count();
                if columns > MAX_COLUMNS {
                    found.push(format!("{}:{number}: {columns} columns", path.display()));
                }
            }
        }
    }
    Ok(())
}

fn is_checked(file: &Path) -> bool {
    let is_source = file.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension == *known));
    is_source && !RELEASED_MIGRATIONS.iter().any(|released| file.ends_with(released))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_long_lines_of_editable_source_are_refused() {
        let root = tempfile::tempdir().unwrap();
        let write = |file: &str, line: &str| {
            let path = root.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("short\r\n{line}\r\n")).unwrap();
        };
        let long = "x".repeat(MAX_COLUMNS + 1);
        write("src/fits.rs", &"é".repeat(MAX_COLUMNS));
        for skipped in ["page.md", "target/a.rs", ".venv/a.py", "store/migrations/0002_desk.sql"] {
            write(skipped, &long);
        }
        check(root.path()).unwrap();

        let refused = ["a.css", "a.js", "a.py", "src/deep/a.rs", "store/migrations/0003_next.sql"];
        for file in refused {
            write(file, &long);
        }
        let report = check(root.path()).unwrap_err().to_string();
        let listed = refused.map(|file| format!("{file}:2: 121 columns\n")).concat();
        assert!(report.starts_with(&format!("{listed}Lines over 120 columns: 5.")), "{report}");
    }
}
