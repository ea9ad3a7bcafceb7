//! The numbers by which tables refer to logs and accounts.

use serde::{Deserialize, Serialize};

/// The number by which the other tables know a log. A later log has a higher one.
pub type LogId = i64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccountId(pub(crate) i64);

impl AccountId {
    /// Stands for the operator, or Whosent itself, where a table notes who did something.
    pub const NONE: Self = Self(0);

    pub fn number(self) -> i64 {
        self.0
    }
}
