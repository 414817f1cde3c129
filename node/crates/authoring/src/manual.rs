//! The pages of the manual that the binary carries.

use butler_ast::wording::{did_you_mean, quote};
use mailda_base::error::{Result, invalid};

/// A Butler to start from.
pub const STARTER: &str = include_str!("../text/starter.yaml");
pub const STARTER_TESTS: &str = include_str!("../text/starter-tests.yaml");
/// A message for the starter to answer.
pub const STARTER_MAIL: &str = include_str!("../text/starter.eml");

const FINDINGS: &str = include_str!("../text/findings.md");

pub struct Page {
    pub name: &'static str,
    pub about: &'static str,
    pub text: &'static str,
}

macro_rules! pages {
    ($($name:literal: $about:literal,)*) => {
        [
            Page { name: "starter", about: "A Butler to start from.", text: STARTER },
            Page { name: "starter-tests", about: "Its test file.", text: STARTER_TESTS },
            $(Page { name: $name, about: $about, text: include_str!(concat!("../text/manual/", $name, ".md")) },)*
        ]
    };
}

pub const PAGES: &[Page] = &pages! {
    "writing-butlers": "How to write, simulate and test a Butler. Start here.",
    "language": "Steps, triggers, expressions and trust.",
    "proofs": "Promises, and what `prove` finds in a whole desk.",
    "reference": "Every step, function and value.",
    "services": "Contacts, connectors and approvals.",
    "models": "Steps that ask a language model.",
    "sorters": "Steps that answer common questions as staff have done.",
    "documents": "Mailboxes, values and templates.",
    "cases": "Labels, notes, tasks, writing and search.",
    "customers": "Customers, companies, targets and ratings.",
    "sending": "Gates and policies.",
    "agents": "What a token with a scope may do.",
};

/// A finding's whole code, and its page.
pub fn finding(code: &str) -> Result<(&'static str, &'static str)> {
    let typed = code.to_uppercase();
    let pages = || FINDINGS.split("\n## ").skip(1).filter_map(|section| section.split_once('\n'));
    let found = pages().find(|(code, _)| *code == typed || code.ends_with(&format!("_{typed}")));
    found.map(|(code, page)| (code, page.trim())).ok_or_else(|| {
        let codes = || pages().map(|(code, _)| code);
        let fix =
            format!("{}The codes are: {}.", did_you_mean(&typed, codes()), codes().collect::<Vec<_>>().join(", "));
        let why = "Only findings have a page: a refusal carries its own reason and fix.";
        invalid("E_NO_SUCH_CODE", format!("no finding has the code {}", quote(&typed)), why, fix)
    })
}
