//! The reader's own roles, preferences, e-mails, password and API tokens.

use std::collections::{BTreeMap, BTreeSet};

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_analysis::Topic;
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_identity::accounts::{credentials, subscriptions};
#[cfg(feature = "ssr")]
use whosent_service::messages;

#[cfg(feature = "ssr")]
use crate::server::{filled, respond, ticked_topics};
use crate::{Problem, role::HeldRole};

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    pub roles: Vec<HeldRole>,
    /// Each one's number, and when it was made and ends.
    pub tokens: Vec<Token>,
    pub zones: Vec<String>,
    /// Whether its holder signs in with a password here, and not at a provider.
    pub is_local: bool,
    /// `None` for someone who is not staff, and so is never written to.
    pub mail: Option<MailChoice>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MailChoice {
    pub has_server: bool,
    pub address: Option<String>,
    pub topics: BTreeSet<Topic>,
    pub trouble: Option<String>,
}

#[cfg(feature = "ssr")]
impl MailChoice {
    async fn of(ledger: &whosent_log::Ledger, viewer: &whosent_identity::Viewer) -> Result<Self, Problem> {
        let own = subscriptions::own(ledger, viewer).await?;
        let failures = whosent_log::outbox::failures(ledger).await?;
        Ok(Self {
            has_server: messages::sends_mail(ledger).await?,
            address: own.address,
            topics: own.topics,
            trouble: messages::trouble(&failures, |to| *to == messages::Addressee::of_person(viewer)),
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub writes: bool,
    pub created: Timestamp,
    pub expires: Timestamp,
}

#[server(endpoint = "account")]
pub async fn load_account() -> Result<Account, Problem> {
    respond(|request| async move {
        let viewer = request.viewer().await?;
        let tokens = credentials::tokens(request.ledger(), &viewer, viewer.name().unwrap_or_default()).await?;
        let is_staff = viewer.roles().iter().any(|held| held.role != whosent_identity::Role::Member);
        Ok(Account {
            mail: if is_staff { Some(MailChoice::of(request.ledger(), &viewer).await?) } else { None },
            is_local: viewer.person().and_then(|person| person.issuer).as_deref()
                == Some(request.ledger().installation()),
            roles: viewer.roles().iter().map(HeldRole::from).collect(),
            tokens: tokens
                .into_iter()
                .map(|token| Token {
                    id: token.id,
                    writes: token.writes,
                    created: token.created,
                    expires: token.expires,
                })
                .collect(),
            zones: chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name().into()).collect(),
        })
    })
    .await
}

#[server(endpoint = "preferences")]
pub async fn set_preferences(zone: String, theme: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        let theme = theme.filter(|theme| theme == "light" || theme == "dark").unwrap_or_default();
        request.set_preferences(whosent_governance::parse_zone(&zone)?, &theme);
        Ok(request.continue_at("/account"))
    })
    .await
}

#[server(endpoint = "choose-mail")]
pub async fn choose_mail(address: Option<String>, topics: Option<BTreeMap<String, String>>) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let chosen =
            subscriptions::choose(request.ledger(), &by, filled(address).as_deref(), &ticked_topics(topics)).await;
        chosen.map_err(|error| Problem::from(error).at("address"))
    })
    .await
}

#[server(endpoint = "test-mail")]
pub async fn test_mail() -> Result<(), Problem> {
    respond(|request| async move { Ok(messages::send_test(request.ledger(), &request.viewer().await?).await?) }).await
}

#[server(endpoint = "change-password")]
pub async fn change_password(old: String, new: String) -> Result<(), Problem> {
    respond(|request| async move {
        let viewer = request.viewer().await?;
        let session =
            whosent_identity::change_password(request.ledger(), &viewer, &old, &new, request.client()).await?;
        request.begin_session(&session);
        Ok(())
    })
    .await
}

/// Returns its id, and the token.
#[server(endpoint = "add-token")]
pub async fn add_token(writes: Option<String>) -> Result<(String, String), Problem> {
    respond(|request| async move {
        let viewer = request.viewer().await?;
        let name = viewer.name().unwrap_or_default();
        let token = match writes {
            Some(_) => credentials::add_writing_token(request.ledger(), &viewer, name).await?,
            None => credentials::add_token(request.ledger(), &viewer, name).await?,
        };
        Ok((credentials::token_id(token.hash()), token.expose().into()))
    })
    .await
}

#[server(endpoint = "revoke-token")]
pub async fn revoke_token(id: String) -> Result<(), Problem> {
    respond(|request| async move {
        let viewer = request.viewer().await?;
        Ok(credentials::revoke_token(request.ledger(), &viewer, viewer.name().unwrap_or_default(), &id).await?)
    })
    .await
}
