//! The witnesses, Rekor logs and timestamp authorities that every log's checkpoints go to.

use leptos::server;
#[cfg(feature = "ssr")]
use whosent_identity::settings;
#[cfg(feature = "ssr")]
use whosent_identity::systems;

use super::setting::SettingRow;
use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

/// Also returns each log's key, for a witness's operator.
#[server(endpoint = "anchors")]
pub async fn load_anchors() -> Result<(Vec<SettingRow>, Vec<String>), Problem> {
    use whosent_log::AnchorService;
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let keys = systems::keys_in_force(ledger, &by).await?;
        let listed = |AnchorService { name, url, vouching, every_seconds }| {
            let every =
                format!("at most one checkpoint of a log in {}", crate::time::span_in_words(every_seconds.into()));
            SettingRow { is_fixed: false, key: name.clone(), name, place: url, terms: vec![vouching.in_words(), every] }
        };
        Ok((settings::administered(ledger, &by).await?.into_iter().map(listed).collect(), keys))
    })
    .await
}

#[server(endpoint = "add-witness")]
pub async fn add_witness(name: Option<String>, url: Option<String>, key: Option<String>) -> Result<(), Problem> {
    use whosent_log::{AnchorKind, AnchorService};
    respond(|request| async move {
        let by = request.viewer().await?;
        let vouching = AnchorKind::witness(&key.unwrap_or_default())?;
        let service = AnchorService::new(&name.unwrap_or_default(), &url.unwrap_or_default(), vouching, None);
        Ok(settings::put(request.ledger(), &by, &service).await?)
    })
    .await
}

#[server(endpoint = "add-rekor")]
pub async fn add_rekor(name: Option<String>, url: Option<String>, root: Option<String>) -> Result<(), Problem> {
    use whosent_log::{AnchorKind, AnchorService};
    respond(|request| async move {
        let url = filled(url).unwrap_or(whosent_evidence::rekor::PUBLIC_URL.into());
        let service = AnchorService::new(&name.unwrap_or_default(), &url, AnchorKind::Rekor(filled(root)), None);
        Ok(settings::put(request.ledger(), &request.viewer().await?, &service).await?)
    })
    .await
}

#[server(endpoint = "add-tsa")]
pub async fn add_tsa(
    name: Option<String>,
    url: Option<String>,
    roots: Option<String>,
    user: Option<String>,
    password: Option<String>,
) -> Result<(), Problem> {
    use whosent_log::{AnchorKind, AnchorService, TimestampAuthority};
    respond(|request| async move {
        let by = request.viewer().await?;
        let login = match (filled(user), filled(password)) {
            (None, Some(_)) => return Err(Problem::in_field("user", "give the user that this password is of")),
            (Some(_), None) => return Err(Problem::in_field("password", "give this user's password")),
            (user, password) => user.zip(password),
        };
        let vouching = AnchorKind::Tsa(TimestampAuthority { roots: roots.unwrap_or_default(), login });
        let service = AnchorService::new(&name.unwrap_or_default(), &url.unwrap_or_default(), vouching, None);
        Ok(settings::put(request.ledger(), &by, &service).await?)
    })
    .await
}
