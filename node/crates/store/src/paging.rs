//! Lists are read a page at a time, by key and never by offset where they can be long.

use budgets::{LIST_DEFAULT_ITEMS, LIST_MAX_ITEMS};
use contract::{Refusal, response::Page};
use mailda_base::error::{Result, invalid};

pub struct Paging {
    limit: u32,
    after: Option<String>,
}

impl Paging {
    pub fn new(limit: Option<u32>, after: Option<String>) -> Result<Self> {
        match limit.unwrap_or(LIST_DEFAULT_ITEMS.value() as u32) {
            0 => Err(invalid("E_BAD_REQUEST", "`limit` is 0", "A page holds at least one item.", "Give 1 or more.")),
            limit if u64::from(limit) > LIST_MAX_ITEMS.value() => {
                let mut refusal = Refusal::over_budget(
                    LIST_MAX_ITEMS,
                    format!("`limit` is {limit}"),
                    "Ask for fewer, and follow `next`.",
                );
                // The request itself is small.
                refusal.kind = contract::RefusalKind::Invalid;
                Err(refusal.into())
            }
            limit => Ok(Self { limit, after }),
        }
    }

    pub fn is_first(&self) -> bool {
        self.after.is_none()
    }

    /// What every id on this page is less than.
    pub fn below(&self) -> &str {
        // It sorts after every id.
        self.after.as_deref().unwrap_or("~")
    }

    /// The cursor of a list that is keyed by number.
    pub fn number(&self) -> Result<Option<u64>> {
        let not_ours = |_| {
            invalid(
                "E_BAD_REQUEST",
                "`after` is not a cursor of this list",
                "Only the list can make one.",
                "Give the `next` of the page before.",
            )
        };
        self.after.as_ref().map(|after| after.parse().map_err(not_ours)).transpose()
    }

    /// One more than fits, which shows whether there is another page.
    pub fn fetch(&self) -> u32 {
        self.limit + 1
    }

    pub fn page<T, C: ToString>(&self, mut items: Vec<T>, cursor: impl Fn(&T) -> C) -> Page<T> {
        let has_more = items.len() > self.limit as usize;
        items.truncate(self.limit as usize);
        let next = items.last().filter(|_| has_more).map(|last| cursor(last).to_string());
        Page::new(items, next)
    }

    /// A page of a list that is short enough to read whole.
    pub fn slice<T>(&self, all: Vec<T>) -> Result<Page<T>> {
        let skipped = self.number()?.unwrap_or(0);
        let items = all.into_iter().skip(skipped as usize).take(self.fetch() as usize).collect();
        Ok(self.page(items, |_| skipped + u64::from(self.limit)))
    }
}
