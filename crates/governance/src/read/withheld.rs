//! What a reader's roles would show and is withheld all the same: free text that is not open, and restricted records.

use std::{collections::HashMap, sync::Arc};

use roaring::RoaringTreemap;
use whosent_analysis::Absence;
use whosent_evidence::{Hash, Header, Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{Error, Keys, Ledger, TextAccess, masking};
use whosent_store::{
    Head,
    records::{self, Signed},
    search::Selection,
    system_of,
};

use super::texts::{self, place_of};
use crate::model::hold;

#[derive(Clone)]
pub(super) struct Withheld {
    pub text_access: TextAccess,
    pub text: Text,
    /// `None` if they were not looked for, so that any record about agents may be restricted.
    restricted: Option<Arc<Restricted>>,
    /// A run proves itself complete only with the person of each record.
    pub spares_persons: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Text {
    Shown,
    /// Only that of these sessions and groups, each up to the size that the log had when it was opened.
    Opened(Arc<HashMap<Hash, u64>>),
    /// For a sender's own actions: all but what is about an affected person.
    NotAboutOthers,
}

#[derive(Default)]
struct Restricted {
    persons: Selection,
    records: RoaringTreemap,
}

impl Withheld {
    pub fn everything() -> Self {
        Self {
            text_access: TextAccess::Grant,
            text: Text::Opened(Arc::default()),
            restricted: None,
            spares_persons: false,
        }
    }

    pub fn nothing() -> Self {
        Self {
            text_access: TextAccess::Open,
            text: Text::Shown,
            restricted: Some(Arc::default()),
            spares_persons: false,
        }
    }

    pub async fn load(ledger: &Ledger, viewer: &Viewer, head: &Head) -> Result<Self, Error> {
        let mut connection = ledger.connection().await?;
        let policy = masking::cached_policy(ledger, &mut connection, system_of(&head.name)).await?;
        let text_access = policy.text_access_in(&mut connection, head).await?;
        let text = match text_access == TextAccess::Open || viewer.is_operator() {
            true => Text::Shown,
            false => {
                Text::Opened(texts::opened_texts(ledger, &mut connection, viewer, head, text_access).await?.into())
            }
        };
        let mut restricted = Restricted::default();
        for restriction in &hold::restrictions_in_force(ledger, &mut connection, head).await? {
            let person = hold::person_held(ledger, &mut connection, head, restriction).await?;
            restricted.records.extend(records::persons::whole_groups(&mut connection, head.id, &person).await?);
            restricted.persons.add(person);
        }
        Ok(Self { text_access, text, restricted: Some(restricted.into()), spares_persons: false })
    }

    /// Why that part is withheld, if it is.
    pub fn reason(&self, stored: &Signed, header: &Header, part: PartName, keys: &Keys) -> Option<Absence> {
        let kind = header.known_kind().filter(|kind| kind.is_about_agents())?;
        let is_spared = part == PartName::Facts || (part == PartName::Person && self.spares_persons);
        if !is_spared && self.restricted.as_ref().is_none_or(|restricted| restricted.records.contains(header.index)) {
            return Some(Absence::Restricted);
        }
        let is_open = || match &self.text {
            Text::Shown => true,
            Text::NotAboutOthers => !header.parts.contains_key(PartName::About.as_str()),
            Text::Opened(places) if places.is_empty() => false,
            Text::Opened(places) => places
                .get(&place_of(stored.session.as_deref(), stored.group, keys))
                .is_some_and(|&size| header.index < size),
        };
        (part == PartName::Summary && Kind::is_sourced(kind) && !is_open()).then_some(Absence::Unopened)
    }

    pub fn restricts_record(&self, index: u64) -> bool {
        self.restricted.as_ref().is_none_or(|restricted| restricted.records.contains(index))
    }

    pub fn restricts(&self, person: &Selection) -> bool {
        self.restricted.as_ref().is_some_and(|restricted| restricted.persons.overlaps(person))
    }

    pub fn hides_subject(&self, subject: &str) -> bool {
        self.restricted
            .as_ref()
            .is_none_or(|restricted| restricted.persons.identities.iter().any(|(own, _)| own == subject))
    }
}
