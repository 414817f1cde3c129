//! `customer import`.

use budgets::{IMPORT_BATCH_ROWS, LIST_MAX_ITEMS};
use butler_ast::wording::quote;
use contract::response::{CustomersImported, parts};
use mailda_base::{
    error::{Error, Result, invalid},
    input::Input,
    spreadsheet::Spreadsheet,
};
use mailda_cases::customers::{Customer, editing::Changes};
use mailda_mime::address;
use mailda_rules::customers::address_key;
use mailda_store::{Store, Tx, audit::Audited};
use serde_json::json;
use std::{
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, RandomState},
};

/// What a column can mean, with its headings in lower case and with only their letters.
const MEANINGS: [(&str, &[&str]); 8] = [
    ("address", &["email", "emails", "emailaddress", "mail", "primaryemail", "emailadresse", "courriel", "correo"]),
    ("name", &["name", "fullname", "displayname", "customername", "contactname"]),
    ("first name", &["firstname", "givenname", "vorname", "prénom"]),
    ("last name", &["lastname", "surname", "familyname", "nachname"]),
    ("company", &["company", "companyname", "organization", "organisation", "organizationname", "firma"]),
    ("tier", &["tier"]),
    ("language", &["language", "locale", "sprache", "langue"]),
    ("note", &["note", "notes", "notiz"]),
];

fn letters(heading: &str) -> String {
    heading.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

/// For each column. Beside a column of mail addresses, "Address" is a street's.
fn meanings(header: &[String]) -> Vec<Option<&'static str>> {
    let meaning = |heading: &String| MEANINGS.iter().find(|(_, all)| all.contains(&&*letters(heading))).map(|it| it.0);
    let found = Vec::from_iter(header.iter().map(meaning));
    let lacks_addresses = !found.contains(&Some("address"));
    let or_address = |(found, heading): (Option<_>, &String)| {
        found.or((lacks_addresses && letters(heading) == "address").then_some("address"))
    };
    found.iter().copied().zip(header).map(or_address).collect()
}

/// The place of each column that means something.
struct Columns(BTreeMap<&'static str, usize>);

impl Columns {
    fn of(name: &str, header: &[String]) -> Result<Self> {
        let mut places = BTreeMap::new();
        for (place, meaning) in meanings(header).into_iter().enumerate() {
            if let Some((meaning, other)) = meaning.and_then(|it| Some((it, places.insert(it, place)?))) {
                return Err(invalid(
                    "E_FILE_AMBIGUOUS",
                    format!(
                        "in {name}, both {} and {} could be the {meaning}",
                        quote(&header[other]),
                        quote(&header[place])
                    ),
                    "A guess could give customers the wrong one. Nothing was imported.",
                    "Rename or remove one of the two columns.",
                ));
            }
        }
        Ok(Self(places))
    }

    /// An empty cell changes nothing.
    fn read(&self, row: &[String], width: usize) -> Result<(String, Changes), String> {
        if row.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err("it has more cells than the header, so a separator may need quotes around it".into());
        }
        let cell = |meaning| row.get(*self.0.get(meaning)?).filter(|cell| !cell.is_empty()).cloned();
        let given = cell("address").ok_or("it has no address")?;
        if given.matches('@').count() > 1 {
            return Err(format!("{} is more than one address", quote(&given)));
        }
        let bare =
            given.rsplit_once('<').map_or(&*given, |(_, rest)| address::bare(rest)).trim_start_matches("mailto:");
        let address = address::require(bare).map_err(|error| error.into_refusal().what)?;
        let in_parts = Vec::from_iter(["first name", "last name"].into_iter().filter_map(cell)).join(" ");
        // Beside a first name, "Name" is the last.
        let name = match (cell("name"), cell("first name"), self.0.contains_key("last name")) {
            (Some(last), Some(first), false) if !has_as_words(&last, &first) => Some(format!("{first} {last}")),
            (name, ..) => name.or(Some(in_parts).filter(|name| !name.is_empty())),
        };
        let [company, tier, language, note] = ["company", "tier", "language", "note"].map(cell);
        Ok((address_key(address), Changes { name, company, tier, language, note }))
    }
}

/// "Jansen, Jan" has "Jan", and "Jansen" does not.
fn has_as_words(name: &str, part: &str) -> bool {
    let words = |text: &str| format!(" {} ", text.replace(',', " "));
    words(name).contains(&words(part))
}

/// With no `actor` it only says what it would do.
pub fn import(store: &Store, name: &str, input: &mut dyn Input, actor: Option<&str>) -> Result<CustomersImported> {
    let fit = |row: &[String]| {
        Some(meanings(row)).filter(|it| it.contains(&Some("address"))).map(|it| it.iter().flatten().count())
    };
    let mut sheet = Spreadsheet::open(name, input, fit)?.ok_or_else(|| {
        let fix = "Put a row of headings above the customers, such as `email,name,company,tier,language,note`.";
        invalid("E_FILE_AMBIGUOUS", format!("{name} has no column headed `email`"), "Nothing was imported.", fix)
    })?;
    let columns = Columns::of(name, &sheet.header)?;
    let plan = Pass::over(store, &mut sheet, &columns, false)?;
    let Some(actor) = actor else { return Ok(plan) };
    let done = Pass::over(store, &mut sheet, &columns, true)?;
    let detail = json!({"added": done.added, "changed": done.changed});
    store.write(|tx| tx.audit(Some(actor), Audited::CustomersImported, "customer", detail))?;
    Ok(done)
}

/// A line's number, and what it says or why it cannot be read.
type Row = (u64, Result<(String, Changes), String>);

/// One reading of the whole file.
struct Pass<'a> {
    store: &'a Store,
    outcome: parts::CustomersImported,
    batch: Vec<Row>,
}

impl<'a> Pass<'a> {
    fn over(store: &'a Store, sheet: &mut Spreadsheet, columns: &Columns, done: bool) -> Result<CustomersImported> {
        let header = sheet.header.clone();
        let is_ignored =
            |(place, heading): &(usize, &String)| !heading.is_empty() && !columns.0.values().any(|it| it == place);
        let outcome = parts::CustomersImported {
            done,
            encoding: sheet.encoding.name().into(),
            columns: columns.0.iter().map(|(meaning, place)| ((*meaning).into(), header[*place].clone())).collect(),
            ignored_columns: header.iter().enumerate().filter(is_ignored).map(|(_, heading)| heading.clone()).collect(),
            added: 0,
            changed: 0,
            unchanged: 0,
            skipped: 0,
            notes: Vec::new(),
        };
        let mut pass = Self { store, outcome, batch: Vec::new() };
        // A hash of each address is all that is kept of the rows that have been read.
        let (hasher, mut first_lines) = (RandomState::new(), HashMap::new());
        sheet.each_row(|line, cells| {
            let row = columns.read(&cells, header.len()).and_then(|row| {
                match *first_lines.entry(hasher.hash_one(&row.0)).or_insert(line) {
                    first if first == line => Ok(row),
                    first => Err(format!("{} is in line {first} already", row.0)),
                }
            });
            pass.batch.push((line, row));
            if pass.batch.len() < IMPORT_BATCH_ROWS.size() { Ok(()) } else { pass.finish_batch() }
        })?;
        pass.finish_batch()?;
        Ok(pass.outcome.into())
    }

    fn finish_batch(&mut self) -> Result {
        let (store, batch, done) = (self.store, std::mem::take(&mut self.batch), self.outcome.done);
        let take_all = |tx: &Tx| batch.into_iter().try_for_each(|row| self.take(tx, row));
        if done { store.write(take_all) } else { store.read(take_all) }
    }

    fn take(&mut self, tx: &Tx, (line, row): Row) -> Result {
        let fault = match row.map(|(address, changes)| self.change(tx, &address, &changes)) {
            Ok(Err(Error::Refused(refusal))) => format!("{}. {}", refusal.what, refusal.fix),
            Ok(other) => return other,
            Err(fault) => fault,
        };
        self.outcome.skipped += 1;
        if self.outcome.notes.len() < LIST_MAX_ITEMS.size() {
            self.outcome.notes.push(format!("line {line}: {fault}"));
        }
        Ok(())
    }

    fn change(&mut self, tx: &Tx, address: &str, changes: &Changes) -> Result {
        let old = Customer::at(tx, address)?;
        let count = match (changes.applied_to(&old)? == old, old.is_stored) {
            (_, false) => &mut self.outcome.added,
            (false, true) => &mut self.outcome.changed,
            (true, true) => {
                self.outcome.unchanged += 1;
                return Ok(());
            }
        };
        *count += 1;
        if self.outcome.done { old.change(tx, changes).map(drop) } else { Ok(()) }
    }
}
