//! Answers a query, newest first.

use crate::{candidates::Candidates, items, items::Item, query::Query, terms::Key, words};
use budgets::{SEARCH_MAX_EXAMINED_BYTES, SEARCH_MAX_EXAMINED_ITEMS, SEARCH_SNIPPET_CHARS, SEARCH_SNIPPET_LEAD_CHARS};
use contract::response::{Found, Hit, parts};
use mailda_base::error::{Result, no_such};
use mailda_cases::Case;
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{Paging, Tx};
use runtime_ids::{CaseId, MailboxId};

struct Search<'a> {
    tx: &'a Tx<'a>,
    query: Query,
    mailboxes: Vec<MailboxId>,
    user: &'a str,
}

/// `readable` are the mailboxes whose mail the user with this id may read.
pub fn find(tx: &Tx, text: &str, readable: Vec<MailboxId>, user: &str, paging: &Paging) -> Result<Found> {
    let query = Query::read(tx, text)?;
    let named = |name: &String| {
        Mailbox::find(tx, name)?
            .map(|mailbox| mailbox.id)
            .filter(|id| readable.contains(id))
            .ok_or_else(|| no_such("mailbox", name))
    };
    let mailboxes = if query.mailboxes.is_empty() {
        readable.clone()
    } else {
        query.mailboxes.iter().map(named).collect::<Result<_>>()?
    };
    let behind = mailda_cases::search_backlog::has_any_in(tx, &mailboxes)?;
    let (items, next) = match Key::find(tx)?.filter(|_| !mailboxes.is_empty()) {
        Some(key) => Search { tx, query, mailboxes, user }.page(&key, paging)?,
        None => (Vec::new(), None),
    };
    Ok(parts::Found { items, next: next.map(|place| place.to_string()), behind }.into())
}

/// The cases of the newest mail from an address. It opens nothing, so the caller checks whose each is.
pub fn cases_from(tx: &Tx, address: &str, mailboxes: Vec<MailboxId>, most: u32) -> Result<Vec<CaseId>> {
    let Some((key, query)) = Key::find(tx)?.zip(Query::read(tx, &format!("from:{address}")).ok()) else {
        return Ok(Vec::new());
    };
    let candidates = Candidates::new(tx, &key, &query, &mailboxes, "")?;
    Ok(candidates.below(i64::MAX, most)?.into_iter().map(|(_, case, _)| case).collect())
}

impl Search<'_> {
    /// The hits, and the place to go on below.
    fn page(&self, key: &Key, paging: &Paging) -> Result<(Vec<Hit>, Option<i64>)> {
        let cursor = paging.number()?.and_then(|place| place.try_into().ok());
        let mut below = cursor.into_iter().chain(self.query.before.map(items::first_place)).min().unwrap_or(i64::MAX);
        let all = Candidates::new(self.tx, key, &self.query, &self.mailboxes, self.user)?;
        let mut hits = Vec::new();
        let mut examined = 0;
        let mut bytes = 0;
        loop {
            let candidates = all.below(below, paging.fetch())?;
            let are_the_last = candidates.len() < paging.fetch() as usize;
            for (place, case, id) in candidates {
                let is_spent =
                    examined >= SEARCH_MAX_EXAMINED_ITEMS.value() || bytes >= SEARCH_MAX_EXAMINED_BYTES.value();
                if is_spent || hits.len() + 1 == paging.fetch() as usize {
                    return Ok((hits, Some(below)));
                }
                let case = Case::get(self.tx, case)?;
                let item = Item::load(self.tx, &case, &id)?;
                (below, examined, bytes) = (place, examined + 1, bytes + item.as_ref().map_or(0, |item| item.bytes));
                hits.extend(item.filter(|item| self.fits(item)).map(|item| self.hit(place, case, &id, item)));
            }
            if are_the_last {
                return Ok((hits, None));
            }
        }
    }

    fn fits(&self, item: &Item) -> bool {
        let facts = item.facts();
        let has = |(zone, phrase): &(_, Vec<String>)| {
            item.texts(*zone).iter().any(|text| words::find(text, phrase).is_some())
        };
        self.query.facts.iter().all(|fact| facts.contains(fact)) && self.query.phrases.iter().all(has)
    }

    fn hit(&self, place: i64, case: Case, id: &str, item: Item) -> Hit {
        let start = self.query.phrases.iter().find_map(|(_, phrase)| words::find(&item.text, phrase));
        let note_id = id.parse().ok();
        let hit = parts::Hit {
            case_id: case.id,
            case_number: case.number.unwrap_or_default(),
            message_id: id.parse().ok(),
            send_id: id.parse().ok(),
            note_id,
            at: items::time_of(place).to_string(),
            snippet: snippet(&item.text, start.unwrap_or(0)),
            from: item.from.into_iter().next(),
            subject: if note_id.is_some() { case.subject } else { item.subject },
        };
        hit.into()
    }
}

fn snippet(text: &str, around: usize) -> String {
    let lead = text[..around].char_indices().nth_back(SEARCH_SNIPPET_LEAD_CHARS.size()).map(|(start, _)| start);
    let start = lead.map_or(0, |lead| text[lead..around].find(char::is_whitespace).map_or(lead, |space| lead + space));
    let mut letters = text[start..].split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let shown = String::from_iter(letters.by_ref().take(SEARCH_SNIPPET_CHARS.size()));
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if letters.next().is_some() { "…" } else { "" })
}
