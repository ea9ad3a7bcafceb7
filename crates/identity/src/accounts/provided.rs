//! Accounts of people who sign in at a provider. They have no password, and their claims give them roles.

use std::collections::BTreeSet;

use serde_json::Value;
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Person};
use whosent_log::{
    AdminTransaction, Deed, Error, Ledger, Secret, delegation::directives::signed_in_person, names::checked_subject,
};
use whosent_store as store;
use whosent_store::{AccountId, Transaction};
use whosent_tokens::jwt::VerifiedSignIn;

use super::{
    confirmations::{self, CONFIRMED_FOR},
    credentials::{self, CredentialKind},
    lookup::{account_name, viewer_of},
};
use crate::{
    roles::HeldRole,
    settings::{self, issuer::Issuer},
    viewer::Viewer,
};

const MAX_LABEL_CHARS: usize = 48;

/// The result of a sign-in at a provider.
pub struct ProvidedSession {
    pub secret: Secret,
    /// Entra leaves `groups` out for someone who is in more than 200, and a role depends on that claim.
    pub lacks_groups: bool,
}

pub async fn open_session(ledger: &Ledger, issuer: &Issuer, by: &VerifiedSignIn) -> Result<ProvidedSession, Error> {
    let person = signed_in_person(by)?;
    let mut change = AdminTransaction::begin(ledger).await?;
    let (account, created) = match store::accounts::at_provider(&mut change, &issuer.url, &person.subject).await? {
        Some(row) => (row.id, None),
        None => create(&mut change, issuer, by).await.map(|(account, deed)| (account, Some(deed)))?,
    };
    let email = by.verified_email().and_then(|email| checked_subject(email).ok()).map(str::to_lowercase);
    store::accounts::set_profile(&mut change, account, person.name.as_deref(), email.as_deref()).await?;
    let row = store::accounts::get(&mut change, account).await?;
    confirmations::keep_sign_in(ledger, &mut change, by).await?;
    let mapped = map_roles(ledger, &mut change, account, issuer, by.claims()).await?;
    let has_too_many = !by.token().claim("_claim_names")["groups"].is_null() || by.token().claim("hasgroups") == true;
    let lacks_groups = has_too_many && claims_not_sent(issuer, by.claims()).contains("groups");
    let overage = lacks_groups.then(|| {
        let deed = "signed in without the groups claim, which the provider leaves out above 200 groups";
        (Kind::Account, Change::GroupsOmitted, deed.into())
    });
    let secret = credentials::issue(ledger, &mut change, account, CredentialKind::Session).await?;
    let session = by.token().claim("sid").as_str().map(|sid| provider_session(ledger, &issuer.url, sid));
    store::credentials::set_provider_session(&mut change, secret.hash(), session).await?;
    let viewer = viewer_of(ledger, &mut change, &row, Hash::ZERO).await?;
    change.commit(viewer.actor(), [created, mapped, overage].into_iter().flatten().collect()).await?;
    Ok(ProvidedSession { secret, lacks_groups })
}

/// The claims that their issuer's rules for roles read, and that it did not send for the viewer.
pub async fn missing_claims(ledger: &Ledger, by: &Viewer) -> Result<Vec<String>, Error> {
    let Some(Person { subject, issuer: Some(url), .. }) = by.person() else { return Ok(Vec::new()) };
    let Some(claims) = confirmations::claims_of(ledger, &url, &subject).await? else { return Ok(Vec::new()) };
    let issuer =
        settings::all::<Issuer>(ledger).await?.into_iter().find(|issuer| issuer.url == url).unwrap_or_default();
    Ok(claims_not_sent(&issuer, &claims.into()).into_iter().map(Into::into).collect())
}

pub(super) fn provider_session(ledger: &Ledger, issuer: &str, sid: &str) -> Hash {
    ledger.keys().identify(&["provider session", issuer, sid])
}

/// A mapped role lasts as long as the provider's word, so that nothing keeps what the provider took away.
pub(super) async fn map_roles(
    ledger: &Ledger,
    change: &mut Transaction,
    account: AccountId,
    issuer: &Issuer,
    claims: &Value,
) -> Result<Option<Deed>, Error> {
    let mut before = store::roles::delete_mapped(change, account).await?;
    let until = ledger.now().plus(CONFIRMED_FOR);
    let mut after = Vec::new();
    let mut words = Vec::new();
    for rule in issuer.roles.iter().filter(|rule| rule.when.holds_for(claims)) {
        let log = match &rule.system {
            Some(system) => store::logs::id_of(change, system).await?,
            None => None,
        };
        let held = (rule.role.to_string(), log);
        // A rule for a system that does not exist must not count for every system.
        if log.is_some() == rule.system.is_some() && !after.contains(&held) {
            let given = HeldRole { system: rule.system.clone(), ..HeldRole::everywhere(rule.role) };
            words.push(given.to_string());
            super::insert_role(ledger, change, account, &HeldRole { until: Some(until), ..given }, true).await?;
            after.push(held);
        }
    }
    before.sort();
    after.sort();
    let mut held = if words.is_empty() { "no role".into() } else { words.join("; ") };
    held.extend(claims_not_sent(issuer, claims).iter().map(|claim| format!(". It sent no claim {claim}")));
    Ok((before != after)
        .then(|| (Kind::Role, Change::Mapped, format!("now holds, by the claims of {}: {held}", issuer.name))))
}

fn claims_not_sent<'a>(issuer: &'a Issuer, claims: &Value) -> BTreeSet<&'a str> {
    issuer.roles.iter().flat_map(|rule| rule.when.missing_from(claims)).collect()
}

/// An account is never matched by its name or e-mail address, which the person may be free to choose.
async fn create(
    change: &mut AdminTransaction,
    issuer: &Issuer,
    by: &VerifiedSignIn,
) -> Result<(AccountId, Deed), Error> {
    let label = by.text(&["email", "preferred_username"]).unwrap_or(by.subject());
    let label: String = label.chars().filter(|letter| !letter.is_control()).take(MAX_LABEL_CHARS).collect();
    for name in [format!("{label} ({})", issuer.name), format!("{label} ({} {})", issuer.name, change.next_index())] {
        let name = account_name(&name)?;
        if let Some(account) = store::accounts::insert_provided(change, &name, &issuer.url, by.subject()).await? {
            let deed = format!("signed in at {} for the first time, and has the account {name}", issuer.name);
            return Ok((account, (Kind::Account, Change::Provided, deed)));
        }
    }
    Err(Error::Conflict("another account has that name".into()))
}

/// Refuses a name that no account has, if it probably means an account from a provider.
pub async fn refuse_twin(ledger: &Ledger, by: &Viewer, name: &str) -> Result<(), Error> {
    by.require_installation_admin()?;
    let name = name.trim().to_lowercase();
    let mut connection = ledger.connection().await?;
    if store::accounts::named(&mut connection, &name).await?.is_some() {
        return Ok(());
    }
    let start = format!("{name} (");
    let mut provided = store::accounts::all(&mut connection).await?.into_iter().filter(|row| row.issuer.is_some());
    let Some(twin) = provided.find(|row| row.name.starts_with(&start) || row.email.as_ref() == Some(&name)) else {
        return Ok(());
    };
    let problem = "this would make a second account beside the one from their provider";
    Err(Error::Invalid(format!("{problem}; give the role to \"{}\"", twin.name)))
}
