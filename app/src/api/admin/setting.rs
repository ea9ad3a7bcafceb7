//! What the server functions for all kinds of settings share.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::settings;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

/// A setting without its secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct SettingRow {
    pub key: String,
    pub name: String,
    pub place: String,
    pub terms: Vec<String>,
    /// Whether only the command line can change it.
    pub is_fixed: bool,
}

/// A setting as its form holds it, without its secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Edited<Form> {
    pub form: Form,
    pub version: String,
    pub has_secret: bool,
}

/// The setting that a form asks to edit.
#[cfg(feature = "ssr")]
pub async fn to_edit<T: whosent_identity::Administered>(
    request: &crate::server::Request,
    key: &str,
) -> Result<(T, String), Problem> {
    let all = settings::administered::<T>(request.ledger(), &request.viewer().await?).await?;
    let found = all.into_iter().find(|setting| setting.key() == key);
    let setting = found.ok_or_else(|| Problem::new(404, format!("there is no {} \"{key:.140}\"", T::KIND)))?;
    let version = settings::version_of(request.ledger(), &setting)?;
    Ok((setting, version))
}

/// The setting that a form replaces. One that adds has no `version`, and must replace none.
#[cfg(feature = "ssr")]
pub async fn replaced<T: whosent_identity::Administered>(
    request: &crate::server::Request,
    key: &str,
    version: Option<String>,
) -> Result<Option<T>, Problem> {
    match (to_edit::<T>(request, key).await, version) {
        (Err(problem), None) if problem.status == 404 => Ok(None),
        (Err(problem), _) => Err(problem),
        (Ok(_), None) => Err(Problem::new(409, format!("the {} {key} exists already; edit it in the list", T::KIND))),
        (Ok((setting, now)), Some(seen)) if now == seen => Ok(Some(setting)),
        (Ok(_), Some(_)) => Err(Problem::changed_meanwhile(T::KIND)),
    }
}

#[server(endpoint = "remove-setting")]
pub async fn remove_setting(kind: String, key: String) -> Result<(), Problem> {
    use whosent_identity::{Agent, Issuer, MailServer, Upstream, Webhook};
    use whosent_log::{AnchorService, Setting};
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        Ok(match kind.as_str() {
            Issuer::KIND => settings::remove::<Issuer>(ledger, &by, &key).await,
            Agent::KIND => settings::remove::<Agent>(ledger, &by, &key).await,
            Upstream::KIND => settings::remove::<Upstream>(ledger, &by, &key).await,
            AnchorService::KIND => settings::remove::<AnchorService>(ledger, &by, &key).await,
            MailServer::KIND => settings::remove::<MailServer>(ledger, &by, &key).await,
            Webhook::KIND => settings::remove::<Webhook>(ledger, &by, &key).await,
            _ => return Err(Problem::new(400, "there is no such kind of setting")),
        }?)
    })
    .await
}

/// Names that were typed with spaces or commas between them.
#[cfg(feature = "ssr")]
pub fn words(field: Option<String>) -> Vec<String> {
    let text = field.unwrap_or_default();
    text.split(|letter: char| letter.is_whitespace() || letter == ',')
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}
