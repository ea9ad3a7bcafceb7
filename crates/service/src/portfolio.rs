//! All of a reader's systems side by side, those that need attention first.

use std::cmp::Reverse;

use chrono::NaiveDate;
use strum::{Display, EnumString};
use whosent_analysis::{
    figures::Declared,
    findings::{Rule, Severity, Status},
    law::Binding,
};
use whosent_evidence::{Kind, Timestamp};
use whosent_governance::{Activity, Reader, findings};
use whosent_identity::systems;
use whosent_log::{Error, Ledger, cases::Presence, is_admin_log};

/// What is known of every system. Its [`Activity`] costs more, and is read only when it is needed.
pub struct Entry {
    pub reader: Reader,
    pub declared: Option<Declared>,
    pub is_retired: bool,
    /// The gravest first, each with its record.
    pub open_findings: Vec<(Severity, Rule, u64)>,
    pub activity: Option<Activity>,
}

#[derive(Clone, Copy, Default, PartialEq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Order {
    #[default]
    Attention,
    Name,
    Owner,
    Risk,
    LegalDate,
    /// In each of these, the worst comes first.
    LastAction,
    Coverage,
    Traced,
}

/// One for each of the readers that has a system's open log.
pub async fn entries(ledger: &Ledger, readers: &[Reader], presence: &Presence) -> Result<Vec<Entry>, Error> {
    let retired = systems::retired(ledger).await?;
    let mut entries = Vec::new();
    for reader in readers {
        let head = reader.head();
        if is_admin_log(&head.name) || head.is_closed() {
            continue;
        }
        let declared = if presence.has(head, Kind::Declaration) { reader.declarations().await? } else { Vec::new() };
        let all = if presence.has(head, Kind::Finding) { findings::list(reader).await? } else { Vec::new() };
        let open = all.into_iter().filter(|(_, finding)| finding.status == Status::Open);
        let mut open_findings = Vec::from_iter(open.map(|(index, finding)| (finding.severity, finding.rule, index)));
        open_findings.sort_by_key(|&(severity, ..)| severity);
        let is_retired = retired.contains(&head.name);
        entries.push(Entry {
            declared: declared.into_iter().next(),
            is_retired,
            open_findings,
            activity: None,
            reader: reader.clone(),
        });
    }
    Ok(entries)
}

/// Retired systems come last in any order.
pub async fn sort(entries: &mut [Entry], order: Order) -> Result<(), Error> {
    if matches!(order, Order::LastAction | Order::Coverage | Order::Traced) {
        add_activity(entries).await?;
    }
    let activity = |entry: &Entry, read: fn(&Activity) -> u64| entry.activity.as_ref().map(read);
    match order {
        Order::Attention => entries.sort_by_cached_key(|entry| Reverse(entry.counts_by_severity())),
        Order::Name => entries.sort_by_cached_key(|entry| entry.reader.head().title.to_lowercase()),
        Order::Owner => {
            entries.sort_by_cached_key(|entry| (entry.owner().is_none(), entry.owner().map(str::to_lowercase)))
        }
        Order::Risk => entries.sort_by_key(|entry| {
            Reverse(entry.declared.as_ref().map_or(1, |one| 2 * u8::from(one.declaration.high_risk)))
        }),
        Order::LegalDate => entries.sort_by_cached_key(|entry| entry.legal_date().unwrap_or(NaiveDate::MAX)),
        Order::LastAction => entries
            .sort_by_key(|entry| entry.activity.as_ref().and_then(|one| one.last_action).unwrap_or(Timestamp::MIN)),
        Order::Coverage => entries
            .sort_by_key(|entry| activity(entry, |one| one.by_day.iter().filter(|&&count| count > 0).count() as u64)),
        Order::Traced => entries.sort_by_key(|entry| {
            activity(entry, |one| (one.traced * 10_000).checked_div(one.by_day.iter().sum()).unwrap_or(u64::MAX))
        }),
    }
    entries.sort_by_key(|entry| entry.is_retired);
    Ok(())
}

pub async fn add_activity(entries: &mut [Entry]) -> Result<(), Error> {
    for entry in entries.iter_mut().filter(|entry| entry.activity.is_none()) {
        entry.activity = Some(entry.reader.activity().await?);
    }
    Ok(())
}

impl Entry {
    /// Whoever is declared to oversee it.
    pub fn owner(&self) -> Option<&str> {
        self.declared.as_ref()?.description.overseer.as_deref()
    }

    /// The day from which the rules for high-risk systems bind it.
    pub fn legal_date(&self) -> Option<NaiveDate> {
        match Binding::of(&self.declared.as_ref()?.declaration) {
            Binding::From(day, _) => Some(day),
            _ => None,
        }
    }

    fn counts_by_severity(&self) -> [usize; 3] {
        [Severity::High, Severity::Medium, Severity::Low]
            .map(|wanted| self.open_findings.iter().filter(|(severity, ..)| *severity == wanted).count())
    }
}
