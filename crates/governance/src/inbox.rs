//! The one way out for a `transport` part: to the agent that its message names.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Kind, PartName};
use whosent_log::{Delegation, Error, Ledger};
use whosent_store as store;
use whosent_store::{
    Head,
    records::{self, Fetch, Stored, lists::Inbox},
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

/// The oldest after record `after`. A token in a person's name fetches only what was sent in that name.
pub async fn fetch(
    ledger: &Ledger,
    holder: &Delegation,
    session: Option<&str>,
    after: u64,
) -> Result<Vec<Delivery>, Error> {
    let agent = holder.agents().last().ok_or_else(|| Error::Forbidden("the token names no agent".into()))?;
    let mut connection = ledger.connection().await?;
    let head = store::logs::named(&mut connection, holder.system()).await?;
    let inbox = Inbox { agent, session, person: holder.person(), after };
    let mut deliveries = Vec::new();
    for index in records::lists::messages(&mut connection, head.id, inbox, MESSAGES_PER_FETCH).await? {
        let stored = records::at(&mut connection, head.id, [index], Fetch::AllParts).await?.pop();
        let ciphertext = stored.and_then(|stored| transport_for(ledger, holder, &head, &stored));
        deliveries.push(Delivery {
            index,
            ciphertext: ciphertext.ok_or_else(|| Error::Damaged(format!("record {index} was altered")))?,
        });
    }
    Ok(deliveries)
}

/// Goes by the signed record, since whoever can write to the database can change the columns that found it.
fn transport_for(ledger: &Ledger, holder: &Delegation, head: &Head, stored: &Stored) -> Option<String> {
    let record = stored.record_without_summary()?;
    let is_theirs = record.facts.as_ref()?.recipient.as_ref() == holder.agents().last()
        && holder.person().is_none_or(|own| {
            record
                .person
                .as_ref()
                .is_some_and(|one| one.subject == own.subject && (one.issuer.is_none() || one.issuer == own.issuer))
        });
    let is_sound = record.header.log == head.checkpoint.origin
        && ledger.keys().has_signed(stored)
        && record.header.known_kind().is_some_and(Kind::is_agent_message);
    let part =
        ledger.keys().decrypt_part(stored, PartName::Transport, &record.header).filter(|_| is_theirs && is_sound)?;
    serde_json::from_str::<Transport>(&part.data).ok().map(|transport| transport.ciphertext)
}
