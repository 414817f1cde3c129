//! Answers a query, newest first.

use crate::{candidates::Candidates, items, items::Item, query::Query, terms::Key, words::Phrase};
use budgets::{SEARCH_MAX_EXAMINED_BYTES, SEARCH_MAX_EXAMINED_ITEMS, SEARCH_SNIPPET_CHARS, SEARCH_SNIPPET_LEAD_CHARS};
use contract::response::{Found, Hit, parts};
use mailda_base::{
    clock::Time,
    error::{Result, no_such},
};
use mailda_cases::Case;
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{Paging, Tx};
use runtime_ids::{CaseId, MailboxId};

struct Search<'a> {
    tx: &'a Tx<'a>,
    query: Query,
    mailboxes: Vec<MailboxId>,
    user: &'a str,
    /// The case whose number is the whole query. Its mail may also have that number in it, as any mail may.
    numbered: Option<Case>,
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
    let number = text.trim().strip_prefix('#').and_then(|number| number.parse::<u32>().ok());
    let numbered = number.map(|number| Case::numbered(tx, number.into())).transpose()?.unwrap_or_default();
    let numbered = numbered.into_iter().rfind(|case| mailboxes.contains(&case.mailbox_id));
    let (items, next) = Search { tx, query, mailboxes, user, numbered }.page(paging)?;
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

/// The cases in which a field may have this value. It opens nothing, so the caller compares each.
pub fn cases_with_field(tx: &Tx, name: &str, value: &str, mailboxes: &[MailboxId], most: u64) -> Result<Vec<CaseId>> {
    // These come first, so that one which is indexed meanwhile is not missed.
    let mut cases = mailda_cases::search_backlog::cases_with_new_fields(tx, mailboxes, name)?;
    let query = Query::of_words(value);
    if let Some(key) = Key::find(tx)?.filter(|_| !query.terms.is_empty() && !mailboxes.is_empty()) {
        cases.extend(Candidates::new(tx, &key, &query, mailboxes, "")?.by_their_fields(most)?);
    }
    Ok(cases)
}

impl Search<'_> {
    /// The hits, and the place to go on below.
    fn page(&self, paging: &Paging) -> Result<(Vec<Hit>, Option<i64>)> {
        let cursor = paging.number()?.and_then(|place| place.try_into().ok());
        let mut below = cursor.into_iter().chain(self.query.before.map(items::first_place)).min().unwrap_or(i64::MAX);
        let numbered = self.numbered.as_ref().filter(|_| cursor.is_none());
        let mut hits = Vec::from_iter(numbered.map(|case| self.hit(case.active_at, case, "", Item::default())));
        let Some(key) = Key::find(self.tx)?.filter(|_| !self.mailboxes.is_empty()) else { return Ok((hits, None)) };
        let all = Candidates::new(self.tx, &key, &self.query, &self.mailboxes, self.user)?;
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
                let fitting = item.filter(|item| self.fits(item));
                hits.extend(fitting.map(|item| self.hit(items::time_of(place), &case, &id, item)));
            }
            if are_the_last {
                return Ok((hits, None));
            }
        }
    }

    fn fits(&self, item: &Item) -> bool {
        let facts = item.facts();
        let has = |(zone, phrase): &(_, Phrase)| item.texts(*zone).iter().any(|text| phrase.find(text).is_some());
        // A query with no word lists mail and notes.
        let is_asked_for = item.fields.is_empty() || !self.query.phrases.is_empty();
        is_asked_for && self.query.facts.iter().all(|fact| facts.contains(fact)) && self.query.phrases.iter().all(has)
    }

    fn hit(&self, at: Time, case: &Case, id: &str, item: Item) -> Hit {
        let message_id = id.parse().ok();
        let send_id = id.parse().ok();
        let is_mail = (message_id.is_some() || send_id.is_some()) && !item.is_rejection;
        let note_id = id.parse().ok();
        let snippet = self.what_matched(&item);
        let hit = parts::Hit {
            case_id: case.id,
            case_number: case.number.unwrap_or_default(),
            message_id,
            send_id,
            note_id,
            is_rejection: item.is_rejection,
            at: at.to_string(),
            snippet,
            from: item.from.into_iter().next().or_else(|| case.correspondent.clone()),
            from_name: item.from_name,
            subject: if is_mail { item.subject } else { case.subject.clone() },
        };
        hit.into()
    }

    /// A hit shows its subject and its sender anyway, so a match there leaves the start of the text.
    fn what_matched(&self, item: &Item) -> String {
        let start_in = |text: &str| self.query.phrases.iter().find_map(|(_, phrase)| phrase.find(text));
        let labelled = |label: &str, text: &str| Some(format!("{label}: {}", snippet(text, start_in(text)?)));
        let is_shown_anyway = || item.from.iter().chain([&item.subject]).any(|text| start_in(text).is_some());
        start_in(&item.text)
            .map(|start| snippet(&item.text, start))
            .or_else(|| item.fields.iter().find_map(|(name, value)| labelled(name, value)))
            .or_else(|| item.file_names.iter().find_map(|name| labelled("File", name)))
            .or_else(|| item.to.iter().filter(|_| !is_shown_anyway()).find_map(|address| labelled("To", address)))
            .unwrap_or_else(|| snippet(&item.text, 0))
    }
}

fn snippet(text: &str, around: usize) -> String {
    let lead = text[..around].char_indices().nth_back(SEARCH_SNIPPET_LEAD_CHARS.size()).map(|(start, _)| start);
    let start = lead.map_or(0, |lead| text[lead..around].find(char::is_whitespace).map_or(lead, |space| lead + space));
    let mut letters = text[start..].split_whitespace().flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let shown = String::from_iter(letters.by_ref().take(SEARCH_SNIPPET_CHARS.size()));
    format!("{}{shown}{}", if start > 0 { "…" } else { "" }, if letters.next().is_some() { "…" } else { "" })
}
