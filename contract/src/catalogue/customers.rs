//! Customers and their companies.

use super::*;

commands! {
    /// Shows a customer, with their cases in the mailboxes that you may read.
    CustomerShow = "customer.show", Read, Holder(ContentRead), scope Read => CustomerDetail; (
        /// Any of their addresses.
        address: String,
    ) paged(limit, after)
    /// Lists customers, by address.
    CustomerList = "customer.list", Read, Scoped, scope Read => Page<Customer>; () {
        /// Only this company's.
        company: Option<String>,
        /// Only those with this text in an address.
        containing: Option<String>,
    } paged(limit, after)
    /// Changes a customer's record. What is left out stays, and an empty value clears.
    CustomerSet = "customer.set", Write, Holder(SendPropose), scope Unscoped => Customer; (
        /// Any of their addresses. An administrator may give one that has not written yet.
        address: String,
    ) {
        /// Their name, in place of the one in their mail.
        name: Option<String>,
        /// Their company, in place of any that claims their domain. It is added if it is new.
        company: Option<String>,
        /// Their own tier, such as `gold`, which comes before their company's.
        tier: Option<String>,
        /// The language to answer them in, such as `de` or `pt-BR`.
        language: Option<String>,
        /// What staff should know of them.
        note: Option<String> as Prose,
    }
    /// Makes two customers one, with the addresses of both. It cannot be undone.
    CustomerMerge = "customer.merge", Write, Holder(SendPropose), scope Unscoped => Customer; (
        /// An address of the customer who becomes part of the other.
        address: String,
        /// An address of the customer who remains, and whose values come first.
        into: String,
    )
    /// Sends a customer's or a domain's new mail to quarantine, in every mailbox.
    CustomerBlock = "customer.block", Write, Holder(SendPropose), scope Unscoped => Block; (
        /// An address or, for an administrator, `@example.com`.
        sender: String,
    )
    /// Ends a block. What is in quarantine stays there.
    CustomerUnblock = "customer.unblock", Write, Holder(SendPropose), scope Unscoped => Block; (
        /// An address or, for an administrator, `@example.com`.
        sender: String,
    )
    /// Lists the addresses and the domains that are blocked.
    CustomerBlocks = "customer.blocks", Read, Admin, scope Read => Page<Block>; () paged(limit, after)
    /// Adds and changes customers from a CSV file, as a spreadsheet or another desk saves it.
    CustomerImport = "customer.import", Write, Admin, scope Unscoped => CustomersImported; (
        /// One file, with a column `email` and any of `name`, `company`, `tier`, `language` and `note`.
        file: Vec<Upload>,
    ) {
        /// Do it. Without this, it only shows its plan.
        yes: bool,
    }
    /// Adds or changes a company. What is left out stays, and an empty value clears.
    CompanySet = "company.set", Write, Admin, scope Unscoped => Company; (
        /// Its name. Letter case is ignored.
        name: String,
    ) {
        /// A domain whose addresses are its customers. It is added to those that it has.
        domains: Vec<String>,
        /// A domain to take from it.
        remove_domains: Vec<String>,
        /// Its customers' tier, such as `gold`.
        tier: Option<String>,
        /// The user who looks after it.
        owner: Option<String>,
    }
    /// Shows a company.
    CompanyShow = "company.show", Read, Scoped, scope Read => Company; (
        /// Its name.
        name: String,
    )
    /// Lists companies, by name.
    CompanyList = "company.list", Read, Scoped, scope Read => Page<Company>; () paged(limit, after)
    /// Removes a company. Its customers stay.
    CompanyRemove = "company.remove", Write, Admin, scope Unscoped => Company; (
        /// Its name.
        name: String,
    )
}
