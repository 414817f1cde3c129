//! Customers and their companies.

use super::CaseSummary;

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
    /// An address or a domain, and whether its mail goes to quarantine.
    Block {
        /// The address, or `@` and the domain.
        sender: String,
        /// Since when it is blocked. It is null once it is not.
        blocked_at: Option<String>,
    }
}
