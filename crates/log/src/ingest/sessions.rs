//! Keeps a session under the id that it began with. What is masked can change while a session runs, and two spellings
//! would make two sessions.

use std::collections::{BTreeMap, HashMap, hash_map};

use whosent_store as store;
use whosent_store::{LogId, Transaction, records};

use super::prepare::Prepared;
use crate::{Error, entry::Entry};

const MEMBER: &str = "session";

/// A session's id as its source sent it.
#[derive(Clone)]
pub(super) struct SentSession {
    pub id: String,
    /// As [`super::session_tag`] makes it.
    pub tag: String,
}

/// The tag of each masked spelling that a group of requests uses.
pub(super) struct MaskedSessions(HashMap<String, String>);

impl MaskedSessions {
    /// Gives each event the spelling that its session has on record, or else that of its first event here.
    pub async fn settle(
        transaction: &mut Transaction,
        log: LogId,
        requests: &mut [Vec<Prepared>],
    ) -> Result<Self, Error> {
        let mut proposed = BTreeMap::<String, (String, String)>::new();
        for event in requests.iter().flatten() {
            if let (Some(sent), Some(spelling)) = (&event.session, &event.entry.facts.session) {
                proposed.entry(sent.tag.clone()).or_insert_with(|| (sent.id.clone(), spelling.clone()));
            }
        }
        let mut settled =
            store::masked_sessions::spellings(transaction, log, &Vec::from_iter(proposed.keys().map(String::as_str)))
                .await?;
        for (tag, (id, spelling)) in proposed {
            if let hash_map::Entry::Vacant(place) = settled.entry(tag) {
                let began_unmasked = spelling != id && records::has_session(transaction, log, &id).await?;
                place.insert(if began_unmasked { id } else { spelling });
            }
        }
        let mut masked = HashMap::new();
        for event in requests.iter_mut().flatten() {
            let Some((sent, spelling)) = event.session.as_ref().and_then(|sent| Some((sent, settled.get(&sent.tag)?)))
            else {
                continue;
            };
            let facts = &mut event.entry.facts;
            if facts.session.as_ref() != Some(spelling) {
                facts.session = Some(spelling.clone());
                facts.masked.retain(|member| member != MEMBER);
                facts.masked.extend((*spelling != sent.id).then(|| MEMBER.into()));
            }
            if *spelling != sent.id {
                masked.insert(spelling.clone(), sent.tag.clone());
            }
        }
        Ok(Self(masked))
    }

    /// `first` is the index that the first of the entries will have.
    pub async fn remember(
        &self,
        transaction: &mut Transaction,
        log: LogId,
        first: u64,
        entries: &[Entry],
    ) -> Result<(), Error> {
        let tags = entries.iter().map(|entry| self.0.get(entry.facts.session.as_ref()?));
        let newest = tags.zip(first..).filter_map(|(tag, index)| Some((tag?.as_str(), index))).collect();
        Ok(store::masked_sessions::save(transaction, log, newest).await?)
    }
}
