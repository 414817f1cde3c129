//! Customers. Each address has a row in `customers`, and the row of a customer's main address holds their record.

pub mod blocks;
pub mod companies;
pub mod editing;
pub mod upgrade;

pub use crate::table::of_customers as cases;
use companies::Company;
use contract::response::{self, Page, parts};
use mailda_base::error::Result;
use mailda_mime::address;
use mailda_rules::customers::{address_key, name_in_mail};
use mailda_store::{Arguments, Json, Lookup, Paging, Tx, stored};
use runtime_ids::MailboxId;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

/// What is encrypted of a customer.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub name: Option<String>,
    /// The first name that their own mail gave.
    pub name_in_mail: Option<String>,
    pub tier: Option<String>,
    pub language: Option<String>,
    pub note: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Customer {
    /// The main one first.
    pub addresses: Vec<String>,
    pub record: Record,
    /// The key of the company that staff chose.
    pub chosen_company: Option<String>,
    pub is_stored: bool,
}

stored! {
    #[derive(Clone, PartialEq)]
    struct Row {
        address: String = "m.address",
        company_key: Option<String> = "m.company_key",
        ciphertext: Option<Vec<u8>> = "m.record_ciphertext",
        others: Json<Vec<String>> = "(SELECT json_group_array(address) FROM customers
            WHERE main_address = m.address AND main_address <> address)",
    }
}

fn binding(address: &str) -> String {
    format!("customer/{address}")
}

impl Row {
    fn open(self, tx: &Tx) -> Result<Customer> {
        let Self { address, company_key, ciphertext, others: Json(mut others) } = self;
        let json = ciphertext.map(|it| tx.vault.decrypt(&binding(&address), &it)).transpose()?;
        let record = json.map(|json| serde_json::from_slice(&json)).transpose()?.unwrap_or_default();
        others.sort();
        Ok(Customer {
            addresses: [vec![address], others].concat(),
            record,
            chosen_company: company_key,
            is_stored: true,
        })
    }
}

/// A row's key is its address, for a customer who has only one.
fn row_of(key: &str) -> Lookup<Row> {
    let source = "customers a JOIN customers m ON m.address = a.main_address";
    Lookup::new(format!("{} WHERE a.address = $1", Row::COLUMNS.of(source)), &[&key]).of_keys([key.into()])
}

/// Reads in one round trip what [`Customer::at`] will want.
pub(crate) fn read_ahead<'a>(tx: &Tx, addresses: impl Iterator<Item = &'a str>) -> Result {
    tx.read_ahead(addresses.map(|address| row_of(&address_key(address))))
}

impl Customer {
    /// An address that nothing is known of has an empty record, which is not stored.
    pub fn at(tx: &Tx, address: &str) -> Result<Self> {
        tx.look_up(row_of(&address_key(address)))?.pop().map_or_else(|| Ok(Self::unknown(address)), |row| row.open(tx))
    }

    pub fn unknown(address: &str) -> Self {
        Self {
            addresses: vec![address_key(address)],
            record: Record::default(),
            chosen_company: None,
            is_stored: false,
        }
    }

    pub fn main_address(&self) -> &str {
        self.addresses.first().map_or("", String::as_str)
    }

    pub fn name(&self) -> Option<&String> {
        self.record.name.as_ref().or(self.record.name_in_mail.as_ref())
    }

    /// The one that staff chose, or else the first that claims the domain of one of their addresses.
    pub fn company(&self, tx: &Tx) -> Result<Option<Company>> {
        match &self.chosen_company {
            Some(key) => Company::find(tx, key),
            None => Company::claiming(tx, &Vec::from_iter(self.addresses.iter().map(|it| address::domain(it)))),
        }
    }

    pub fn tier(&self, company: Option<&Company>) -> Option<String> {
        self.record.tier.clone().or_else(|| company?.tier.clone())
    }

    pub fn shown(self, tx: &Tx) -> Result<response::Customer> {
        let company = self.company(tx)?;
        let shown = parts::Customer {
            address: self.main_address().into(),
            name: self.name().cloned(),
            tier: self.tier(company.as_ref()),
            blocked: blocks::covering(tx, &self.addresses)?.is_some(),
            owner: company.as_ref().and_then(|company| company.owner.clone()),
            company: company.map(|company| company.name),
            addresses: self.addresses,
            own_tier: self.record.tier,
            language: self.record.language,
            note: self.record.note,
        };
        Ok(shown.into())
    }

    fn save(&self, tx: &Tx) -> Result {
        self.insert(tx, "UPDATE SET company_key = $3, record_ciphertext = $4")
    }

    /// `on_conflict` is the SQL for what to do if they are stored already.
    fn insert(&self, tx: &Tx, on_conflict: &str) -> Result {
        let address = self.main_address();
        let ciphertext = tx.vault.encrypt(&binding(address), &serde_json::to_vec(&self.record)?)?;
        let sql = &format!(
            "INSERT INTO customers (address, main_address, domain, company_key, record_ciphertext)
             VALUES ($1, $1, $2, $3, $4) ON CONFLICT (address) DO {on_conflict}"
        );
        let arguments: Arguments = &[&address, &address::domain(address), &self.chosen_company, &ciphertext];
        if self.addresses.len() == 1 { tx.execute_on(address, sql, arguments) } else { tx.execute(sql, arguments) }
    }
}

/// The company's name and the tier of each of many addresses that is a customer's, in two queries.
pub fn companies_and_tiers(tx: &Tx, addresses: &[&String]) -> Result<HashMap<String, [Option<String>; 2]>> {
    let sql = format!(
        "SELECT a.address, {} FROM customers a JOIN customers m ON m.address = a.main_address
         WHERE a.address IN (SELECT value FROM json_each($1))",
        Row::COLUMNS
    );
    let rows = tx.rows::<(String, Row)>(&sql, &[&Json(addresses)])?.into_iter();
    // One damaged record must not keep a report from everyone.
    let customers = Vec::from_iter(rows.filter_map(|(address, row)| Some((address, row.open(tx).ok()?))));
    let keys = Vec::from_iter(customers.iter().filter_map(|(_, it)| it.chosen_company.as_ref()));
    let domains = Vec::from_iter(customers.iter().flat_map(|(_, it)| &it.addresses).map(|it| address::domain(it)));
    let companies = Company::all_of(tx, &keys, &domains)?;
    let standing = |(address, customer): &(String, Customer)| {
        let company = match &customer.chosen_company {
            Some(key) => companies.get(key),
            None => customer.addresses.iter().find_map(|it| companies.get(&format!("@{}", address::domain(it)))),
        };
        (address.clone(), [company.map(|company| company.name.clone()), customer.tier(company)])
    };
    Ok(customers.iter().map(standing).collect())
}

/// Makes someone a customer if they are none yet, and keeps the first name that their mail gives.
pub fn meet(tx: &Tx, address: &str, name: Option<&str>) -> Result {
    if address::require(address).is_err() {
        return Ok(());
    }
    tx.off_the_meter(|| {
        let mut customer = match Customer::at(tx, address) {
            // A damaged record must not keep their mail from being filed.
            Err(error) if error.is_damage() => return Ok(()),
            found => found?,
        };
        let name = name.and_then(name_in_mail).filter(|_| customer.record.name_in_mail.is_none());
        if customer.is_stored && name.is_none() {
            return Ok(());
        }
        customer.record.name_in_mail = name;
        // Another mailbox's batch may have stored them since they were looked up.
        if customer.is_stored { customer.save(tx) } else { customer.insert(tx, "NOTHING") }
    })
}

/// Whose customers someone may see.
pub struct Visibility {
    pub mailboxes: Vec<MailboxId>,
    /// Whether they also see those who have no case anywhere, as an administrator does.
    pub sees_those_without_cases: bool,
}

/// SQL for the main addresses of those who may be in the company `$1`. [`Customer::company`] decides.
const PERHAPS_OF_COMPANY: &str = "SELECT address FROM customers WHERE company_key = $1
    UNION SELECT a.main_address FROM company_domains d JOIN customers a ON a.domain = d.domain
    WHERE d.company_key = $1";

impl Visibility {
    /// Any member can open a case with any address. So of a customer who has written, only those cases count.
    pub fn includes(&self, tx: &Tx, customer: &Customer) -> Result<bool> {
        let written_to = cases::mailboxes_written_to(tx, &customer.addresses)?;
        let mailboxes = if written_to.is_empty() { cases::mailboxes(tx, &customer.addresses)? } else { written_to };
        let has_a_readable_case = mailboxes.iter().any(|mailbox| self.mailboxes.contains(mailbox));
        Ok(has_a_readable_case || (mailboxes.is_empty() && self.sees_those_without_cases))
    }

    /// By main address. `containing` is part of any of their addresses.
    pub fn page(&self, tx: &Tx, company: Option<&str>, containing: &str, paging: &Paging) -> Result<Page<Customer>> {
        let of_company =
            if company.is_some() { format!("m.address IN ({PERHAPS_OF_COMPANY})") } else { "$1 = ''".into() };
        let sql = format!(
            "SELECT {} FROM customers m WHERE {of_company} AND m.address > $2 AND m.address = m.main_address
             AND (instr(m.address, $3) > 0 OR m.address IN (
                SELECT main_address FROM customers WHERE main_address <> address AND instr(address, $3) > 0
             )) ORDER BY m.address LIMIT $4",
            Row::COLUMNS
        );
        let containing = address::fold(containing);
        let mut after = if paging.is_first() { String::new() } else { paging.below().into() };
        let mut found = Vec::new();
        while found.len() < paging.fetch() as usize {
            let rows: Vec<Row> =
                tx.rows(&sql, &[&company.unwrap_or_default(), &after, &containing, &paging.fetch()])?;
            let Some(last) = rows.last() else { break };
            after.clone_from(&last.address);
            for row in rows {
                let customer = row.open(tx)?;
                let is_of_company = company.is_none() || customer.company(tx)?.map(|it| it.key).as_deref() == company;
                if is_of_company && self.includes(tx, &customer)? {
                    found.push(customer);
                }
            }
        }
        Ok(paging.page(found, |customer| customer.main_address().to_string()))
    }
}

/// Every address of those who may be in a company.
fn addresses_near_company(tx: &Tx, key: &str) -> Result<Vec<String>> {
    let sql = format!(
        "{PERHAPS_OF_COMPANY} UNION SELECT address FROM customers
         WHERE main_address <> address AND main_address IN ({PERHAPS_OF_COMPANY})"
    );
    tx.rows(&sql, &[&key])
}

/// Deletes a customer's record, and any block of their addresses.
pub fn erase(tx: &Tx, customer: &Customer) -> Result {
    let addresses = Json(&customer.addresses);
    tx.execute("DELETE FROM blocks WHERE sender IN (SELECT value FROM json_each($1))", &[&addresses])?;
    tx.execute("DELETE FROM customers WHERE address IN (SELECT value FROM json_each($1))", &[&addresses])
}

/// For the senders of mail that has been erased. A record goes with its customer's last case, unless staff have added
/// to it.
pub fn erase_those_made_by_mail(tx: &Tx, addresses: &[String]) -> Result {
    for address in BTreeSet::from_iter(addresses) {
        let customer = Customer::at(tx, address)?;
        let is_from_mail_alone = Record { name_in_mail: None, ..customer.record.clone() } == Record::default()
            && customer.chosen_company.is_none()
            && customer.addresses.len() == 1;
        if is_from_mail_alone && cases::mailboxes(tx, &customer.addresses)?.is_empty() {
            tx.execute("DELETE FROM customers WHERE address = $1", &[&customer.main_address()])?;
        }
    }
    Ok(())
}
