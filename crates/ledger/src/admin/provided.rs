//! Accounts of people who sign in at a provider. They have no password, and their claims give them roles.

use std::collections::BTreeSet;

use serde_json::Value;
use sqlx::{AnyConnection, Row};
use whosent_evidence::{Hash, Kind, Person};
use whosent_tokens::jwt::VerifiedSignIn;

use super::{
    AccountId, Change, Deed, accounts::account_name, approvers::note_role, checked_subject,
    confirmations::CONFIRMED_FOR,
};
use crate::{CredentialKind, Error, HeldRole, Issuer, Ledger, Secret, Viewer, ingest::require_storable, store::sql};

const MAX_LABEL_CHARS: usize = 48;

/// The result of a sign-in at a provider.
pub struct ProvidedSession {
    pub secret: Secret,
    /// Entra leaves `groups` out for someone who is in more than 200, and a role depends on that claim.
    pub lacks_groups: bool,
}

impl Ledger {
    pub async fn open_provided_session(&self, issuer: &Issuer, by: &VerifiedSignIn) -> Result<ProvidedSession, Error> {
        let person = person_of(by)?;
        let mut change = Change::begin(self).await?;
        let (account, created) = match find(&mut change, &issuer.url, &person.subject).await? {
            Some(account) => (account, None),
            None => create(&mut change, issuer, by).await.map(|(account, deed)| (account, Some(deed)))?,
        };
        let email = by.verified_email().and_then(|email| checked_subject(email).ok()).map(str::to_lowercase);
        let rename = sql!(
            "UPDATE accounts SET full_name = ?, email = ? WHERE id = ? RETURNING *",
            person.name,
            email,
            account.0
        );
        let row = rename.one(&mut change).await?;
        self.keep_sign_in(&mut change, by).await?;
        let mapped = self.map_roles(&mut change, account, issuer, by.claims()).await?;
        let has_too_many =
            !by.token().claim("_claim_names")["groups"].is_null() || by.token().claim("hasgroups") == true;
        let lacks_groups = has_too_many && missing_claims(issuer, by.claims()).contains("groups");
        let overage = lacks_groups.then(|| {
            let deed = "signed in without the groups claim, which the provider leaves out above 200 groups";
            (Kind::Account, "groups_omitted", deed.into())
        });
        let secret = self.issue(&mut change, account, CredentialKind::Session).await?;
        let session = by.token().claim("sid").as_str().map(|sid| self.provider_session(&issuer.url, sid));
        sql!("UPDATE credentials SET provider_session = ? WHERE secret_hash = ?", session, secret.hash())
            .run(&mut change)
            .await?;
        let viewer = self.viewer_of(&mut change, &row, Hash::ZERO).await?;
        change.commit(&viewer, [created, mapped, overage].into_iter().flatten().collect()).await?;
        Ok(ProvidedSession { secret, lacks_groups })
    }

    /// The person, if that subject has ever signed in there, and so was found to be a human.
    pub(crate) async fn known_human(&self, issuer: &str, subject: &str) -> Result<Option<Person>, Error> {
        let select = sql!("SELECT full_name FROM accounts WHERE issuer = ? AND subject = ?", issuer, subject);
        let Some(row) = select.optional(&mut *self.0.database.read().await?).await? else { return Ok(None) };
        Ok(Some(Person { subject: subject.into(), issuer: Some(issuer.into()), name: row.try_get("full_name")? }))
    }

    /// The claims that their issuer's rules for roles read, and that it did not send for the viewer.
    pub async fn missing_claims(&self, by: &Viewer) -> Result<Vec<String>, Error> {
        let Some(Person { subject, issuer: Some(url), .. }) = by.person() else { return Ok(Vec::new()) };
        let Some(claims) = self.claims_of(&url, &subject).await? else { return Ok(Vec::new()) };
        let issuer = self.settings::<Issuer>().await?.into_iter().find(|issuer| issuer.url == url).unwrap_or_default();
        Ok(missing_claims(&issuer, &claims.into()).into_iter().map(Into::into).collect())
    }

    pub(super) fn provider_session(&self, issuer: &str, sid: &str) -> Hash {
        self.0.keys.identify(&["provider session", issuer, sid])
    }

    /// A mapped role lasts as long as the provider's word, so that nothing keeps what the provider took away.
    pub(super) async fn map_roles(
        &self,
        change: &mut AnyConnection,
        account: AccountId,
        issuer: &Issuer,
        claims: &Value,
    ) -> Result<Option<Deed>, Error> {
        let delete = sql!("DELETE FROM roles WHERE account = ? AND mapped = 1 RETURNING role, log", account.0);
        let mut before: Vec<(String, Option<i64>)> = Vec::new();
        for row in delete.rows(change).await? {
            before.push((row.try_get("role")?, row.try_get("log")?));
        }
        let until = self.now().plus(CONFIRMED_FOR);
        let (mut after, mut words) = (Vec::new(), Vec::new());
        for rule in issuer.roles.iter().filter(|rule| rule.when.holds_for(claims)) {
            let log = sql!("SELECT id FROM logs WHERE name = ?", rule.system.as_deref()).optional(change).await?;
            let held = (rule.role.to_string(), log.map(|row| row.try_get::<i64, _>("id")).transpose()?);
            // A rule for a system that does not exist must not count for every system.
            if held.1.is_some() == rule.system.is_some() && !after.contains(&held) {
                sql!("INSERT INTO roles VALUES (?, ?, ?, NULL, NULL, ?, 1)", account.0, held.0.as_str(), held.1, until)
                    .run(change)
                    .await?;
                note_role(change, account, rule.role).await?;
                words.push(HeldRole { system: rule.system.clone(), ..HeldRole::everywhere(rule.role) }.to_string());
                after.push(held);
            }
        }
        before.sort();
        after.sort();
        let mut held = if words.is_empty() { "no role".into() } else { words.join("; ") };
        held.extend(missing_claims(issuer, claims).iter().map(|claim| format!(". It sent no claim {claim}")));
        Ok((before != after)
            .then(|| (Kind::Role, "mapped", format!("now holds, by the claims of {}: {held}", issuer.name))))
    }
}

pub(crate) fn person_of(by: &VerifiedSignIn) -> Result<Person, Error> {
    require_storable([by.subject()])?;
    let name = by.name().map(crate::ingest::clean);
    Ok(Person { subject: by.subject().into(), issuer: Some(by.token().issuer().into()), name })
}

fn missing_claims<'a>(issuer: &'a Issuer, claims: &Value) -> BTreeSet<&'a str> {
    issuer.roles.iter().flat_map(|rule| rule.when.missing_from(claims)).collect()
}

pub(super) async fn find(
    connection: &mut AnyConnection,
    issuer: &str,
    subject: &str,
) -> Result<Option<AccountId>, Error> {
    let row = sql!("SELECT id FROM accounts WHERE issuer = ? AND subject = ?", issuer, subject).optional(connection);
    Ok(row.await?.map(|row| row.try_get("id")).transpose()?.map(AccountId))
}

/// An account is never matched by its name or e-mail address, which the person may be free to choose.
async fn create(change: &mut Change, issuer: &Issuer, by: &VerifiedSignIn) -> Result<(AccountId, Deed), Error> {
    let label = by.text(&["email", "preferred_username"]).unwrap_or(by.subject());
    let label: String = label.chars().filter(|letter| !letter.is_control()).take(MAX_LABEL_CHARS).collect();
    for name in [format!("{label} ({})", issuer.name), format!("{label} ({} {})", issuer.name, change.next_index())] {
        let name = account_name(&name)?;
        let insert = sql!(
            "INSERT INTO accounts (name, issuer, subject) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING id",
            name.as_str(),
            issuer.url.as_str(),
            by.subject(),
        );
        if let Some(row) = insert.optional(change).await? {
            let deed = format!("signed in at {} for the first time, and has the account {name}", issuer.name);
            return Ok((AccountId(row.try_get("id")?), (Kind::Account, "provided", deed)));
        }
    }
    Err(Error::Conflict("another account has that name".into()))
}
