//! Reads, sets and tries out a system's policy of retention and redaction.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use strum::VariantArray;
use whosent_analysis::{Change, figures::PolicyInForce};
use whosent_evidence::{Hash, Kind, PartName};
use whosent_identity::Viewer;
use whosent_log::{
    Entry, Error, Ledger, LogTransaction, Measure, Policy, PolicyVersion, cases, masking, policy, protection,
};
use whosent_redact::Rules;
use whosent_store as store;

use crate::{
    permissions::{self, name_of},
    wording::stated,
};

/// A sample text as it would be stored.
pub struct Tried {
    pub summary: String,
    pub detail: String,
}

/// Newest first, each with its record. Only `compliance` is shown the patterns, which may themselves be personal.
pub async fn list(ledger: &Ledger, by: &Viewer, system: &str) -> Result<Vec<(u64, PolicyVersion)>, Error> {
    let head = permissions::system_for(ledger, by, system).await?;
    let mut versions = cases::load::<PolicyVersion>(ledger, head.id).await?;
    if !by.governs(system) {
        versions.iter_mut().for_each(|(_, version)| version.policy.rules = Rules::default());
    }
    Ok(versions)
}

/// Returns the index of its record. It acts on new records at once, and on old ones at the next retention run.
pub async fn set(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    policy: Policy,
    reason: Option<&str>,
) -> Result<u64, Error> {
    replace(ledger, by, system, None, policy, reason).await
}

/// As [`set`]. With `seen`, only if the policy of that record is still in force; 0 stands for the defaults.
pub async fn replace(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    seen: Option<u64>,
    mut policy: Policy,
    reason: Option<&str>,
) -> Result<u64, Error> {
    let head = permissions::governed(ledger, by, system).await?;
    policy.check()?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    if let Some((index, newer)) = cases::newest::<PolicyVersion>(ledger, &mut transaction.database, head.id).await?
        && seen.is_some_and(|seen| seen != index)
    {
        return Err(Error::Conflict(format!(
            "{} has saved policy {index} since you opened this page, so nothing was saved. Open it in another tab to see what changed",
            newer.by
        )));
    }
    let redactor = transaction.redactor.clone().with_rules(&policy.rules)?;
    let reason = reason.map(|reason| stated(&redactor, "a reason", reason)).transpose()?;
    if let (Some(why), None) =
        (policy.needs_reason(&policy::in_force(ledger, &mut transaction.database, head.id).await?), &reason)
    {
        return Err(Error::Invalid(format!("give a reason, since {why}")));
    }
    policy.note_waiver();
    if let Some(duty) = &mut policy.other_duty {
        duty.ground = stated(&redactor, "the other ground for keeping records", &duty.ground)?;
    }
    let time = transaction.log.recorded();
    protect_policy(&mut transaction, &policy).await?;
    let index = add_policy(&mut transaction, by, PolicyVersion { policy, by: name_of(by), time, reason }).await?;
    transaction.commit().await.map(|()| index)
}

/// Nothing is stored.
pub async fn try_rules(
    ledger: &Ledger,
    by: &Viewer,
    system: &str,
    rules: &Rules,
    sample: &str,
) -> Result<Tried, Error> {
    permissions::governed(ledger, by, system).await?;
    let redactor = masking::redactor(ledger, system).await?.with_rules(rules)?;
    Ok(Tried { summary: redactor.readable(sample), detail: redactor.without_secrets(sample).into_owned() })
}

/// Returns the index of its record.
pub(crate) async fn add_policy(
    transaction: &mut LogTransaction,
    by: &Viewer,
    version: PolicyVersion,
) -> Result<u64, Error> {
    let PolicyVersion { policy, reason, .. } = &version;
    let terms: BTreeMap<_, _> =
        PartName::VARIANTS.iter().map(|&part| (part.as_str(), policy.term(part).to_string())).collect();
    let kept = terms.iter().map(|(part, term)| format!("{part} for {term}")).collect::<Vec<_>>().join(", ");
    let because = reason.as_ref().map(|reason| format!("{}{reason}", PolicyInForce::REASON)).unwrap_or_default();
    let duty =
        policy.other_duty.as_ref().map(|duty| format!(". Erasure waits for {}, under {}", duty.term, duty.ground));
    let deed = format!("set a policy that keeps {kept}{}{because}", duty.unwrap_or_default());
    let mut entry = Entry::own(Kind::Policy, Change::Set, by.actor(), &deed, transaction.ledger.keys())?;
    let Policy { is_high_risk, keeps_arguments, .. } = policy;
    let public = json!({
        "terms": terms,
        "high_risk": is_high_risk,
        "keeps_arguments": keeps_arguments,
        "drops_captured_arguments": policy.drops_captured_arguments,
        "rules": policy.rules.count(),
        "about_rules": policy.about.all().count(),
        "text_access": policy.text_access,
    });
    entry.facts.policy = Some(public);
    let index = transaction.push(entry);
    transaction.save(index, &version).await?;
    store::logs::note_new_rules(&mut transaction.database, transaction.log.head().id).await?;
    Ok(index)
}

async fn protect_policy(transaction: &mut LogTransaction, policy: &Policy) -> Result<(), Error> {
    let system = transaction.log.head().name.clone();
    let sealed = BASE64_STANDARD.encode(transaction.ledger.keys().seal(policy, journal_place(&system))?);
    protection::protect(&transaction.ledger, &mut transaction.database, Measure::Policy { system, sealed }).await
}

/// Binds an encrypted policy in the journal to its system.
pub(crate) fn journal_place(system: &str) -> Hash {
    Hash::of(&[format!("journal/policy/{system}").as_bytes()])
}
