//! Refuses a link in the manual that leads to no file or no heading.

use crate::Result;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub(crate) fn check(root: &Path) -> Result {
    let mut pages = vec![root.join("README.md"), root.join("CHANGELOG.md")];
    find_pages(&root.join("docs"), &mut pages)?;
    let mut broken = Vec::new();
    for page in pages {
        for link in links(&fs::read_to_string(&page)?) {
            if !leads_somewhere(&page, &link) {
                broken.push(format!("{}: nothing is at {link}", page.strip_prefix(root)?.display()));
            }
        }
    }
    broken.sort();
    if broken.is_empty() { Ok(()) } else { Err(broken.join("\n").into()) }
}

fn find_pages(folder: &Path, pages: &mut Vec<PathBuf>) -> Result {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_pages(&path, pages)?;
        } else if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    Ok(())
}

/// The targets of a page's links and pictures, except those on the web.
fn links(page: &str) -> Vec<String> {
    let targets = Parser::new_ext(page, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    targets.filter(|target| !target.contains(':')).collect()
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if path.is_empty() { page.into() } else { page.with_file_name(path) };
    if anchor.is_empty() {
        return file.exists();
    }
    fs::read_to_string(file).is_ok_and(|text| anchors(&text).iter().any(|found| found == anchor))
}

/// The anchor that GitHub gives each heading.
fn anchors(page: &str) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut heading = String::new();
    for event in Parser::new(page) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text,
            Event::End(TagEnd::Heading(_)) => {
                let words = heading.to_lowercase().replace(' ', "-");
                anchors.push(words.chars().filter(|c| c.is_alphanumeric() || "-_".contains(*c)).collect());
            }
            _ => {}
        }
    }
    anchors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_file_and_a_missing_heading_are_refused() {
        let root = tempfile::tempdir().unwrap();
        let write = |file: &str, text: &str| fs::write(root.path().join(file), text).unwrap();
        fs::create_dir(root.path().join("docs")).unwrap();
        write("CHANGELOG.md", "[web](https://example.com/absent) and `[code](absent.md)`");
        write("README.md", "# Top\n[a](docs/a.md#a-replys-event) [b](#top) [c](docs)");
        write("docs/a.md", "## A reply's `event`\n[back](../README.md)");
        check(root.path()).unwrap();

        write("docs/a.md", "## Renamed\n\n| A |\n|---|\n| ![picture](absent.png) |");
        let expected = "README.md: nothing is at docs/a.md#a-replys-event\ndocs/a.md: nothing is at absent.png";
        assert_eq!(check(root.path()).unwrap_err().to_string(), expected);
    }
}
