//! What agents did in the viewer's own name, which needs no role.

use whosent_evidence::Kind;

use super::{Page, Reader, Withheld, withheld::Text};
use crate::{Cursor, Error, Filter, Head, Ledger, TextAccess, Viewer, access::Scope, is_admin_log};

/// It gives lists alone. A record's trail and proof can hold other people's records.
pub struct OwnActions(Reader);

impl Ledger {
    /// One for each system in which there are any.
    pub async fn own_actions(&self, viewer: &Viewer) -> Result<Vec<OwnActions>, Error> {
        let only = Some(self.identities_of(viewer).await?);
        let heads = Head::all(&mut *self.0.database.read().await?).await?;
        let mut found = Vec::new();
        for head in heads.into_values().flatten().filter(|head| !is_admin_log(&head.name)) {
            let (ledger, viewer, only) = (self.clone(), viewer.clone(), only.clone());
            let mut actions = OwnActions(Reader {
                is_historic: false,
                ledger,
                viewer,
                head,
                scope: Scope::always(),
                only,
                withheld: Withheld::nothing(),
                looked_up: Default::default(),
            });
            if !actions.list(None, 1).await?.records.is_empty() {
                let reader = &mut actions.0;
                reader.withheld = Withheld::load(self, &reader.viewer, &reader.head).await?;
                if reader.text_access() != TextAccess::Open {
                    reader.withheld.text = Text::NotAboutOthers;
                }
                found.push(actions);
            }
        }
        Ok(found)
    }
}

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
