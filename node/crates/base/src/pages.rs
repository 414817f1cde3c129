//! Reads a whole list from a source that gives it a page at a time.

use crate::error::Result;
use contract::response::Page;

/// `page_after` is given the cursor of the page before, and `None` at first.
pub fn all_pages<T>(mut page_after: impl FnMut(Option<String>) -> Result<Page<T>>) -> Result<Vec<T>> {
    let mut page = page_after(None)?;
    let mut all = page.items;
    while page.next.is_some() {
        page = page_after(page.next)?;
        all.extend(page.items);
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_each_cursor() {
        let page_after = |after: Option<String>| {
            let length = after.map_or(0, |cursor| cursor.len());
            Ok(Page::new(vec![length], (length < 2).then(|| "x".repeat(length + 1))))
        };
        assert_eq!(all_pages(page_after).unwrap(), [0, 1, 2]);
    }
}
