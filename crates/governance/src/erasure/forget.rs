//! The last step of erasing a person: Whosent's own tables, and the log of accounts.

use roaring::RoaringTreemap;
use whosent_analysis::Record;
use whosent_evidence::{Kind, PartName, RemovalReason, Timestamp};
use whosent_identity::{Upstream, Viewer, settings};
use whosent_log::{ADMIN_LOG, Error, Ledger, LogTransaction, affected, heads, is_admin_log, policy, search::Passages};
use whosent_store as store;
use whosent_store::{
    Head, Transaction,
    records::{self, Stored},
    system_of,
};

use super::{
    mentions::Finder,
    search::{self, Doomed, add, batches},
    traces::Traces,
};
use crate::{
    findings,
    model::{grant::Grant, hold::Hold, incident::Incident, request},
    persons::lookups,
    removal::{self, Removing},
    saved_searches,
};

const STAFF_HISTORY: &str =
    "the account, its aliases, and the records of what it did as a member of staff, which never expire";

const TELLING_KEY: &str =
    "the name of their ingest key, which is the source in the facts of its records until those expire";

/// Returns what has to stay, in words.
pub(super) async fn person(
    ledger: &Ledger,
    by: Option<&Viewer>,
    head: &Head,
    traces: &Traces,
) -> Result<Vec<String>, Error> {
    let finder = Finder::new(traces);
    let lineage = heads::of_system(ledger, head).await?;
    let mut has_telling_key = false;
    for log in &lineage {
        let mut transaction = LogTransaction::about(ledger, log).await?;
        forget_in_cases(&mut transaction, &finder).await?;
        has_telling_key |= forget_in_sources(&mut transaction.database, log, traces, &finder, ledger.now()).await?;
        transaction.commit().await?;
    }
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    lookups::forget(ledger, &mut transaction.database, head, &traces.selection()).await?;
    store::affected::delete(&mut transaction.database, &traces.pseudonyms).await?;
    transaction.commit().await?;
    forget_names(ledger, head, traces).await?;
    let subjects = traces.identities.iter().map(|(subject, _)| subject);
    let names = Passages::of_names(subjects.chain(&traces.names).chain(&traces.pseudonyms));
    saved_searches::forget(ledger, &head.name, &names, |text| finder.is_called(text) || finder.is_in_name(text))
        .await?;
    let mut remains = Vec::from_iter(forget_in_installation(ledger, by, head, traces, &finder).await?);
    remains.extend(has_telling_key.then(|| TELLING_KEY.into()));
    for number in request::other_requests_of(ledger, |subject| finder.is_called(subject)).await? {
        remains.push(format!("data subject request {number}, which is kept to show that it was answered"));
    }
    let rules = policy::in_force(ledger, &mut ledger.connection().await?, head.id).await?.rules;
    if rules.personal_patterns.iter().chain(&rules.secret_patterns).any(|pattern| finder.is_in_name(pattern)) {
        remains.push("a pattern of the policy, which masks their name".into());
    }
    for rule in findings::rules::of_system(ledger, &head.name).await? {
        if finder.is_in_name(&rule.name)
            || saved_searches::would_find(&rule.pairs, &names, |text| finder.is_in_name(text))
        {
            remains.push("a rule for findings, which has their name".into());
        }
    }
    for upstream in settings::all::<Upstream>(ledger).await?.into_iter().filter(|upstream| upstream.system == head.name)
    {
        if upstream.allowances.iter().any(|allowance| finder.is_in_name(&allowance.to_string())) {
            remains.push(format!("a rule on who may use the upstream {}", upstream.name));
        }
    }
    Ok(remains)
}

/// So that no server masks their names any longer, or keeps them in memory.
pub(super) async fn forget_names(ledger: &Ledger, head: &Head, traces: &Traces) -> Result<(), Error> {
    let mut transaction = LogTransaction::begin(ledger, &head.name).await?;
    for log in store::logs::of_system(&mut transaction.database, head).await? {
        store::names::rebuild(&mut transaction.database, log.id, &traces.identities).await?;
    }
    store::logs::note_forgotten_names(&mut transaction.database, head).await?;
    transaction.commit().await
}

/// Returns what has to stay instead.
async fn forget_in_installation(
    ledger: &Ledger,
    by: Option<&Viewer>,
    system: &Head,
    traces: &Traces,
    finder: &Finder<'_>,
) -> Result<Option<String>, Error> {
    let mut confirmations = ledger.transaction().await?;
    for identity in &traces.identities {
        store::confirmations::delete(&mut confirmations, identity).await?;
    }
    confirmations.commit().await?;
    let admin = heads::named(ledger, ADMIN_LOG).await?;
    let lineage = heads::of_system(ledger, &admin).await?;
    let mut is_staff = false;
    let mut doomed_in = Vec::new();
    for log in &lineage {
        let mut doomed = Doomed::new();
        let judge = |_: &Stored, record: &Record| {
            let is_theirs = record.person.as_ref().is_some_and(|person| traces.identities.contains(&person.identity()));
            let sentence = record.summary.as_ref().map_or("", |summary| &summary.text);
            is_staff |= record.header.is(Kind::Role) && (is_theirs || finder.is_given_role_in(sentence));
            let names_them = finder.is_in_sentence(sentence) || (is_theirs && finder.is_in_name(sentence));
            let parts = [is_theirs.then_some(PartName::Person), names_them.then_some(PartName::Summary)];
            add(&mut doomed, parts.into_iter().flatten().collect(), record.header.index);
        };
        search::each_naming(ledger, log, traces, RoaringTreemap::new(), judge).await?;
        doomed_in.push((log, doomed));
    }
    if is_staff {
        return Ok(Some(STAFF_HISTORY.into()));
    }
    if let Some(elsewhere) = records_elsewhere(ledger, by, system, traces).await? {
        return Ok(Some(format!("{elsewhere}, and so any account and aliases")));
    }
    let why = format!("for a request to erase in {}", system.name);
    for (log, doomed) in &doomed_in {
        let mut transaction = LogTransaction::about(ledger, log).await?;
        for (parts, batch) in batches(doomed) {
            let by = by.and_then(Viewer::person);
            removal::remove(
                &mut transaction,
                &Removing { reason: RemovalReason::Erasure, parts, by, ground: None, why: &why },
                batch,
            )
            .await?;
        }
        transaction.commit().await?;
    }
    let mut transaction = LogTransaction::begin(ledger, ADMIN_LOG).await?;
    store::accounts::delete_identities(&mut transaction.database, &traces.identities).await?;
    transaction.commit().await.map(|()| None)
}

/// In words. A system is named only to someone who governs it.
async fn records_elsewhere(
    ledger: &Ledger,
    by: Option<&Viewer>,
    system: &Head,
    traces: &Traces,
) -> Result<Option<String>, Error> {
    let mut connection = ledger.connection().await?;
    let mut places = Vec::new();
    for log in store::logs::all(&mut connection).await?.into_values().flatten().filter(|log| !is_admin_log(&log.name)) {
        let subjects = traces.identities.iter().map(|(subject, _)| subject.as_str()).collect();
        let affected = affected::find(&mut connection, ledger.keys(), &log, subjects).await?;
        let is_affected = affected.iter().any(|one| traces.identities.iter().any(|identity| one.is(identity)));
        if is_affected || records::persons::has_sent(&mut connection, log.id, &traces.identities).await? {
            places.push(match system_of(&log.name) {
                name if name == system.name => "records since the request".into(),
                name if by.is_some_and(|by| by.governs(name)) => format!("records in another system, {name}"),
                _ => "records in another system".into(),
            });
        }
    }
    places.sort();
    places.dedup();
    Ok((!places.is_empty()).then(|| places.join("; ")))
}

/// The records of these cases keep what staff typed, until someone confirms that it is about the person.
async fn forget_in_cases(transaction: &mut LogTransaction, finder: &Finder<'_>) -> Result<(), Error> {
    for (index, mut grant) in transaction.cases::<Grant>().await? {
        finder.forget_extent(&mut grant.request.extent, &mut grant.person);
        finder.forget_in(&mut grant.request.reason);
        finder.forget_in(&mut grant.request.ticket);
        transaction.save(index, &grant).await?;
    }
    for (index, mut hold) in transaction.cases::<Hold>().await?.into_iter().filter(|(_, hold)| hold.released.is_some())
    {
        finder.forget_extent(&mut hold.extent, &mut hold.person);
        finder.forget_in(&mut hold.reason);
        transaction.save(index, &hold).await?;
    }
    for (index, mut incident) in transaction.cases::<Incident>().await? {
        let title = incident.title.clone();
        finder.forget_incident(&mut incident);
        if incident.title != title {
            let log = transaction.log_id();
            store::kept_reports::delete_citing(&mut transaction.database, log, &[index]).await?;
        }
        transaction.save(index, &incident).await?;
    }
    Ok(())
}

/// Returns whether a key of theirs has a word of their name, in a form for which no facts are erased.
async fn forget_in_sources(
    transaction: &mut Transaction,
    log: &Head,
    traces: &Traces,
    finder: &Finder<'_>,
    now: Timestamp,
) -> Result<bool, Error> {
    for unread in store::unread::all(transaction, log.id).await? {
        if finder.is_in_name(&unread.source) || finder.is_in_name(&unread.what) {
            store::unread::delete(transaction, log.id, unread).await?;
        }
    }
    let mut is_telling = false;
    for source in store::sources::orphan(transaction, log.id, &traces.identities, !traces.is_shared, now).await? {
        if finder.first_name_in(&source).is_some() {
            store::sources::delete(transaction, log.id, &source).await?;
        } else {
            is_telling |= traces.names.iter().any(|name| shares_a_word(name, &source));
        }
    }
    Ok(is_telling)
}

/// An address's domain does not count.
fn shares_a_word(name: &str, source: &str) -> bool {
    let name = name.split('@').next().unwrap_or_default().to_lowercase();
    let source = source.to_lowercase();
    name.split(|letter: char| !letter.is_alphabetic()).any(|word| word.chars().count() > 2 && source.contains(word))
}
