//! What a system keeps about people, why, for whom and for how long. It serves a DPIA, a notice and a reply.

use serde::{Deserialize, Serialize};
use whosent_evidence::{PartName, Timestamp};
use whosent_identity::{MailServer, Siem, Target, Upstream, Viewer, Webhook, settings};
use whosent_log::{AnchorService, Error, Ledger, Policy, TextAccess, policy};
use whosent_store::system_of;

use crate::{declarations, permissions};

const ALL_READERS: &str = "Auditors, incident responders and compliance staff";
const UNDER_A_GRANT: &str = "An incident responder, under a timed grant that is approved or reviewed by someone else";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inventory {
    pub title: String,
    pub made: Timestamp,
    /// What the operator has declared the system to be for.
    pub purpose: Option<String>,
    pub fields: Vec<DataField>,
    pub destinations: Vec<Destination>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataField {
    pub name: String,
    pub content: String,
    pub purpose: String,
    pub readers: String,
    pub period: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub name: String,
    pub receives: String,
}

/// From the policy and the settings that are in force now.
pub async fn of_system(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Inventory, Error> {
    let head = permissions::system_for(ledger, by, system_of(system)).await?;
    let mut connection = ledger.connection().await?;
    let policy = policy::in_force(ledger, &mut connection, head.id).await?;
    let text_access = policy.text_access_in(&mut connection, &head).await?;
    drop(connection);
    let declared = declarations::list(ledger, by, &head.name).await?.into_iter().next();
    Ok(Inventory {
        made: ledger.now(),
        purpose: declared.and_then(|declared| declared.description.purpose),
        fields: [record_fields(&policy, text_access), other_fields()].concat(),
        destinations: destinations(ledger, &head.name, text_access).await?,
        title: head.title,
    })
}

async fn destinations(ledger: &Ledger, system: &str, text_access: TextAccess) -> Result<Vec<Destination>, Error> {
    let text = match text_access {
        TextAccess::Open => "Free text is in them.",
        TextAccess::OnRecord => "Free text is in them only if it is asked for, on record.",
        TextAccess::Grant => "Free text is in them only if it is asked for at the command line.",
    };
    let exports = format!(
        "The masked facts, the sender and the pseudonyms of affected persons. {text} Each export is on record."
    );
    let mut all = vec![("Exports, and any SIEM that reads them".to_owned(), exports)];
    for siem in settings::all::<Siem>(ledger).await?.into_iter().filter(|siem| siem.gets(system)) {
        let text = if text_access == TextAccess::Open { "and the masked free text" } else { "and no free text" };
        all.push((
            format!("The SIEM {}, {}", siem.name, siem.receiver.in_words()),
            format!(
                "Of every record the masked facts, the sender, the pseudonyms of affected persons, {text}. \
                 No erasure or retention here reaches that copy."
            ),
        ));
    }
    for upstream in settings::all::<Upstream>(ledger).await?.into_iter().filter(|upstream| upstream.system == system) {
        let place = match &upstream.target {
            Target::Mcp(url) | Target::Functions(url) => format!("at {}", host_of(url)),
            Target::Command(_) => "a program on Whosent's own server".into(),
        };
        let receives =
            "The whole arguments of each call that the gateway passes on, and a token that can name the sender.";
        all.push((format!("The tool server {}, {place}", upstream.name), receives.into()));
    }
    for server in settings::all::<MailServer>(ledger).await? {
        let receives = "The addresses of staff, that something happened, and a link. It gets no content.";
        all.push((format!("The mail server at {}", server.endpoint()?.host), receives.into()));
    }
    for webhook in settings::all::<Webhook>(ledger).await?.into_iter().filter(|webhook| webhook.system == system) {
        all.push((
            format!("The webhook at {}", webhook.host()),
            "That something happened, and a link. It gets no content.".into(),
        ));
    }
    for anchor in settings::all::<AnchorService>(ledger).await? {
        all.push((
            format!("The anchor {}, at {}", anchor.name, host_of(anchor.url.as_str())),
            "Hashes of the log, and no personal data.".into(),
        ));
    }
    all.push((
        "Backups".into(),
        "Everything, as it was stored when each was made. Whoever runs the server decides how long they are kept."
            .into(),
    ));
    Ok(all.into_iter().map(|(name, receives)| Destination { name, receives }).collect())
}

fn record_fields(policy: &Policy, text_access: TextAccess) -> Vec<DataField> {
    let text_readers = match text_access {
        TextAccess::Open => ALL_READERS.to_owned(),
        TextAccess::OnRecord => format!("{ALL_READERS}, who open one session at a time, on record"),
        TextAccess::Grant => UNDER_A_GRANT.into(),
    };
    let arguments = match (policy.keeps_arguments, policy.drops_captured_arguments) {
        (true, _) => "the arguments and results of every call",
        (false, false) => "the arguments and results that a hook or an import sent",
        (false, true) => "no arguments or results",
    };
    let detail = format!("Texts and facts before masking, and {arguments}. It is encrypted, and secrets are removed");
    let about_readers =
        "Auditors see the pseudonym. Incident responders and compliance staff can find a person by their id, on record";
    let rows = [
        (
            PartName::Facts,
            "Facts",
            "The session, agents, tool, model, resource and outcome, with personal data masked",
            "To show what an agent did",
            ALL_READERS,
        ),
        (
            PartName::Person,
            "Sender",
            "The id, issuer and name of the person for whom an agent acted",
            "To show who is accountable for an action",
            ALL_READERS,
        ),
        (
            PartName::About,
            "Affected persons",
            "A pseudonym for each person whom an action affects. Their id, name and e-mail address are kept apart, encrypted",
            "To explain a decision to that person, and to answer their requests",
            about_readers,
        ),
        (
            PartName::Summary,
            "Free text",
            "The start of a prompt, message or reply, with personal data masked where a rule finds it",
            "To show what an agent was told",
            &text_readers,
        ),
        (
            PartName::Proof,
            "Proof",
            "The sign-in token and the delegation tokens behind an action, with the claims that they carry",
            "To let anyone verify who sent an agent",
            "The same three roles, once the tokens have expired",
        ),
        (
            PartName::Digest,
            "Digests",
            "Hashes of a call's arguments and result",
            "To compare a call with a copy that is kept elsewhere",
            UNDER_A_GRANT,
        ),
        (
            PartName::Detail,
            "Detail",
            &detail,
            "To investigate incidents",
            "An incident responder under a timed grant, and the person, in the reply to an access request. Compliance staff read excerpts to decide on an erasure",
        ),
        (
            PartName::Transport,
            "Sealed messages",
            "A message between agents, as ciphertext",
            "To deliver it",
            "The agent that it is addressed to",
        ),
    ];
    let field = |(part, name, content, purpose, readers): (PartName, &str, &str, &str, &str)| {
        field([name, content, purpose, readers, &format!("{}, unless a legal hold keeps it", policy.term(part))])
    };
    rows.into_iter().map(field).collect()
}

fn other_fields() -> Vec<DataField> {
    let rows = [
        [
            "Signed header",
            "A record's kind, its times, and salted hashes of its parts",
            "To prove that nothing was changed or left out",
            "Anyone who is given a bundle",
            "As long as the log",
        ],
        [
            "Staff history",
            "Who exported, looked up, opened, held or erased what, and when",
            "To make the log's readers accountable",
            ALL_READERS,
            "As long as the log",
        ],
        [
            "Issued reports",
            "Counts, a few records under their persons' pseudonyms, and the names of those who reviewed and signed",
            "To show what was handed in",
            "Auditors and compliance staff",
            "Until a record that the report cites is erased",
        ],
        [
            "Account",
            "The name, roles, verified e-mail address and provider's claims of a person who signs in",
            "To control access",
            "Administrators",
            "Until the person is erased. That of a member of staff stays",
        ],
        [
            "Data subject requests",
            "Who asked for what, and how it was answered",
            "To show that requests are answered in time",
            "Compliance staff",
            "As long as the log. A closed request to erase no longer says who asked",
        ],
    ];
    rows.into_iter().map(field).collect()
}

fn field(cells: [&str; 5]) -> DataField {
    let [name, content, purpose, readers, period] = cells.map(String::from);
    DataField { name, content, purpose, readers, period }
}

/// A URL's path can hold a secret.
fn host_of(url: &str) -> String {
    url::Url::parse(url).ok().and_then(|url| url.host_str().map(Into::into)).unwrap_or_default()
}
