//! The weekly digest: how much is open, in counts.

use std::collections::BTreeMap;

use chrono::{Datelike, TimeDelta};
use whosent_analysis::{Topic, findings::Status};
use whosent_identity::{Role, Viewer};
use whosent_log::{Error, Ledger};

use super::{Addressee, Audience, Line, Link, Message, counted};
use crate::{findings, inbox};

/// A week begins so long after midnight on Monday, in UTC.
const START_OF_WEEK: TimeDelta = TimeDelta::hours(6);
const MAX_SYSTEMS: usize = 20;

/// For all who have not had this week's. One that fails holds up no other.
pub async fn post(ledger: &Ledger) -> Result<(), Error> {
    let audience = Audience::load(ledger).await?;
    let mut outcome = Ok(());
    for viewer in audience.people_for(Topic::Digest) {
        outcome = outcome.and(post_to(ledger, Addressee::of_person(viewer), viewer, None).await);
    }
    for webhook in audience.webhooks_for(Topic::Digest) {
        outcome = outcome
            .and(post_to(ledger, Addressee::of_webhook(webhook), &Viewer::operator(), Some(&webhook.system)).await);
    }
    outcome
}

/// A webhook's is about its `system` alone.
async fn post_to(ledger: &Ledger, to: Addressee, viewer: &Viewer, system: Option<&str>) -> Result<(), Error> {
    let now = ledger.now();
    let week = now.plus(-START_OF_WEEK).utc().iso_week();
    let once = to.once(ledger, &format!("digest {} {}", week.year(), week.week()), TimeDelta::weeks(2));
    let is_reader = [Role::Auditor, Role::Responder, Role::Compliance].into_iter().any(|role| viewer.holds(role));
    if !is_reader || once.is_spent(ledger).await? {
        return Ok(());
    }
    let mut by_system = BTreeMap::<String, [usize; 3]>::new();
    for (reader, _, finding) in findings::list(ledger, viewer, system, Some(Status::Open)).await? {
        let [open, new, overdue] = by_system.entry(reader.head().name.clone()).or_default();
        *open += 1;
        *new += usize::from(finding.changed.plus(TimeDelta::weeks(1)) > now);
        *overdue += usize::from(finding.due < now);
    }
    let total = by_system.values().fold([0; 3], |sum, own| std::array::from_fn(|at| sum[at] + own[at]));
    let mut lines = vec![findings_line(system.map(Into::into), total)];
    if system.is_none() {
        let mut systems = Vec::from_iter(by_system);
        systems.sort_by_key(|&(_, [open, _, overdue])| std::cmp::Reverse((overdue, open)));
        lines.extend(systems.into_iter().take(MAX_SYSTEMS).map(|(system, counts)| findings_line(Some(system), counts)));
        let tasks = inbox::all(ledger, viewer).await?;
        let overdue = tasks.iter().filter(|task| task.due.is_some_and(|due| due < now)).count();
        let text = format!("Your inbox has {} ({overdue} overdue)", counted(tasks.len(), "task"));
        lines.insert(0, Line { text, system: None, link: Link::Inbox });
    }
    let subject = format!("Week {}: {}", week.week(), counted(total[0], "open finding"));
    Message { to, event: "digest".into(), record: None, subject, lines }.post(ledger, once).await
}

fn findings_line(system: Option<String>, [open, new, overdue]: [usize; 3]) -> Line {
    let place = system.as_deref().unwrap_or("all of your systems");
    let text =
        format!("{} in {place} ({new} opened in the last week, {overdue} overdue)", counted(open, "open finding"));
    Line { text, system, link: Link::Findings }
}
