//! Finishes the customers that a migration has made. SQL cannot read a name from encrypted mail, or spell a domain in
//! punycode.

use super::{cases, meet};
use crate::mail::messages::Message;
use budgets::CUSTOMER_UPGRADE_BATCH;
use mailda_base::error::Result;
use mailda_mime::address;
use mailda_rules::customers::address_key;
use mailda_store::{Store, Tx, jobs::Job};

/// Does a [`mailda_store::jobs::Kind::Customers`] job, which is one batch.
pub fn finish_a_batch(store: &Store, job: &Job) -> Result {
    let sql = "SELECT address FROM customers WHERE record_ciphertext IS NULL AND address = main_address LIMIT $1";
    let batch: Vec<(String, Option<String>)> = store.read(|tx| {
        let addresses: Vec<String> = tx.rows(sql, &[&CUSTOMER_UPGRADE_BATCH.value()])?;
        addresses.into_iter().map(|address| name_in_mail(tx, &address).map(|name| (address, name))).collect()
    })?;
    store.write(|tx| {
        for (address, name) in &batch {
            // They may have been changed, merged or erased meanwhile.
            let sql =
                "DELETE FROM customers WHERE address = $1 AND address = main_address AND record_ciphertext IS NULL
                RETURNING address";
            if tx.row::<String>(sql, &[address])?.is_some() {
                cases::respell(tx, address, &address_key(address))?;
                meet(tx, address, name.as_deref())?;
            }
        }
        if batch.is_empty() { job.dismiss(tx) } else { Job::new(job.kind, "", None, tx.now).schedule(tx) }
    })
}

fn name_in_mail(tx: &Tx, address: &str) -> Result<Option<String>> {
    let Some(id) = cases::any_question(tx, address)? else { return Ok(None) };
    let read = Message::get(tx, id)?.read(tx, |mail, _, _| {
        mail.from_name.filter(|_| mail.from.is_some_and(|from| address::is_same(&from, address)))
    });
    read.or_else(|error| if error.is_damage() { Ok(None) } else { Err(error) })
}
