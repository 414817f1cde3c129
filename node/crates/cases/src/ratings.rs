//! Ratings. Each is an event whose encrypted words are its score and its comment, such as `4/5 Quick`.

use crate::{
    Case,
    events::{self, By, Event, Kind},
    listing::time_cursor,
    report_sheets,
};
use budgets::{RATING_MAX_COMMENT_CHARS, RATING_MAX_PER_CASE};
use contract::{
    Refusal,
    names::RATING_PATH,
    response::{self, Page, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, conflict, invalid},
};
use mailda_directory::settings::{CONSOLE_URL, Settings};
use mailda_store::{Json, Paging, Tx};
use runtime_ids::{CaseId, MailboxId};
use sha2::{Digest, Sha256};
use std::ops::RangeInclusive;

pub const SCORES: RangeInclusive<u8> = 1..=5;
/// A score from this on is a good one.
pub const LEAST_GOOD_SCORE: u8 = 4;
const AFTER_THE_SCORE: &str = "/5";

#[derive(PartialEq)]
pub struct Rating {
    pub score: u8,
    pub comment: Option<String>,
}

impl Rating {
    pub fn new(score: u8, comment: &str) -> Result<Self> {
        if !SCORES.contains(&score) {
            return Err(invalid("E_BAD_VALUE", "no score is chosen", "A rating needs one.", "Choose one from 1 to 5."));
        }
        if comment.chars().nth(RATING_MAX_COMMENT_CHARS.size()).is_some() {
            return Err(Refusal::over_budget(RATING_MAX_COMMENT_CHARS, "the comment is too long", "Shorten it.").into());
        }
        let comment = comment.replace(|c: char| c.is_control() && c != '\n', " ").trim().to_string();
        Ok(Self { score, comment: Some(comment).filter(|comment| !comment.is_empty()) })
    }

    /// From the words of a `rated` event of `case`.
    pub fn open(tx: &Tx, case: CaseId, ciphertext: Option<&[u8]>) -> Result<Option<Self>> {
        let read = |words: String| {
            let (score, comment) = words.split_once(AFTER_THE_SCORE)?;
            Some(Self { score: score.parse().ok()?, comment: comment.strip_prefix(' ').map(String::from) })
        };
        Ok(events::open_note(tx, case, ciphertext)?.and_then(read))
    }

    pub fn shown(self, case_id: CaseId, case_number: u64, at: Time) -> response::Rating {
        parts::Rating { case_id, case_number, at: at.to_string(), score: self.score, comment: self.comment }.into()
    }
}

pub fn latest(tx: &Tx, case: CaseId) -> Result<Option<(Rating, Time)>> {
    let sql = "SELECT note_ciphertext, at FROM events WHERE case_id = $1 AND kind = 'rated' ORDER BY seq DESC LIMIT 1";
    let Some((ciphertext, at)) = tx.row::<(Option<Vec<u8>>, Time)>(sql, &[&case])? else { return Ok(None) };
    Ok(Rating::open(tx, case, ciphertext.as_deref())?.map(|rating| (rating, at)))
}

/// Newest first. A routed case's is listed where it was given.
pub fn page(tx: &Tx, mailboxes: &[MailboxId], paging: &Paging) -> Result<Page<response::Rating>> {
    let (time, id) = time_cursor(paging)?.unwrap_or((i64::MAX, ""));
    let sql = "SELECT c.id, c.number, e.at, e.note_ciphertext FROM events e CROSS JOIN cases c
        WHERE e.kind = 'rated' AND (e.at, e.case_id) < ($2, $3) AND e.is_carried = 0 AND c.id = e.case_id
        AND c.mailbox_id || '' IN (SELECT value FROM json_each($1))
        AND NOT EXISTS (SELECT 1 FROM events WHERE case_id = e.case_id AND seq > e.seq AND kind || '' = 'rated')
        ORDER BY e.at DESC, e.case_id DESC LIMIT $4";
    let rows: Vec<(CaseId, u64, Time, Option<Vec<u8>>)> =
        tx.rows(sql, &[&Json(mailboxes), &time, &id, &paging.fetch()])?;
    let Page { items, next, .. } = paging.page(rows, |(id, _, at, _)| format!("{}.{id}", at.0));
    let mut ratings = Vec::new();
    for (id, number, at, ciphertext) in items {
        ratings.extend(Rating::open(tx, id, ciphertext.as_deref())?.map(|rating| rating.shown(id, number, at)));
    }
    Ok(Page::new(ratings, next))
}

/// The case that a link was made for, given what follows [`RATING_PATH`]. It may since have been merged or routed.
pub fn case_of_link(tx: &Tx, link: &str) -> Result<Option<CaseId>> {
    let Some((id, secret)) = link.split_once('/').and_then(|(id, secret)| Some((id.parse::<CaseId>().ok()?, secret)))
    else {
        return Ok(None);
    };
    if Case::find(tx, id.as_str())?.is_none() {
        return Ok(None);
    }
    // Comparing digests takes a time that says nothing of the secret.
    let is_right = Sha256::digest(Case::get_even_if_merged(tx, id)?.rating_secret) == Sha256::digest(secret);
    Ok(is_right.then_some(id))
}

impl Case {
    /// `None` unless `console_url` is set.
    pub fn rating_url(&self, settings: &Settings) -> Option<String> {
        settings.text(CONSOLE_URL).map(|url| format!("{url}{RATING_PATH}{}/{}", self.id, self.rating_secret))
    }

    /// It changes nothing else of the case. The same rating again is no new one.
    pub fn rate(&self, tx: &Tx, by: By, rating: &Rating) -> Result {
        if latest(tx, self.id)?.is_some_and(|(last, _)| last == *rating) {
            return Ok(());
        }
        let so_far: u64 = tx.one("SELECT count(*) FROM events WHERE case_id = $1 AND kind = 'rated'", &[&self.id])?;
        if so_far >= RATING_MAX_PER_CASE.value() {
            let what = "this has been rated as often as it can be";
            return Err(conflict("E_RATED_ENOUGH", what, "The last rating stands.", "Reply to the mail to say more."));
        }
        self.replace_earlier_ratings(tx)?;
        let comment = rating.comment.as_ref().map(|comment| format!(" {comment}")).unwrap_or_default();
        let words = format!("{}{AFTER_THE_SCORE}{comment}", rating.score);
        Event { note: Some(&words), ..Event::new(Kind::Rated, by, None) }.record(tx, self.id)
    }

    /// A conversation has one rating, so those of the cases that it was routed from no longer count.
    fn replace_earlier_ratings(&self, tx: &Tx) -> Result {
        let Some(number) = self.number else { return Ok(()) };
        for earlier in Case::numbered(tx, number)?.iter().filter(|case| case.id != self.id) {
            tx.execute("UPDATE events SET is_carried = 1 WHERE case_id = $1 AND kind = 'rated'", &[&earlier.id])?;
            report_sheets::empty_at(tx, earlier.mailbox_id, number)?;
        }
        Ok(())
    }
}
