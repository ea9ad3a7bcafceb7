//! The one way out for a `transport` part: to the agent that its message names.

use serde::{Deserialize, Serialize};
use whosent_analysis::{Absence, Record};
use whosent_evidence::{Kind, PartName};

use crate::{
    Error, Head, Ledger, Mandate,
    store::{
        columns::searchable,
        records::{Fetch, OPEN_PARTS, Stored, index_of},
        sql,
    },
};

/// Each can be a mebibyte.
const MESSAGES_PER_FETCH: u64 = 32;

/// Nothing of the sender's readable copy is in it.
#[derive(Serialize)]
pub struct Delivery {
    pub index: u64,
    pub ciphertext: String,
}

#[derive(Deserialize)]
struct Transport {
    ciphertext: String,
}

impl Ledger {
    /// The oldest after record `after`. A token in a person's name fetches only what was sent in that name.
    pub async fn inbox(&self, holder: &Mandate, session: Option<&str>, after: u64) -> Result<Vec<Delivery>, Error> {
        let agent = holder.agents.last().ok_or_else(|| Error::Forbidden("the token names no agent".into()))?;
        let mut connection = self.0.database.read().await?;
        let head = Head::named(&mut connection, &holder.system).await?;
        let mut select = sql!(
            "SELECT idx FROM records WHERE log = ? AND recipient = ? AND idx > ? AND transport IS NOT NULL
             AND kind IN ('spawn_agent', 'send_message', 'followup_task')",
            head.id,
            searchable(agent),
            after
        );
        if let Some(session) = session {
            select = select.then(sql!(" AND session = ?", searchable(session)));
        }
        if let Some(person) = &holder.person {
            let issuer = person.issuer.as_deref().unwrap_or_default();
            select = select.then(sql!(
                " AND person IS NOT NULL AND subject = ? AND COALESCE(issuer, ?) = ?",
                searchable(&person.subject),
                issuer,
                issuer
            ));
        }
        let mut deliveries = Vec::new();
        for row in select.then(sql!(" ORDER BY idx LIMIT ?", MESSAGES_PER_FETCH)).rows(&mut connection).await? {
            let index = index_of(&row, "idx")?;
            let stored =
                Stored::select(&mut connection, head.id, Fetch::AllParts, sql!("AND idx = ?", index)).await?.pop();
            let ciphertext = stored.and_then(|stored| self.transport_for(holder, &head, &stored));
            deliveries.push(Delivery {
                index,
                ciphertext: ciphertext.ok_or_else(|| Error::Damaged(format!("record {index} was altered")))?,
            });
        }
        Ok(deliveries)
    }

    /// Goes by the signed record, since whoever can write to the database can change the columns that found it.
    fn transport_for(&self, holder: &Mandate, head: &Head, stored: &Stored) -> Option<String> {
        let record = Record::read(&stored.line(&OPEN_PARTS), |_| Absence::Unexplained).ok()?;
        let is_theirs = record.facts.as_ref()?.recipient.as_ref() == holder.agents.last()
            && holder.person.as_ref().is_none_or(|own| {
                record
                    .person
                    .as_ref()
                    .is_some_and(|one| one.subject == own.subject && (one.issuer.is_none() || one.issuer == own.issuer))
            });
        let is_sound = record.header.log == head.checkpoint.origin
            && stored.is_signed_with(&self.0.keys)
            && record.header.known_kind().is_some_and(Kind::is_agent_message);
        let part =
            stored.decrypt(PartName::Transport, &record.header, &self.0.keys).filter(|_| is_theirs && is_sound)?;
        serde_json::from_str::<Transport>(&part.data).ok().map(|transport| transport.ciphertext)
    }
}
