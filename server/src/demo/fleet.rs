//! The company's smaller systems, each with one trouble or none, and what its staff did about the findings.

use anyhow::Result;
use chrono::{DateTime, TimeDelta, Utc};
use whosent_analysis::{
    event::Event,
    findings::{Rule, Status},
    law::Description,
};
use whosent_evidence::{Declaration, Kind, Operator, Outcome};
use whosent_governance::{
    declarations,
    findings::{self, FindingStep},
    read::access,
};
use whosent_identity::{Viewer, sources, systems};
use whosent_log::{Ledger, Source, ingest};

use super::{company, history::Clock, script::Script};

/// Only their last weeks are played, which keeps the demo quick.
const DAYS: i64 = 24;

#[derive(Clone, Copy, PartialEq)]
enum Trouble {
    None,
    GoesSilent,
    IsDenied,
    GainsTool,
    NamesNobody,
    SendsLate,
}

struct System {
    name: &'static str,
    title: &'static str,
    /// `None` if it is not declared.
    overseer: Option<&'static str>,
    annex: Option<&'static str>,
    tool: &'static str,
    trouble: Trouble,
}

const fn system(
    name: &'static str,
    title: &'static str,
    overseer: &'static str,
    tool: &'static str,
    trouble: Trouble,
) -> System {
    System { name, title, overseer: Some(overseer), annex: None, tool, trouble }
}

const SYSTEMS: [System; 8] = [
    System {
        annex: Some("III 4"),
        ..system("hiring", "Applicant screening", "Head of People", "rank_applications", Trouble::GoesSilent)
    },
    system("payments", "Payment investigations", "Head of Payments", "recall_transfer", Trouble::IsDenied),
    system("marketing", "Campaign writer", "Head of Marketing", "draft_campaign", Trouble::GainsTool),
    system("treasury", "Liquidity forecasts", "Treasurer", "read_balances", Trouble::NamesNobody),
    system("branches", "Branch assistant", "Head of Branches", "find_form", Trouble::SendsLate),
    system("contracts", "Contract review", "General Counsel", "compare_clauses", Trouble::None),
    system("devices", "Device support", "Head of IT", "reset_device", Trouble::None),
    System { overseer: None, ..system("translation", "Translation pilot", "", "translate", Trouble::None) },
];

pub struct Fleet(Vec<(&'static System, Source)>);

impl Fleet {
    pub async fn set_up(ledger: &Ledger) -> Result<Self> {
        let operator = Viewer::operator();
        let mut all = Vec::new();
        for system in &SYSTEMS {
            systems::add(ledger, &operator, system.name, Some(system.title)).await?;
            if let Some(overseer) = system.overseer {
                let annex = system.annex.map(Into::into);
                let declaration = Declaration {
                    operator: Operator::Deployer,
                    high_risk: annex.is_some(),
                    annex,
                    ..Declaration::default()
                };
                declarations::declare(
                    ledger,
                    &operator,
                    system.name,
                    declaration,
                    Description::new(system.title, overseer),
                )
                .await?;
            }
            let key = sources::add(ledger, &operator, system.name, &format!("{}-app", system.name), None).await?;
            all.push((system, sources::for_key(ledger, key.expose()).await?));
        }
        Ok(Self(all))
    }

    /// One session of each system, early on a day that lies so many days back.
    pub async fn play(&self, ledger: &Ledger, clock: &Clock, day: DateTime<Utc>, days_ago: i64) -> Result<()> {
        let is_at_work =
            |system: &System| (1..DAYS).contains(&days_ago) && (system.trouble != Trouble::GoesSilent || days_ago > 5);
        for (system, source) in self.0.iter().filter(|(system, _)| is_at_work(system)) {
            let is_late = system.trouble == Trouble::SendsLate && days_ago == 6;
            let start = day + TimeDelta::hours(if is_late { 14 } else { 18 });
            clock.set((day + TimeDelta::minutes(18 * 60 + 30)).into());
            ingest::record(ledger, source, system.session(start, days_ago)).await?;
        }
        Ok(())
    }
}

impl System {
    fn session(&self, start: DateTime<Utc>, days_ago: i64) -> Vec<Event> {
        let seed = (start.timestamp_micros().unsigned_abs() << 8).wrapping_mul(self.title.len() as u64);
        let person = company::LENDING.people.first().copied().filter(|_| self.trouble != Trouble::NamesNobody);
        let mut script = Script::new(seed, start.into(), person);
        script.prompt("assistant", "Work through today's queue.");
        for item in 0..script.number(1..5) {
            script.call(self.tool, &format!("queue/{item}"), "Take the next item.");
        }
        if self.trouble == Trouble::IsDenied && [2, 3, 9].contains(&days_ago) {
            (0..6).for_each(|_| {
                script.attempt("release_funds", "transfers/held", "Release the held transfer.", Outcome::Denied)
            });
            script.oversee(Kind::Stop, "It kept trying to release funds.");
        }
        if self.trouble == Trouble::GainsTool && days_ago <= 4 {
            script.call("export_contacts", "customers", "Fetch the mailing list.");
        }
        script.events
    }
}

/// Leaves findings in each state.
pub async fn handle_findings(ledger: &Ledger, by: &Viewer) -> Result<()> {
    for reader in access::readers(ledger, by).await? {
        for (index, finding) in findings::list(&reader).await?.into_iter().filter(|(_, one)| one.status == Status::Open)
        {
            let step = match (reader.head().name.as_str(), finding.rule) {
                ("treasury", Rule::NoPerson) => {
                    FindingStep::Accept("The forecast runs on a schedule, and nobody directs it".into())
                }
                ("branches", Rule::LateSource) => {
                    FindingStep::Close("The branch's line was down for an afternoon".into())
                }
                ("payments", Rule::RepeatedlyDenied) => FindingStep::MakeIncident,
                ("hiring", Rule::SilentSource) => FindingStep::Assign {
                    owner: Some("compliance".into()),
                    severity: finding.severity,
                    due: finding.due,
                },
                _ => continue,
            };
            findings::change(&reader, &[index], step).await?;
        }
    }
    Ok(())
}
