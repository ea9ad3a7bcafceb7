//! Compares one system's tables with the system.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use whosent_governance::{
    Cadence, declarations,
    findings::rules::{self as team_rules, TeamRule},
    parse_zone, policies, reports,
};
use whosent_identity::{
    Agent, checked_redirect_uri,
    settings::{self, agent, rules},
    sources, systems,
};
use whosent_log::{
    Error, GatewayRules, Policy,
    names::{checked_name, checked_subject},
};
use whosent_report::Language;

use super::{
    Plan,
    document::{self, System},
    plan::Made,
    policy,
    settings::parsed,
};

struct Comparison<'p, 'a> {
    plan: &'p mut Plan<'a>,
    name: &'p str,
    /// It is empty for a new system.
    present: &'p System,
    wanted: &'p System,
    is_new: bool,
}

pub(super) async fn plan(plan: &mut Plan<'_>, name: &str, present: Option<&System>, wanted: &System) -> Result<()> {
    checked_name("system", name)?;
    let is_retired = wanted.retired.or(present.and_then(|present| present.retired)).unwrap_or_default();
    ensure!(!is_retired || wanted.sources.is_empty(), "a retired system has no sources");
    let empty = System::default();
    let mut system = Comparison { plan, name, present: present.unwrap_or(&empty), wanted, is_new: present.is_none() };
    let by = &system.plan.options.by;
    if system.is_new && !by.administers(None) {
        bail!(Error::no_system(name));
    }
    if by.administers(Some(name)) {
        system.itself()?;
    }
    let is_declared_anew = system.declaration().context("declaration")?;
    system.policy(is_declared_anew).await.context("policy")?;
    system.reports().context("reports")?;
    system.gateway()?;
    system.sources()?;
    system.agents().await?;
    system.finding_rules()
}

impl Comparison<'_, '_> {
    fn itself(&mut self) -> Result<()> {
        let (ledger, by, name) = (self.plan.ledger, &self.plan.options.by, self.name.to_owned());
        let title = self.wanted.title.as_ref().or(self.present.title.as_ref()).unwrap_or(&name);
        let title = checked_subject(title).context("title")?.to_owned();
        let is_new = self.is_new;
        let is_retitled = self.present.title.as_ref() != Some(&title);
        let retirement = self.wanted.retired.filter(|&wanted| wanted != self.present.retired.unwrap_or_default());
        if !is_retitled && retirement.is_none() {
            return Ok(());
        }
        let entry = |title: Option<String>, retired| System { title, retired, ..System::default() };
        let before = (!is_new).then(|| entry(self.present.title.clone(), self.present.retired));
        self.plan.push(
            format!("systems.{name}"),
            (before, Some(entry(Some(title.clone()), retirement.or(self.present.retired)))),
            async move {
                if is_new {
                    systems::add(ledger, by, &name, Some(&title)).await?;
                } else if is_retitled {
                    systems::retitle(ledger, by, &name, &title).await?;
                }
                if let Some(is_retired) = retirement {
                    systems::set_retired(ledger, by, &name, is_retired).await?;
                }
                Ok(Made::default())
            },
        )
    }

    /// Returns whether it changes.
    fn declaration(&mut self) -> Result<bool> {
        let Some(wanted) = &self.wanted.declaration else { return Ok(false) };
        let (declaration, description) = wanted.checked()?;
        let after = document::Declaration::of(&declaration, &description);
        if self.present.declaration.as_ref() == Some(&after) {
            return Ok(false);
        }
        let (ledger, by, name) = (self.plan.ledger, &self.plan.options.by, self.name.to_owned());
        self.plan.push(self.place("declaration"), (self.present.declaration.as_ref(), Some(&after)), async move {
            Ok(declarations::declare(ledger, by, &name, declaration, description).await.map(Made::plainly)?)
        })?;
        Ok(true)
    }

    async fn policy(&mut self, is_declared_anew: bool) -> Result<()> {
        let Some(wanted) = &self.wanted.policy else { return Ok(()) };
        let (ledger, by, name) = (self.plan.ledger, &self.plan.options.by, self.name.to_owned());
        let declared = self.wanted.declaration.as_ref().or(self.present.declaration.as_ref());
        let is_high_risk = declared.is_some_and(|declared| declared.high_risk);
        let new = wanted.checked(policy::defaults(is_high_risk))?;
        let versions = if self.is_new { Vec::new() } else { policies::list(ledger, by, &name).await? };
        let in_force: Policy = versions.into_iter().next().map(|(_, version)| version.policy).unwrap_or_default();
        let shorter = Vec::from_iter(new.parts_kept_shorter(&in_force).map(|part| part.to_string())).join(", ");
        if !shorter.is_empty() && !self.is_new && !self.plan.options.may_shorten_retention {
            bail!(
                "it keeps {shorter} for less time, so stored parts would be removed for good; if that is meant, give --shorten-retention"
            );
        }
        // The declaration's step comes first, and makes a policy of its own.
        let old = if is_declared_anew && is_high_risk { in_force.for_high_risk() } else { in_force };
        let [before, after] = [&old, &new].map(document::Policy::of);
        if before == after {
            return Ok(());
        }
        let reason = wanted.reason.clone();
        if let (Some(why), None) = (new.needs_reason(&old), &reason) {
            bail!("give a reason, since {why}");
        }
        self.plan.push(self.place("policy"), (Some(before), Some(after)), async move {
            Ok(policies::set(ledger, by, &name, new, reason.as_deref()).await.map(Made::plainly)?)
        })
    }

    fn reports(&mut self) -> Result<()> {
        let Some(wanted) = &self.wanted.reports else { return Ok(()) };
        let every = wanted.every;
        let zone = parse_zone(wanted.zone.as_deref().unwrap_or("UTC"))?;
        let language = parsed::<Language>("lang", &wanted.lang)?.pop().unwrap_or_default().to_string();
        let after = document::Reports { every, zone: Some(zone.to_string()), lang: Some(language.clone()) };
        let after = (every != Cadence::Never).then_some(after);
        if after == self.present.reports {
            return Ok(());
        }
        let (ledger, by, name) = (self.plan.ledger, &self.plan.options.by, self.name.to_owned());
        self.plan.push(self.place("reports"), (self.present.reports.as_ref(), after.as_ref()), async move {
            Ok(reports::set_schedule(ledger, by, &name, every, zone, &language).await.map(Made::plainly)?)
        })
    }

    fn gateway(&mut self) -> Result<()> {
        let Some(wanted) = &self.wanted.gateway else { return Ok(()) };
        let new = GatewayRules {
            system: self.name.into(),
            allows_undirected: wanted.allow_undirected,
            registered_agents_only: wanted.registered_agents_only,
            requests_per_minute: wanted.requests_per_minute,
        };
        let [defaults, after] = [&GatewayRules::default(), &new].map(document::Gateway::of);
        let before = self.present.gateway.as_ref().unwrap_or(&defaults);
        if *before == after {
            return Ok(());
        }
        let (ledger, by) = (self.plan.ledger, &self.plan.options.by);
        self.plan.push(self.place("gateway"), (Some(before), Some(&after)), async move {
            Ok(rules::put(ledger, by, &new).await.map(Made::plainly)?)
        })
    }

    /// A source that gets another person gets another key.
    fn sources(&mut self) -> Result<()> {
        let (ledger, by) = (self.plan.ledger, &self.plan.options.by);
        // Retiring a system revokes its keys.
        for (source, entry) in
            only_in(&self.present.sources, &self.wanted.sources).filter(|_| self.wanted.retired != Some(true))
        {
            let (name, source) = (self.name.to_owned(), source.clone());
            self.plan.prune(self.place(&format!("sources.{source}")), entry, async move {
                sources::revoke(ledger, by, &name, &source).await
            })?;
        }
        for (source, entry) in &self.wanted.sources {
            let person =
                sources::checked_source_name(source).and(entry.person.as_deref().map(checked_subject).transpose());
            let after =
                document::Source { person: person.with_context(|| format!("sources.{source}"))?.map(Into::into) };
            let before = self.present.sources.get(source);
            if before == Some(&after) {
                continue;
            }
            let (name, source, person) = (self.name.to_owned(), source.clone(), after.person.clone());
            let has_key = before.is_some();
            self.plan.push(self.place(&format!("sources.{source}")), (before, Some(&after)), async move {
                if has_key {
                    sources::revoke(ledger, by, &name, &source).await?;
                }
                Ok(Made::issuing(&sources::add(ledger, by, &name, &source, person.as_deref()).await?))
            })?;
        }
        Ok(())
    }

    /// One that is there keeps its secret.
    async fn agents(&mut self) -> Result<()> {
        let (ledger, by) = (self.plan.ledger, &self.plan.options.by);
        for (agent, entry) in only_in(&self.present.agents, &self.wanted.agents) {
            let agent = agent.clone();
            self.plan.prune(self.place(&format!("agents.{agent}")), entry, async move {
                settings::remove::<Agent>(ledger, by, &agent).await
            })?;
        }
        for (agent, after) in
            self.wanted.agents.iter().filter(|(agent, after)| self.present.agents.get(*agent) != Some(after))
        {
            let checked = after.redirect_uris.iter().try_for_each(|uri| checked_redirect_uri(uri).map(drop));
            checked.and(checked_name("agent", agent)).with_context(|| format!("agents.{agent}"))?;
            let old = settings::find::<Agent>(ledger, agent).await?;
            ensure!(
                old.iter().all(|old| old.system == self.name),
                "another system has the agent {agent}; remove it there first"
            );
            let entries = (self.present.agents.get(agent), Some(after));
            let (name, agent, redirect_uris) = (self.name.to_owned(), agent.clone(), after.redirect_uris.clone());
            self.plan.push(self.place(&format!("agents.{agent}")), entries, async move {
                let Some(mut changed) = old else {
                    return Ok(Made::issuing(&agent::add(ledger, by, &name, &agent, redirect_uris).await?));
                };
                changed.redirect_uris = redirect_uris;
                Ok(settings::put(ledger, by, &changed).await.map(Made::plainly)?)
            })?;
        }
        Ok(())
    }

    fn finding_rules(&mut self) -> Result<()> {
        let (ledger, by) = (self.plan.ledger, &self.plan.options.by);
        for (rule, entry) in only_in(&self.present.finding_rules, &self.wanted.finding_rules) {
            let (name, rule) = (self.name.to_owned(), rule.clone());
            self.plan.prune(self.place(&format!("finding_rules.{rule}")), entry, async move {
                team_rules::remove(ledger, by, &name, &rule).await
            })?;
        }
        for (name, entry) in &self.wanted.finding_rules {
            let pairs = serde_urlencoded::from_str(&entry.filters)?;
            let rule = TeamRule { system: self.name.into(), name: name.clone(), pairs, threshold: entry.threshold };
            let rule = rule.checked().with_context(|| format!("finding_rules.{name}"))?;
            ensure!(rule.name == *name, "finding_rules.{name}: write the name as \"{}\"", rule.name);
            let after = document::FindingRule::of(&rule);
            let before = self.present.finding_rules.get(name);
            if before == Some(&after) {
                continue;
            }
            self.plan.push(self.place(&format!("finding_rules.{name}")), (before, Some(&after)), async move {
                Ok(team_rules::put(ledger, by, rule).await.map(Made::plainly)?)
            })?;
        }
        Ok(())
    }

    fn place(&self, table: &str) -> String {
        format!("systems.{}.{table}", self.name)
    }
}

fn only_in<'m, T>(
    one: &'m BTreeMap<String, T>,
    other: &'m BTreeMap<String, T>,
) -> impl Iterator<Item = (&'m String, &'m T)> {
    one.iter().filter(|(name, _)| !other.contains_key(*name))
}
