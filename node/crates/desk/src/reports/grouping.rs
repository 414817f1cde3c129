//! How a report is broken down.

use super::stories::Story;
use butler_ast::wording::quote;
use foldhash::HashMap;
use jiff::tz::TimeZone;
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_cases::fields;
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_store::{Json, Tx};
use runtime_ids::CaseId;

pub enum Grouping {
    Day,
    Assignee,
    Label,
    Butler,
    Field(String),
}

/// What it takes to name a case's groups.
pub enum Keys {
    Days(TimeZone),
    /// Names by id.
    Handlers(HashMap<String, String>),
    ByCase(HashMap<CaseId, Vec<String>>),
}

impl Grouping {
    pub fn named(text: &str) -> Result<Self> {
        Ok(match &*text.trim().to_lowercase() {
            "day" => Self::Day,
            "assignee" => Self::Assignee,
            "label" => Self::Label,
            "butler" => Self::Butler,
            other => Self::Field(other.strip_prefix("field:").map(String::from).ok_or_else(|| {
                let fix = "Give `day`, `assignee`, `label`, `butler` or `field:NAME`.";
                invalid("E_BAD_REQUEST", format!("a report cannot be by {}", quote(text)), "Nothing was counted.", fix)
            })?),
        })
    }

    pub fn heading(&self) -> &str {
        match self {
            Self::Day => "day",
            Self::Assignee => "assignee",
            Self::Label => "label",
            Self::Butler => "butler",
            Self::Field(name) => name,
        }
    }

    pub fn keys(&self, tx: &Tx, mailboxes: &[Mailbox]) -> Result<Keys> {
        let mut by_case: HashMap<CaseId, Vec<String>> = HashMap::default();
        let mut add = |(case, key): (CaseId, String)| {
            let keys = by_case.entry(case).or_default();
            if !keys.contains(&key) {
                keys.push(key);
            }
            Ok(())
        };
        let ids = Json(Vec::from_iter(mailboxes.iter().map(|mailbox| mailbox.id)));
        match self {
            Self::Day => return Ok(Keys::Days(Settings::load(tx)?.time_zone())),
            Self::Assignee => {
                return Ok(Keys::Handlers(
                    tx.rows::<(_, _)>("SELECT id, name FROM principals", &[])?.into_iter().collect(),
                ));
            }
            Self::Label => tx.each(
                "SELECT case_id, name FROM case_labels WHERE mailbox_id IN (SELECT value FROM json_each($1))",
                &[&ids],
                add,
            )?,
            Self::Butler => tx.each(
                "SELECT r.case_id, b.name FROM runs r JOIN butlers b ON b.id = r.butler_id
                 WHERE r.mailbox_id || '' IN (SELECT value FROM json_each($1))",
                &[&ids],
                add,
            )?,
            Self::Field(name) => each_value(tx, mailboxes, name, &mut add)?,
        }
        Ok(Keys::ByCase(by_case))
    }
}

fn each_value(tx: &Tx, mailboxes: &[Mailbox], name: &str, add: &mut impl FnMut((CaseId, String)) -> Result) -> Result {
    let declared = Vec::from_iter(
        mailboxes.iter().filter_map(|mailbox| Some((mailbox.id, mailbox.profile.0.field(name).ok()?.0))),
    );
    if let (Some(first), true) = (mailboxes.first(), declared.is_empty()) {
        first.profile.0.field(name)?;
    }
    declared.into_iter().try_for_each(|(mailbox, name)| {
        let sql = "SELECT f.case_id, f.value_ciphertext FROM case_fields f CROSS JOIN cases c
            WHERE c.id = f.case_id AND f.name = $1 AND c.mailbox_id = $2";
        tx.each(sql, &[name, &mailbox], |(case, ciphertext): (CaseId, Vec<u8>)| {
            let value = fields::open(tx, case, name, &ciphertext)?;
            add((case, value.as_str().map_or_else(|| value.to_string(), String::from)))
        })
    })
}

impl Keys {
    /// The groups in which something that happened to a case at some time is counted. `None` is those with no key.
    pub fn of(&self, story: &Story, at: Time) -> Vec<Option<String>> {
        match self {
            Self::Days(zone) => vec![Some(at.in_zone(zone).date().to_string())],
            Self::Handlers(names) => vec![story.handler.as_ref().and_then(|id| names.get(id)).cloned()],
            Self::ByCase(keys) => {
                keys.get(&story.case.id).map_or(vec![None], |keys| keys.iter().cloned().map(Some).collect())
            }
        }
    }
}
