//! What an upstream says that it offers. A model obeys a tool's description, so each change of one is a record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use whosent_analysis::Change;
use whosent_evidence::{Facts, Hash, Kind, PartName, Timestamp, json};
use whosent_log::{Entry, Error, Ledger, LogTransaction, Setting, Ticket, limits::detail, tickets};

use super::upstream::Upstream;

/// Tools and prompts together. What was once listed stays, so that a change cannot hide behind an absence.
const MAX_OFFERINGS: usize = 5000;
const MAX_DESCRIPTION_CHARS: usize = 300;
const MAX_NAME_BYTES: usize = 256;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalogue {
    pub tools: BTreeMap<String, Offering>,
    pub prompts: BTreeMap<String, Offering>,
    pub has_resources: bool,
    /// When the gateway last asked the upstream itself.
    pub asked: Option<Timestamp>,
}

/// A tool or a prompt, in the upstream's own words.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Offering {
    /// The description's start.
    pub description: String,
    pub is_read_only: Option<bool>,
    pub is_listed: bool,
    /// Of its whole definition.
    digest: Hash,
}

/// Definitions as MCP gives them.
#[derive(Default)]
pub struct Listing {
    pub tools: Vec<Value>,
    pub prompts: Vec<Value>,
    pub has_resources: bool,
    /// Whether the gateway asked for it. What an agent is sent may be one page, or only what its person may see.
    pub is_whole: bool,
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum OfferingKind {
    Tool,
    Prompt,
}

struct ChangedOffering<'a> {
    what: OfferingKind,
    name: &'a str,
    definition: &'a Value,
    digest: Hash,
    before: Option<Hash>,
}

impl Ticket for Catalogue {
    const KIND: &str = "catalogue";
}

pub async fn of_upstream(ledger: &Ledger, upstream: &Upstream) -> Result<Catalogue, Error> {
    Ok(tickets::find(ledger, &upstream.key()).await?.unwrap_or_default())
}

/// Call it before an agent sees the listing.
pub async fn note_listing(ledger: &Ledger, upstream: &Upstream, listing: &Listing) -> Result<(), Error> {
    let known = of_upstream(ledger, upstream).await?;
    let mut seen = known.clone();
    if seen.add(listing, ledger.now())?.is_empty() && seen == known {
        return Ok(());
    }
    // Under the log's lock, so that two servers do not record one change twice.
    let mut transaction = LogTransaction::begin(ledger, &upstream.system).await?;
    let key = upstream.key();
    let mut catalogue: Catalogue = tickets::find_in(ledger, &mut transaction.database, &key).await?.unwrap_or_default();
    for change in catalogue.add(listing, ledger.now())? {
        let entry = change.entry(&transaction, upstream)?;
        transaction.push(entry);
    }
    tickets::keep_in(ledger, &mut transaction.database, &key, &catalogue, Timestamp::MAX).await?;
    transaction.commit().await
}

impl Catalogue {
    fn add<'a>(&mut self, listing: &'a Listing, now: Timestamp) -> Result<Vec<ChangedOffering<'a>>, Error> {
        if listing.is_whole {
            self.tools.values_mut().chain(self.prompts.values_mut()).for_each(|offering| offering.is_listed = false);
            self.has_resources = listing.has_resources;
            self.asked = Some(now);
        }
        let mut changes = Vec::new();
        let shelves = [
            (OfferingKind::Tool, &mut self.tools, &listing.tools),
            (OfferingKind::Prompt, &mut self.prompts, &listing.prompts),
        ];
        for (what, shelf, definitions) in shelves {
            for definition in definitions {
                let name = definition["name"].as_str().filter(|name| name.len() <= MAX_NAME_BYTES);
                let name = name.ok_or_else(|| Error::Invalid(format!("a {what} has no name of up to 256 bytes")))?;
                let offering = Offering::of(definition)?;
                let digest = offering.digest;
                let before = shelf.insert(name.into(), offering).map(|before| before.digest);
                changes.extend((before != Some(digest)).then_some(ChangedOffering {
                    what,
                    name,
                    definition,
                    digest,
                    before,
                }));
            }
        }
        if self.tools.len() + self.prompts.len() > MAX_OFFERINGS {
            return Err(Error::Invalid(format!("it has listed over {MAX_OFFERINGS} tools and prompts")));
        }
        Ok(changes)
    }
}

impl Offering {
    fn of(definition: &Value) -> Result<Self, Error> {
        let text = json::canonical(definition).map_err(Error::internal)?;
        let description = definition["description"].as_str().unwrap_or_default().trim();
        let end = description.char_indices().nth(MAX_DESCRIPTION_CHARS).map(|(end, _)| end);
        Ok(Self {
            description: end.map_or_else(|| description.into(), |end| format!("{}…", &description[..end])),
            is_read_only: definition["annotations"]["readOnlyHint"].as_bool(),
            is_listed: true,
            digest: Hash::of(&[text.as_bytes()]),
        })
    }
}

impl ChangedOffering<'_> {
    fn entry(&self, transaction: &LogTransaction, upstream: &Upstream) -> Result<Entry, Error> {
        let Self { what, name, definition, digest, before } = self;
        let brief = |digest: &Hash| format!("{:.16}", digest.to_string());
        let digest = brief(digest);
        let deed = match before.as_ref().map(brief) {
            None => format!("listed the {what} {name}, with the digest {digest}"),
            Some(before) => format!("changed the {what} {name}, from the digest {before} to {digest}"),
        };
        let change = match (what, before) {
            (OfferingKind::Tool, None) => Change::ToolListed,
            (OfferingKind::Tool, Some(_)) => Change::ToolChanged,
            (OfferingKind::Prompt, None) => Change::PromptListed,
            (OfferingKind::Prompt, Some(_)) => Change::PromptChanged,
        };
        let facts = Facts {
            change: Some(change.to_string()),
            upstream: Some(upstream.name.clone()),
            tool: Some(transaction.redactor.readable_identifier(name)),
            ..Facts::default()
        };
        let said = definition["description"].as_str().map(|text| format!(" Its description is: “{text}”"));
        let text = format!("The upstream {} {deed}.{}", upstream.name, said.unwrap_or_default());
        let mut entry = transaction.entry(Kind::Setting, facts, None, &text)?;
        let whole = transaction.redactor.value_without_secrets((*definition).clone());
        entry.add(PartName::Detail, detail(vec![("extra", whole)]), transaction.ledger.keys())?;
        Ok(entry)
    }
}
