//! The number of the next case. On PostgreSQL mailboxes open cases side by side, so it comes from a sequence.

use crate::db::Db;
use mailda_base::error::Result;

impl Db {
    /// It is off the meter.
    pub fn next_case_number(&self) -> Result<u64> {
        let reserved = self.reserved_case_numbers.borrow_mut().pop_front();
        let sql = match self.is_postgres() {
            true => "SELECT nextval('case_numbers')",
            false => "SELECT coalesce(max(number), 0) + 1 FROM cases",
        };
        reserved.map_or_else(|| self.off_the_meter(|| self.one(sql, &[])), Ok)
    }

    /// Spares so many new cases a round trip each. Numbers that are left over go to this connection's next cases.
    pub fn reserve_case_numbers(&self, count: usize) -> Result {
        let lacking = count.saturating_sub(self.reserved_case_numbers.borrow().len()) as u64;
        if self.is_postgres() && lacking > 0 {
            let numbers: Vec<u64> =
                self.rows("SELECT nextval('case_numbers') FROM generate_series(1, $1)", &[&lacking])?;
            self.reserved_case_numbers.borrow_mut().extend(numbers);
        }
        Ok(())
    }
}
