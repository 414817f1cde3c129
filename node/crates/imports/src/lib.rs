//! Moves a team in from a spreadsheet of customers or from Zendesk's export.
//!
//! Each import reads its files to their end before it changes anything, and holds only a batch of them at a time.

pub mod customers;
pub mod zendesk;
