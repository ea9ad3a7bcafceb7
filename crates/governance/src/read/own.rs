//! What agents did in the viewer's own name, which needs no role.

use whosent_evidence::Kind;
use whosent_log::Error;

use super::{Reader, list::Page};
use crate::filter::{Cursor, Filter};

/// This reader gives lists alone. A record's trail and proof can hold other people's records.
pub struct OwnActions(pub(super) Reader);

impl OwnActions {
    /// The system's name and title.
    pub fn system(&self) -> (&str, &str) {
        (&self.0.head.name, &self.0.head.title)
    }

    /// Newest first.
    pub async fn list(&self, after: Option<Cursor>, limit: u64) -> Result<Page, Error> {
        self.0.list(&Filter { kinds: Kind::ACTIONS.into(), ..Filter::default() }, after, limit).await
    }
}
