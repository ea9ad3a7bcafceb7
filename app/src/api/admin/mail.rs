//! The server through which e-mail is sent.

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use whosent_identity::{MailServer, settings};

use super::setting::SettingRow;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

/// All empty if there is none.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Mail {
    pub row: Option<SettingRow>,
    pub from: Option<String>,
    pub user: Option<String>,
    pub version: Option<String>,
}

#[server(endpoint = "mail-server")]
pub async fn load_mail() -> Result<Mail, Problem> {
    use whosent_service::messages::{Addressee, trouble};
    respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        by.require_installation_admin()?;
        let Some(server) = settings::administered::<MailServer>(ledger, &by).await?.pop() else {
            return Ok(Mail::default());
        };
        let trouble = trouble(&whosent_log::outbox::failures(ledger).await?, |to| matches!(to, Addressee::Account(..)));
        Ok(Mail {
            version: Some(settings::version_of(ledger, &server)?),
            row: Some(SettingRow {
                key: MailServer::KEY.into(),
                name: server.endpoint()?.host,
                place: server.url,
                terms: vec![trouble.unwrap_or_else(|| "No e-mail is failing".into())],
                is_fixed: false,
            }),
            from: Some(server.from),
            user: server.login.map(|(user, _)| user),
        })
    })
    .await
}

#[server(endpoint = "put-mail-server")]
pub async fn put_mail_server(
    url: Option<String>,
    from: Option<String>,
    user: Option<String>,
    password: Option<String>,
    version: Option<String>,
) -> Result<(), Problem> {
    respond(|request| async move {
        let by = request.viewer().await?;
        let old = super::setting::replaced::<MailServer>(&request, MailServer::KEY, version).await?;
        let url = filled(url).unwrap_or_default();
        // A stored password goes to no other server than the one that it was given for.
        let kept = old.filter(|old| old.url == url).and_then(|old| old.login);
        let login = match (filled(user), password.filter(|password| !password.is_empty())) {
            (None, None) => None,
            (None, Some(_)) => return Err(Problem::in_field("user", "give the user that the password is for")),
            (Some(user), Some(password)) => Some((user, password)),
            (Some(user), None) => Some(
                kept.filter(|(own, _)| *own == user)
                    .ok_or_else(|| Problem::in_field("password", "give the password"))?,
            ),
        };
        let from = settings::mail::checked_address(&from.unwrap_or_default())
            .map_err(|error| Problem::from(error).at("from"))?;
        let server = MailServer { url, from, login };
        server.endpoint().map_err(|error| Problem::from(error).at("url"))?;
        Ok(settings::put(request.ledger(), &by, &server).await?)
    })
    .await
}
