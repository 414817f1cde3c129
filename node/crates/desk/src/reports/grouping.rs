//! How a report is broken down.

use super::sheet::Dimension;
use butler_ast::wording::quote;
use mailda_base::error::{Result, invalid};
use mailda_directory::mailboxes::Mailbox;

#[derive(PartialEq)]
pub enum Grouping {
    Day,
    Assignee,
    Label,
    Butler,
    Tier,
    Company,
    /// Its name, in lower case.
    Field(String),
}

impl Grouping {
    pub fn named(text: &str) -> Result<Self> {
        Ok(match &*text.trim().to_lowercase() {
            "day" => Self::Day,
            "assignee" => Self::Assignee,
            "label" => Self::Label,
            "butler" => Self::Butler,
            "tier" => Self::Tier,
            "company" => Self::Company,
            other => Self::Field(other.strip_prefix("field:").map(|name| name.trim().into()).ok_or_else(|| {
                let fix = "Give `day`, `assignee`, `label`, `butler`, `tier`, `company` or `field:NAME`.";
                invalid("E_BAD_REQUEST", format!("a report cannot be by {}", quote(text)), "Nothing was counted.", fix)
            })?),
        })
    }

    pub(super) fn heading(&self) -> &str {
        match self {
            Self::Day => "day",
            Self::Assignee => "assignee",
            Self::Label => "label",
            Self::Butler => "butler",
            Self::Tier => "tier",
            Self::Company => "company",
            Self::Field(name) => name,
        }
    }

    /// Whether its keys are only for those who may read the mail.
    pub fn is_content(&self) -> bool {
        matches!(self, Self::Tier | Self::Company | Self::Field(_))
    }

    /// `None` for the day, which each fact has for itself.
    pub(super) fn dimension(&self) -> Option<Dimension<'_>> {
        Some(match self {
            Self::Day => return None,
            Self::Assignee => Dimension::Assignee,
            Self::Label => Dimension::Label,
            Self::Butler => Dimension::Butler,
            Self::Tier => Dimension::Tier,
            Self::Company => Dimension::Company,
            Self::Field(name) => Dimension::Field(name),
        })
    }

    /// Refuses a field that none of the mailboxes declares.
    pub(super) fn require_declared(&self, mailboxes: &[Mailbox]) -> Result {
        let (Self::Field(name), Some(first)) = (self, mailboxes.first()) else { return Ok(()) };
        let declaring = mailboxes.iter().find(|mailbox| mailbox.profile.0.field(name).is_ok());
        declaring.unwrap_or(first).profile.0.field(name).map(drop)
    }
}
