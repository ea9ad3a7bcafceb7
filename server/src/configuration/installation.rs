//! Compares a whole file with the installation.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use whosent_identity::{Issuer, MailServer, Upstream, Webhook, settings};
use whosent_log::{ADMIN_LOG, Error, Ledger, Setting, SignInRules};

use super::{Document, Options, Plan, Secrets, document, export, plan::Configured, systems};

/// Changes nothing. The steps are in the order in which they can be taken.
pub async fn plan<'a>(ledger: &'a Ledger, mut document: Document, options: &'a Options) -> Result<Plan<'a>> {
    let by = &options.by;
    let beyond = document.confine_to(by);
    if !beyond.is_empty() {
        bail!(Error::Forbidden(format!("your roles do not let you set {:.500}", beyond.join(", "))));
    }
    let document = &document;
    let mut plan = Plan { ledger, options, steps: Vec::new(), left: Vec::new(), with_given_secret: BTreeSet::new() };
    let present_systems = export::in_force(ledger, by).await?.systems;
    let names = BTreeSet::from_iter(present_systems.keys().chain(document.systems.keys()));
    let folded = BTreeSet::from_iter(names.iter().map(|name| name.to_lowercase()));
    ensure!(folded.len() == names.len(), "the names of two systems differ only by their case");
    let agents = Vec::from_iter(document.systems.values().flat_map(|system| system.agents.keys()));
    ensure!(BTreeSet::from_iter(&agents).len() == agents.len(), "two systems have an agent of the same name");
    for (name, wanted) in &document.systems {
        let planned = systems::plan(&mut plan, name, present_systems.get(name), wanted).await;
        planned.with_context(|| format!("systems.{name}"))?;
    }
    // No file removes a system, or touches one that it does not name.
    let unnamed = present_systems.keys().filter(|name| !document.systems.contains_key(*name));
    plan.left.extend(unnamed.map(|name| format!("systems.{name}")));

    let issuers = plan_issuers(&mut plan, document, &names).await?;
    plan_upstreams(&mut plan, document, &issuers).await?;
    plan_webhooks(&mut plan, document).await?;
    named(&mut plan, "anchors", &document.anchors, document::Anchor::setting).await?;
    for (name, siem) in &document.siems {
        let unknown = siem.systems.iter().find(|system| !names.contains(system) && *system != ADMIN_LOG);
        ensure!(unknown.is_none(), "siems.{name}: there is no system named {}", unknown.map_or("", |name| name));
    }
    if by.is_operator() {
        named(&mut plan, "siems", &document.siems, document::Siem::setting).await?;
    }
    let present = settings::administered::<MailServer>(ledger, by).await?;
    let mail = document
        .mail
        .as_ref()
        .map(|entry| plan.wanted(|secrets| entry.setting(present.first(), secrets)))
        .transpose()
        .context("mail")?;
    plan.settings(&present, Vec::from_iter(mail))?;
    if let Some(rules) = document.sign_in.as_ref().map(|entry| entry.setting()) {
        let has_provider = issuers.iter().any(|issuer| issuer.sign_in().is_some());
        ensure!(
            has_provider || rules.emergency_account.is_none(),
            "sign_in: providers_only needs an issuer that signs people in"
        );
        let present = settings::find::<SignInRules>(ledger, SignInRules::KEY).await?.unwrap_or_default();
        plan.settings(&[present], vec![rules])?;
    }
    Ok(plan)
}

/// For a kind whose key is its name. Returns all that there will be.
async fn named<T: Configured, Entry>(
    plan: &mut Plan<'_>,
    table: &str,
    entries: &BTreeMap<String, Entry>,
    setting: impl Fn(&Entry, &str, Option<&T>, &Secrets) -> Result<T>,
) -> Result<Vec<T>> {
    let present = settings::administered::<T>(plan.ledger, &plan.options.by).await?;
    let wanted = entries.iter().map(|(name, entry)| {
        let old = present.iter().find(|old| old.key() == *name);
        plan.wanted(|secrets| setting(entry, name, old, secrets)).with_context(|| format!("{table}.{name}"))
    });
    let wanted = wanted.collect::<Result<_>>()?;
    plan.settings(&present, wanted)
}

/// Returns all that there will be.
async fn plan_issuers(plan: &mut Plan<'_>, document: &Document, systems: &BTreeSet<&String>) -> Result<Vec<Issuer>> {
    if !plan.options.by.administers(None) {
        return Ok(settings::all(plan.ledger).await?);
    }
    let all = named(plan, "issuers", &document.issuers, document::Issuer::setting).await?;
    for issuer in all.iter().filter(|issuer| plan.steps.iter().any(|step| step.place == issuer.place())) {
        let mut named = issuer.roles.iter().filter_map(|rule| rule.system.as_ref());
        if let Some(unknown) = named.find(|system| !systems.contains(system) && *system != ADMIN_LOG) {
            bail!("{}: there is no system named {unknown}", issuer.place());
        }
        if let Some(authority) = &plan.options.authority {
            authority.try_issuer(issuer).await.with_context(|| issuer.place())?;
        }
    }
    Ok(all)
}

async fn plan_upstreams(plan: &mut Plan<'_>, document: &Document, issuers: &[Issuer]) -> Result<()> {
    let mut present = settings::administered::<Upstream>(plan.ledger, &plan.options.by).await?;
    present.retain(|upstream| document.systems.contains_key(&upstream.system));
    let mut wanted = Vec::new();
    for (system, tables) in &document.systems {
        for (name, entry) in &tables.upstreams {
            let old = present.iter().find(|old| old.key() == Upstream::key_of(system, name));
            let upstream = plan.wanted(|secrets| entry.setting((system, name), old, secrets));
            let upstream = upstream.and_then(|upstream| Ok(upstream.with_issuers(issuers)?));
            wanted.push(upstream.with_context(|| format!("systems.{system}.upstreams.{name}"))?);
        }
    }
    plan.settings(&present, wanted).map(drop)
}

async fn plan_webhooks(plan: &mut Plan<'_>, document: &Document) -> Result<()> {
    let mut present = settings::administered::<Webhook>(plan.ledger, &plan.options.by).await?;
    present.retain(|webhook| document.systems.contains_key(&webhook.system));
    let mut wanted = Vec::new();
    for (system, tables) in &document.systems {
        let with_names = tables.webhooks.iter().map(|(name, entry)| (Some(name.as_str()), entry));
        for (name, entry) in tables.webhook.iter().map(|entry| (None, entry)).chain(with_names) {
            let old = present.iter().find(|old| old.system == *system && old.name.as_deref() == name);
            let webhook = plan.wanted(|secrets| entry.setting((system, name), old, secrets));
            wanted.push(webhook.with_context(|| format!("a webhook of systems.{system}"))?);
        }
    }
    plan.settings(&present, wanted).map(drop)
}
