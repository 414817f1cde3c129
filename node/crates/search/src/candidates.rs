//! The items that may answer a query, by the index alone. Nothing is opened.

use crate::{items, query::Query, terms, terms::Key};
use budgets::LIST_FEW_CASES;
use mailda_base::error::Result;
use mailda_cases::goes_on_in;
use mailda_store::{Arguments, Dialects, Json, Stored, Tx};
use runtime_ids::{CaseId, MailboxId};

/// A routed conversation is found in the last of its cases that the user may read.
fn is_wanted() -> String {
    format!("{FITS_THE_QUERY} AND NOT {}", goes_on_in("$3"))
}

const FITS_THE_QUERY: &str = "
    c.mailbox_id IN (SELECT value FROM json_each($3)) AND c.state IN (SELECT value FROM json_each($4))
    AND c.folder IN (SELECT value FROM json_each($5)) AND ($6 IS NULL OR c.assignee_id = $6)
    AND ($7 = 0 OR c.snoozed_until IS NOT NULL)
    AND ($8 = 0 OR $8 = (SELECT count(*) FROM case_labels WHERE case_id = c.id
    AND name IN (SELECT value FROM json_each($9))))";

pub(crate) struct Candidates<'a> {
    tx: &'a Tx<'a>,
    key: &'a Key,
    query: &'a Query,
    mailboxes: &'a [MailboxId],
    user: &'a str,
    /// Where a query has no word and fits few cases, it is quicker to start from those than from every item.
    few_cases: Option<Vec<CaseId>>,
}

impl<'a> Candidates<'a> {
    pub(crate) fn new(
        tx: &'a Tx,
        key: &'a Key,
        query: &'a Query,
        mailboxes: &'a [MailboxId],
        user: &'a str,
    ) -> Result<Self> {
        let candidates = Self { tx, key, query, mailboxes, user, few_cases: None };
        let has_no_word = query.terms.is_empty() && query.facts.is_empty();
        Ok(Self { few_cases: if has_no_word { candidates.cases_if_few()? } else { None }, ..candidates })
    }

    fn cases_if_few(&self) -> Result<Option<Vec<CaseId>>> {
        let label = self.query.labels.first();
        let cases = |index, filter| format!("cases c {} WHERE {filter}", self.tx.index_hint(index));
        let source = match self.query {
            Query { is_snoozed: true, .. } => cases("cases_snoozed", "c.snoozed_until IS NOT NULL"),
            _ if label.is_some() => "case_labels l CROSS JOIN cases c
                WHERE c.id = l.case_id AND l.mailbox_id IN (SELECT value FROM json_each($3)) AND l.name = $1"
                .into(),
            Query { is_mine: true, .. } => cases("cases_held", "c.assignee_id = $6"),
            _ => cases("cases_listed", "TRUE"),
        };
        let sql = format!("SELECT c.id FROM {source} AND {} LIMIT $2", is_wanted());
        let cases = self.select(&sql, &[&label, &LIST_FEW_CASES.value()], &[])?;
        Ok(Some(cases).filter(|cases| cases.len() < LIST_FEW_CASES.size()))
    }

    /// The place, case and id of each, newest first.
    pub(crate) fn below(&self, place: i64, most: u32) -> Result<Vec<(i64, CaseId, String)>> {
        let places: Arguments = &[&self.query.after.map_or(0, items::first_place), &place];
        let sql = |source: &str, place: &str| {
            let is_wanted = is_wanted();
            format!(
                "SELECT i.place, c.id, i.about_id FROM {source} AND {place} >= $10 AND {place} < $11 AND {is_wanted}
                 ORDER BY {place} DESC LIMIT $2"
            )
        };
        match &self.few_cases {
            Some(cases) => {
                let source = format!(
                    "search_items i {} CROSS JOIN cases c
                     WHERE c.id = i.case_id AND i.case_id IN (SELECT value FROM json_each($1))",
                    self.tx.index_hint("search_items_once")
                );
                self.select(&sql(&source, "i.place"), &[&Json(cases), &most], places)
            }
            None => {
                let fits =
                    self.tx.choose(Dialects { sqlite: "search_words MATCH $1", postgres: "words @@ as_query($1)" });
                let source = format!(
                    "search_words CROSS JOIN search_items i CROSS JOIN cases c
                     WHERE i.place = search_words.rowid AND c.id = i.case_id AND {fits}"
                );
                self.select(&sql(&source, "search_words.rowid"), &[&self.expression(), &most], places)
            }
        }
    }

    /// The cases whose fields may fit, those that were set last first.
    pub(crate) fn by_their_fields(&self, most: u64) -> Result<Vec<CaseId>> {
        let fits = self.tx.choose(Dialects { sqlite: "search_words MATCH $1", postgres: "words @@ as_query($1)" });
        let is_wanted = is_wanted();
        let sql = format!(
            "SELECT c.id FROM search_words CROSS JOIN search_items i CROSS JOIN cases c
             WHERE i.place = search_words.rowid AND c.id = i.case_id AND {fits} AND i.about_id = c.id AND {is_wanted}
             ORDER BY search_words.rowid DESC LIMIT $2"
        );
        self.select(&sql, &[&self.expression(), &most], &[])
    }

    fn expression(&self) -> String {
        let Self { key, query, mailboxes, .. } = self;
        let any_mailbox = Vec::from_iter(mailboxes.iter().map(|id| key.hash(&terms::fact("mailbox", id.as_str()))));
        let all = query.terms.iter().chain(&query.facts).map(|term| key.hash(term));
        Vec::from_iter(all.chain([format!("({})", any_mailbox.join(" OR "))])).join(" AND ")
    }

    /// Puts the arguments of [`is_wanted`] between the others.
    fn select<T: Stored>(&self, sql: &str, before: Arguments, after: Arguments) -> Result<Vec<T>> {
        let Query { labels, states, folders, is_mine, is_snoozed, .. } = self.query;
        let wanted: Arguments = &[
            &Json(self.mailboxes),
            &Json(states),
            &Json(folders),
            &is_mine.then_some(self.user),
            is_snoozed,
            &(labels.len() as u64),
            &Json(labels),
        ];
        self.tx.rows(sql, &[before, wanted, after].concat())
    }
}
