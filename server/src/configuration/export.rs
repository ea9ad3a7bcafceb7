//! Reads the configuration that is in force.

use std::collections::BTreeMap;

use anyhow::Result;
use whosent_governance::{Cadence, Schedule, declarations, findings::rules::TeamRule, policies, read::access, reports};
use whosent_identity::{Agent, Issuer, MailServer, Siem, Upstream, Viewer, Webhook, settings, sources, systems};
use whosent_log::{ADMIN_LOG, AnchorService, GatewayRules, Head, Ledger, SignInRules, heads};

use super::{
    document::{self, Document},
    plan::Configured,
    policy,
};

/// It holds no secret, and no key that a member made for their own machine.
pub async fn export(ledger: &Ledger, by: &Viewer) -> Result<String> {
    Ok(toml::to_string(&in_force(ledger, by).await?)?)
}

/// The tables that the viewer may set.
pub(super) async fn in_force(ledger: &Ledger, by: &Viewer) -> Result<Document> {
    let sign_in = settings::find::<SignInRules>(ledger, SignInRules::KEY).await?.unwrap_or_default();
    let mut document = Document {
        sign_in: Some(sign_in.entry()),
        mail: settings::find::<MailServer>(ledger, MailServer::KEY).await?.as_ref().map(Configured::entry),
        issuers: entries::<Issuer>(ledger).await?,
        anchors: entries::<AnchorService>(ledger).await?,
        siems: entries::<Siem>(ledger).await?,
        systems: all_systems(ledger, by).await?,
    };
    document.confine_to(by);
    Ok(document)
}

async fn all_systems(ledger: &Ledger, by: &Viewer) -> Result<BTreeMap<String, document::System>> {
    let mut all = BTreeMap::new();
    let mut heads = heads::all_open(ledger).await?;
    heads.retain(|name, _| name != ADMIN_LOG && by.require_role_in(name).is_ok());
    for head in heads.into_values() {
        let head = head?;
        all.insert(head.name.clone(), own_tables(ledger, head).await?);
    }
    let mut edit = |system: &str, edit: &dyn Fn(&mut document::System)| all.get_mut(system).into_iter().for_each(edit);
    for name in systems::retired(ledger).await? {
        edit(&name, &|system| system.retired = Some(true));
    }
    for rules in settings::all::<GatewayRules>(ledger).await? {
        edit(&rules.system, &|system| system.gateway = Some(document::Gateway::of(&rules)));
    }
    for Agent { name, system, redirect_uris, .. } in settings::all(ledger).await? {
        edit(&system, &|system| {
            _ = system.agents.insert(name.clone(), document::Agent { redirect_uris: redirect_uris.clone() })
        });
    }
    for upstream in settings::all::<Upstream>(ledger).await? {
        edit(&upstream.system, &|system| _ = system.upstreams.insert(upstream.name.clone(), upstream.entry()));
    }
    for webhook in settings::all::<Webhook>(ledger).await? {
        edit(&webhook.system, &|system| match &webhook.name {
            Some(name) => _ = system.webhooks.insert(name.clone(), webhook.entry()),
            None => system.webhook = Some(webhook.entry()),
        });
    }
    for rule in settings::all::<TeamRule>(ledger).await? {
        edit(&rule.system, &|system| {
            _ = system.finding_rules.insert(rule.name.clone(), document::FindingRule::of(&rule))
        });
    }
    Ok(all)
}

/// Those that are not settings.
async fn own_tables(ledger: &Ledger, Head { name, title, .. }: Head) -> Result<document::System> {
    let operator = Viewer::operator();
    let declared = declarations::list(ledger, &operator, &name).await?.into_iter().next();
    let defaults = policy::defaults(declared.as_ref().is_some_and(|declared| declared.declaration.high_risk));
    let version = policies::list(ledger, &operator, &name).await?.into_iter().next();
    let (in_force, reason) = version.map(|(_, version)| (version.policy, version.reason)).unwrap_or_default();
    // Another installation would ask for one.
    let reason = in_force.needs_reason(&defaults).map(|_| reason.unwrap_or("As in the exported configuration".into()));
    let schedule = reports::current_schedule(&access::reader(ledger, &operator, &name).await?).await?;
    let keys = sources::list(ledger, &operator, &name).await?.into_iter().filter(|key| !key.revoked && !key.is_machine);
    Ok(document::System {
        title: Some(title),
        declaration: declared.map(|declared| document::Declaration::of(&declared.declaration, &declared.description)),
        policy: Some(document::Policy { reason, ..document::Policy::of(&in_force) }),
        reports: schedule.filter(|schedule| schedule.cadence != Cadence::Never).map(document::Reports::of),
        gateway: Some(document::Gateway::of(&GatewayRules::default())),
        sources: keys.map(|key| (key.name, document::Source { person: key.subject })).collect(),
        ..document::System::default()
    })
}

async fn entries<T: Configured>(ledger: &Ledger) -> Result<BTreeMap<String, T::Entry>> {
    Ok(settings::all::<T>(ledger).await?.iter().map(|setting| (setting.key(), setting.entry())).collect())
}

impl document::Gateway {
    pub fn of(rules: &GatewayRules) -> Self {
        Self {
            allow_undirected: rules.allows_undirected,
            registered_agents_only: rules.registered_agents_only,
            requests_per_minute: Some(rules.rate()),
        }
    }
}

impl document::Reports {
    fn of(Schedule { cadence, zone, language, .. }: Schedule) -> Self {
        Self { every: cadence, zone: Some(zone), lang: Some(language) }
    }
}

impl document::FindingRule {
    pub fn of(rule: &TeamRule) -> Self {
        Self { filters: serde_urlencoded::to_string(&rule.pairs).unwrap_or_default(), threshold: rule.threshold }
    }
}
