//! What follows the password: proving a second factor, setting the first one up, or changing them.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;
#[cfg(feature = "ssr")]
use whosent_identity::{SignedIn, second_factor};

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{Request, filled, local_path, respond};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Prove,
    Enrol,
    Manage,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ways {
    pub stage: Stage,
    pub takes_passkey: bool,
    pub has_app: bool,
    /// Its secret, and the same as a QR code in SVG.
    pub new_app: Option<(String, String)>,
    /// Each one's number, its label and when it was added.
    pub factors: Vec<(String, String, Timestamp)>,
    pub recovery_codes_left: usize,
    /// The page that comes afterwards.
    pub next: String,
}

/// `None` if the step has ended.
#[server(endpoint = "second-factor")]
pub async fn load_ways(next: Option<String>) -> Result<Option<Ways>, Problem> {
    respond(|request| async move {
        let ways = match request.second_step().await {
            Err(problem) if problem.status == 410 => return Ok(None),
            step => step?.ways()?,
        };
        Ok(Some(Ways {
            stage: match ways.stage {
                second_factor::Stage::Prove => Stage::Prove,
                second_factor::Stage::Enrol => Stage::Enrol,
                second_factor::Stage::Manage => Stage::Manage,
            },
            takes_passkey: ways.takes_passkey,
            has_app: ways.has_app,
            new_app: ways.new_app.map(|app| (app.secret, app.qr_code)),
            factors: ways.factors,
            recovery_codes_left: ways.recovery_codes_left,
            next: local_path(&next.unwrap_or_default()).into(),
        }))
    })
    .await
}

#[server(endpoint = "manage-second-factors")]
pub async fn manage_second_factors(password: String) -> Result<String, Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let step = whosent_identity::manage_second_factors(request.ledger(), &by, &password, request.client()).await?;
        Ok(request.let_in(&SignedIn::SecondStep(step), "/account"))
    })
    .await
}

/// For `public/passkeys.js`.
#[server(endpoint = "passkey-options")]
pub async fn passkey_options() -> Result<String, Problem> {
    respond(|request| async move { Ok(request.second_step().await?.passkey_options().await?) }).await
}

#[server(endpoint = "use-passkey")]
pub async fn use_passkey(answer: Option<String>, next: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        let session = request.second_step().await?.prove_with_passkey(&answer.unwrap_or_default()).await?;
        Ok(request.let_in(&SignedIn::Session(session), &next.unwrap_or_default()))
    })
    .await
}

#[server(endpoint = "use-code")]
pub async fn use_code(code: String, next: Option<String>) -> Result<String, Problem> {
    respond(|request| async move {
        let session = request.second_step().await?.prove_with_code(&code).await?;
        Ok(request.let_in(&SignedIn::Session(session), &next.unwrap_or_default()))
    })
    .await
}

/// Returns the recovery codes that come with a first factor.
#[server(endpoint = "add-passkey")]
pub async fn add_passkey(label: Option<String>, answer: Option<String>) -> Result<Vec<String>, Problem> {
    respond(|request| async move {
        let step = request.second_step().await?;
        Ok(codes_of(&request, step.add_passkey(filled(label).as_deref(), &answer.unwrap_or_default()).await?))
    })
    .await
}

/// Likewise.
#[server(endpoint = "add-app")]
pub async fn add_app(code: String) -> Result<Vec<String>, Problem> {
    respond(|request| async move { Ok(codes_of(&request, request.second_step().await?.add_app(&code).await?)) }).await
}

#[server(endpoint = "remove-factor")]
pub async fn remove_factor(number: String) -> Result<(), Problem> {
    respond(|request| async move { Ok(request.second_step().await?.remove(&number).await?) }).await
}

#[server(endpoint = "renew-recovery-codes")]
pub async fn renew_recovery_codes() -> Result<Vec<String>, Problem> {
    respond(|request| async move { Ok(request.second_step().await?.renew_recovery_codes().await?) }).await
}

#[cfg(feature = "ssr")]
fn codes_of(request: &Request, added: second_factor::Added) -> Vec<String> {
    added.session.iter().for_each(|session| request.begin_session(session));
    added.recovery_codes
}
