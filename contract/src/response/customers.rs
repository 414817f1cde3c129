//! Customers and their companies.

use super::CaseSummary;
use std::collections::BTreeMap;

crate::declare::responses! {
    /// Someone who has written, or been written to.
    Customer {
        /// Their main address.
        address: String,
        /// The name that staff gave them, or else the one in their mail.
        name: Option<String>,
        /// All of their addresses, the main one first.
        addresses: Vec<String>,
        /// The company that staff chose, or else the one that claims their domain.
        company: Option<String>,
        /// Their own tier, or else their company's.
        tier: Option<String>,
        /// Their own tier.
        own_tier: Option<String>,
        /// The user who looks after their company.
        owner: Option<String>,
        /// The language to answer them in.
        language: Option<String>,
        /// What staff should know of them.
        note: Option<String>,
        /// Whether their new mail goes to quarantine, by their address or by its domain.
        blocked: bool,
    }
    /// A customer with their cases.
    CustomerDetail {
        /// The customer.
        #[serde(flatten)]
        customer: Customer,
        /// The cases whose requester they are, newest first.
        cases: Vec<CaseSummary>,
        /// What to give as `after` for older cases, if there are any.
        next: Option<String>,
    }
    /// An organization whose people are customers.
    Company {
        /// Its name.
        name: String,
        /// The domains that it claims.
        domains: Vec<String>,
        /// The tier of those of its customers who have none of their own.
        tier: Option<String>,
        /// The user who looks after it.
        owner: Option<String>,
    }
    /// What an import of customers did or, as a plan, would do.
    CustomersImported {
        /// Whether it was done, and is not only a plan.
        done: bool,
        /// The encoding that the file was read in.
        encoding: String,
        /// For each thing that was read, the heading of its column.
        columns: BTreeMap<String, String>,
        /// The headings of the other columns.
        ignored_columns: Vec<String>,
        /// How many customers are new.
        added: u64,
        /// How many get another value.
        changed: u64,
        /// How many are as the file says already.
        unchanged: u64,
        /// How many rows cannot be read.
        skipped: u64,
        /// The line and the reason, for the first of those.
        notes: Vec<String>,
    }
    /// An address or a domain, and whether its mail goes to quarantine.
    Block {
        /// The address, or `@` and the domain.
        sender: String,
        /// Since when it is blocked. It is null once it is not.
        blocked_at: Option<String>,
    }
}
