//! The tokens that a run may spend. Each call reserves its worst case before it starts.

use std::sync::{Condvar, Mutex};

pub struct Budget {
    account: Mutex<Account>,
    settled: Condvar,
}

struct Account {
    left: u64,
    reserved: u64,
}

impl Budget {
    pub fn new(tokens: u64) -> Budget {
        Budget {
            account: Mutex::new(Account { left: tokens, reserved: 0 }),
            settled: Condvar::new(),
        }
    }

    pub fn left(&self) -> u64 {
        self.account.lock().unwrap().left
    }

    /// Waits for running calls to give back what they do not use, and then takes what there is.
    pub fn reserve(&self, least: u64, most: u64) -> Option<u64> {
        let must_wait = |now: &mut Account| now.reserved > 0 && now.left < now.reserved + most;
        let mut account = self.settled.wait_while(self.account.lock().unwrap(), must_wait).unwrap();
        let granted = Some(most.min(account.left)).filter(|granted| *granted >= least)?;
        account.reserved += granted;
        Some(granted)
    }

    pub fn settle(&self, granted: u64, spent: u64) {
        let mut account = self.account.lock().unwrap();
        account.reserved -= granted;
        account.left = account.left.saturating_sub(spent);
        self.settled.notify_all();
    }
}
