//! Opens, counts up, reopens and closes findings, from what has happened since the last scan.

use std::{collections::BTreeSet, time::Instant};

use chrono::TimeDelta;
use whosent_analysis::{
    Change,
    findings::{Rule, Status},
};
use whosent_evidence::{Hash, Timestamp};
use whosent_identity::{Viewer, machines, settings, systems};
use whosent_log::{AnchorService, Error, Head, Lane, Ledger, LogTransaction, cases, heads, is_admin_log, tickets};
use whosent_store::{
    self as store,
    records::{self, Fetch},
};

use super::{
    checks::FailedCheck,
    rules::TeamRule,
    step_record,
    watch::{self, Hits, Watch, brief, key_of},
};
use crate::{
    forwarding,
    model::{
        finding::{Finding, Occurrences},
        incident::Incident,
    },
    pauses,
    read::access,
};

/// A log's first scan goes no further back.
const FIRST_LOOK_BACK: TimeDelta = TimeDelta::days(120);
const LONGEST_SIEM_LAG: TimeDelta = TimeDelta::minutes(15);
const RECORDS_PER_QUERY: u64 = 256;
const RECORDS_PER_COMMIT: u64 = 16_384;
/// Past so many of one rule, further ones are gathered in one finding, so that no source can flood the log.
const MAX_OF_A_RULE: usize = 100;

/// A cause that lasts, with the record that shows it.
type Condition = (Rule, Hash, Option<u64>);

/// Scans every system. One that fails holds up no other.
pub async fn run(ledger: &Ledger) -> Result<(), Error> {
    let ledger = &ledger.in_lane(Lane::Bulk);
    let retired = systems::retired(ledger).await?;
    let anchors = settings::all::<AnchorService>(ledger).await?;
    let rules = settings::all::<TeamRule>(ledger).await?;
    let mut outcome = Ok(());
    for head in heads::all_open(ledger).await?.into_values().flatten().filter(|head| !is_admin_log(&head.name)) {
        let own = Vec::from_iter(rules.iter().filter(|rule| rule.system == head.name));
        outcome = outcome.and(scan(ledger, &head, &anchors, &own, retired.contains(&head.name)).await);
    }
    outcome
}

async fn scan(
    ledger: &Ledger,
    head: &Head,
    anchors: &[AnchorService],
    rules: &[&TeamRule],
    is_retired: bool,
) -> Result<(), Error> {
    let mut stored = cases::at::<Watch>(ledger, &mut ledger.connection().await?, head.id, 0).await?;
    loop {
        let mut watch = match stored.clone() {
            Some(watch) => watch,
            None => first_watch(ledger, head).await?,
        };
        let mut hits = Hits::new();
        let start = watch.next;
        judge_records(ledger, head, &mut watch, &mut hits).await?;
        if !rules.is_empty() && start < watch.next {
            let reader = access::scheduled_reader(ledger, head.clone()).await?;
            for rule in rules {
                let matches = reader.matching_rule(&rule.filter()?, start..watch.next).await?;
                watch.note_matches(ledger, rule, matches, &mut hits);
            }
        }
        let has_caught_up = watch.next >= head.checkpoint.size;
        let mut ended = BTreeSet::new();
        if has_caught_up {
            count_unread(ledger, head, &mut watch, &mut hits).await?;
            let mut conditions = failing_anchors(ledger, head, anchors).await?;
            conditions.extend(lagging_siems(ledger, head).await?);
            let failed = tickets::find::<FailedCheck>(ledger, &head.name).await?;
            conditions
                .extend(failed.map(|check| (Rule::FailedCheck, key_of(ledger, Rule::FailedCheck, ""), check.index)));
            if !is_retired {
                conditions.extend(silences(ledger, head, &watch).await?);
                conditions.extend(silent_machines(ledger, head, &watch).await?);
            }
            ended = note_conditions(ledger, conditions, &mut watch, &mut hits);
        }
        let is_saved =
            stored.as_ref() == Some(&watch) || save(ledger, head, stored.as_ref(), &watch, hits, &ended).await?;
        if has_caught_up || !is_saved {
            return Ok(());
        }
        stored = Some(watch);
    }
}

async fn first_watch(ledger: &Ledger, head: &Head) -> Result<Watch, Error> {
    let since = ledger.now().plus(-FIRST_LOOK_BACK);
    let mut watch = Watch::default();
    watch.next = records::first_recorded_from(&mut ledger.connection().await?, head.id, since)
        .await?
        .unwrap_or(head.checkpoint.size);
    Ok(watch)
}

async fn judge_records(ledger: &Ledger, head: &Head, watch: &mut Watch, hits: &mut Hits) -> Result<(), Error> {
    let end = head.checkpoint.size.min(watch.next + RECORDS_PER_COMMIT);
    for start in (watch.next..end).step_by(RECORDS_PER_QUERY as usize) {
        let step = start..end.min(start + RECORDS_PER_QUERY);
        let rows = records::between(&mut ledger.connection().await?, head.id, step.clone(), Fetch::OpenParts).await?;
        if rows.len() < step.clone().count() {
            let key = key_of(ledger, Rule::DamagedRecord, "");
            watch::add(hits, (Rule::DamagedRecord, key), Occurrences::new(1, ledger.now(), None));
        }
        rows.iter().for_each(|stored| watch.judge(ledger, stored, hits));
        watch.next = step.end;
    }
    Ok(())
}

async fn count_unread(ledger: &Ledger, head: &Head, watch: &mut Watch, hits: &mut Hits) -> Result<(), Error> {
    let unread = store::unread::all(&mut ledger.connection().await?, head.id).await?;
    let total = unread.iter().map(|unread| unread.count).sum();
    if total > watch.unread {
        let key = key_of(ledger, Rule::NotUnderstood, "");
        watch::add(hits, (Rule::NotUnderstood, key), Occurrences::new(total - watch.unread, ledger.now(), None));
    }
    watch.unread = total;
    Ok(())
}

async fn failing_anchors(ledger: &Ledger, head: &Head, anchors: &[AnchorService]) -> Result<Vec<Condition>, Error> {
    let progress = store::anchors::progress(&mut ledger.connection().await?, head.id).await?;
    let condition = |service: &AnchorService| {
        let progress =
            progress.get(&service.identity()).filter(|progress| progress.problem.is_some() || progress.is_conflict)?;
        let rule = if progress.is_conflict { Rule::OtherHistory } else { Rule::FailingAnchor };
        Some((rule, key_of(ledger, rule, &service.name), None))
    };
    Ok(anchors.iter().filter_map(condition).collect())
}

async fn lagging_siems(ledger: &Ledger, head: &Head) -> Result<Vec<Condition>, Error> {
    let behind = forwarding::progress(ledger, head).await?.into_iter().filter(|one| one.lag > LONGEST_SIEM_LAG);
    Ok(behind.map(|one| (Rule::LaggingSiem, key_of(ledger, Rule::LaggingSiem, &one.siem), None)).collect())
}

async fn silent_machines(ledger: &Ledger, head: &Head, watch: &Watch) -> Result<Vec<Condition>, Error> {
    let machines = machines::of_system(ledger, head)
        .await?
        .into_iter()
        .map(|machine| (watch.newest_of(ledger, &machine.source), machine));
    // A machine that has sent since before its contacts were noted is known by its records.
    let is_quiet = |newest: &Option<(u64, Timestamp)>| {
        newest.is_none_or(|(_, time)| time.plus(machines::SILENT_AFTER) < ledger.now())
    };
    let silent = machines.filter(|(newest, machine)| machine.is_silent && is_quiet(newest));
    let key = |source: &str| key_of(ledger, Rule::SilentMachine, source);
    Ok(silent
        .map(|(newest, machine)| (Rule::SilentMachine, key(&machine.source), newest.map(|(index, _)| index)))
        .collect())
}

/// Of the sources that still have a key, and that no declared pause excuses. A short silence of one person's key would
/// only tell of their absence.
async fn silences(ledger: &Ledger, head: &Head, watch: &Watch) -> Result<Vec<Condition>, Error> {
    let sources = store::sources::all(&mut ledger.connection().await?, head.id).await?;
    let live = sources.into_iter().filter(|source| !source.revoked && source.subject.is_none());
    let mut silent =
        Vec::from_iter(live.filter_map(|source| Some((watch.silence_of(ledger, &source.name)?, source.name))));
    if !silent.is_empty() {
        for pause in pauses::list(ledger, &Viewer::operator(), &head.name)
            .await?
            .iter()
            .filter(|pause| pause.period.contains(ledger.now()))
        {
            silent.retain(|(_, name)| pause.source.as_ref().is_some_and(|paused| paused != name));
        }
    }
    Ok(silent
        .into_iter()
        .map(|(index, name)| (Rule::SilentSource, key_of(ledger, Rule::SilentSource, &name), Some(index)))
        .collect())
}

/// A condition counts once, when it begins. Returns the keys of those that have ended.
fn note_conditions(
    ledger: &Ledger,
    conditions: Vec<Condition>,
    watch: &mut Watch,
    hits: &mut Hits,
) -> BTreeSet<String> {
    let mut ended = std::mem::take(&mut watch.lasting);
    for (rule, key, example) in conditions {
        watch.lasting.insert(brief(key));
        if !ended.remove(&brief(key)) {
            watch::add(hits, (rule, key), Occurrences::new(1, ledger.now(), example));
        }
    }
    ended
}

/// Returns false, and saves nothing, if another process has scanned since `before` was read.
async fn save(
    ledger: &Ledger,
    head: &Head,
    before: Option<&Watch>,
    watch: &Watch,
    hits: Hits,
    ended: &BTreeSet<String>,
) -> Result<bool, Error> {
    // Its sentences hold no name, so it needs none of the system's.
    let mut transaction = LogTransaction::within(ledger, ledger.transaction().await?, &head.name).await?;
    let began = Instant::now();
    let now = cases::at::<Watch>(ledger, &mut transaction.database, head.id, 0).await?;
    if transaction.log_id() != head.id || now.as_ref() != before {
        return Ok(false);
    }
    if !hits.is_empty() || !ended.is_empty() {
        let mut findings = transaction.cases::<Finding>().await?;
        let mut hits = Vec::from_iter(hits);
        hits.sort_by_key(|((rule, _), seen)| (seen.first, seen.examples.first().copied(), rule.title()));
        for ((rule, key), seen) in hits {
            record(&mut transaction, &mut findings, rule, key, seen).await?;
        }
        for (index, finding) in findings.iter_mut().filter(|(_, finding)| ended.contains(&brief(finding.key))) {
            // Another history stays a fact, even if that witness is taken away.
            if finding.status == Status::Open && finding.rule != Rule::OtherHistory {
                set_status(
                    &mut transaction,
                    *index,
                    finding,
                    Status::Closed,
                    "closed the finding, since its cause has ended",
                )?;
                transaction.save(*index, finding).await?;
            }
        }
    }
    transaction.save(0, watch).await?;
    transaction.commit().await?;
    store::make_way(began).await;
    Ok(true)
}

async fn record(
    transaction: &mut LogTransaction,
    findings: &mut Vec<(u64, Finding)>,
    rule: Rule,
    key: Hash,
    seen: Occurrences,
) -> Result<(), Error> {
    let is_full = findings.iter().filter(|(_, finding)| finding.rule == rule).count() >= MAX_OF_A_RULE;
    let is_known = findings.iter().any(|(_, finding)| finding.key == key);
    let key = if is_full && !is_known { key_of(&transaction.ledger, rule, "") } else { key };
    let Some((index, finding)) = findings.iter_mut().find(|(_, finding)| finding.key == key) else {
        let deed = format!("opened a finding: {}", rule.title());
        let finding = Finding::open(rule, key, seen, transaction.log.recorded());
        let entry = step_record(&transaction.ledger, &Viewer::automatic(), (Change::Opened, &deed), &finding, None)?;
        let index = transaction.push(entry);
        transaction.save(index, &finding).await?;
        findings.push((index, finding));
        return Ok(());
    };
    // What occurred before it was settled is no recurrence, however late it is scanned.
    if seen.last > finding.changed && is_settled(transaction, finding).await? {
        set_status(transaction, *index, finding, Status::Open, "opened the finding again, since it has recurred")?;
    }
    finding.seen.add(seen);
    transaction.save(*index, finding).await
}

/// Whether nobody is looking after it any more.
async fn is_settled(transaction: &mut LogTransaction, finding: &Finding) -> Result<bool, Error> {
    Ok(match (finding.status, finding.incident) {
        (Status::Open, _) => false,
        (Status::Accepted, _) => finding.changed.plus(Status::ACCEPTED_FOR) < transaction.log.recorded(),
        (Status::Incident, Some(file)) => transaction.case::<Incident>(file).await?.closed.is_some(),
        (Status::Closed | Status::Incident, _) => true,
    })
}

fn set_status(
    transaction: &mut LogTransaction,
    index: u64,
    finding: &mut Finding,
    status: Status,
    deed: &str,
) -> Result<(), Error> {
    finding.set_status(status, transaction.log.recorded());
    let change = if status == Status::Open { Change::Reopened } else { Change::Closed };
    let entry = step_record(&transaction.ledger, &Viewer::automatic(), (change, deed), finding, Some(index))?;
    transaction.push(entry);
    Ok(())
}
