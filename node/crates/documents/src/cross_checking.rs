//! Checks a desk's documents against each other, in a scratch Node, by the rules that `apply` uses.

use crate::applying::{Desk, check_each};
use mailda_base::error::Result;
use mailda_directory::{mailboxes, mailboxes::Mailbox, users};
use mailda_store::{Db, Store};

const ADMINISTRATOR: &str = "administrator@check.invalid";

impl Desk {
    /// Its refusal has the findings of every file.
    pub fn cross_check(&self) -> Result {
        let store = Store::new(Db::private()?, None);
        store.write(|tx| mailda_directory::initialize(tx, ADMINISTRATOR))?;
        store.write(|tx| {
            let actor = users::first_admin(tx)?;
            check_each(self.documents.values(), |given| {
                // A mailbox needs no document. Those that have one come first, so their aliases are known by now.
                for address in given.checked.mailboxes() {
                    if Mailbox::find(tx, address)?.is_none() {
                        mailboxes::add(tx, ADMINISTRATOR, address)?;
                    }
                }
                given.checked.cross_check(tx, &actor, &given.source)
            })
        })
    }
}
