//! The witnesses and Rekor logs that every log's checkpoints go to.

use leptos::prelude::*;

use super::{
    heading,
    setting::{Listed, RemoveSetting, list},
};
use crate::{
    Problem,
    components::{Refusal, ServerForm, field, lines_field, loaded},
};

/// Also returns each log's key, for a witness's operator.
#[server(endpoint = "anchors")]
async fn load_anchors() -> Result<(Vec<Listed>, Vec<String>), Problem> {
    use whosent_ledger::{AnchorService, Vouching};
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        let keys = ledger.keys_in_force(&by).await?;
        let listed = |AnchorService { name, url, vouching, every_seconds }| {
            let what = if let Vouching::Witness(key) = vouching {
                format!("a witness with the key {key}")
            } else {
                "a Rekor".into()
            };
            let every =
                format!("at most one checkpoint of a log in {}", crate::time::span_in_words(every_seconds.into()));
            Listed { key: name.clone(), name, place: url, terms: vec![what, every] }
        };
        Ok((ledger.administered_settings(&by).await?.into_iter().map(listed).collect(), keys))
    })
    .await
}

#[server(endpoint = "add-witness")]
async fn add_witness(name: Option<String>, url: Option<String>, key: Option<String>) -> Result<(), Problem> {
    use whosent_ledger::{AnchorService, Vouching};
    crate::server::respond(|request| async move {
        let (by, vouching) = (request.viewer().await?, Vouching::witness(&key.unwrap_or_default())?);
        let service = AnchorService::new(&name.unwrap_or_default(), &url.unwrap_or_default(), vouching, None);
        Ok(request.ledger().put_setting(&by, &service).await?)
    })
    .await
}

#[server(endpoint = "add-rekor")]
async fn add_rekor(name: Option<String>, url: Option<String>, root: Option<String>) -> Result<(), Problem> {
    use crate::server::filled;
    use whosent_ledger::{AnchorService, Vouching};
    crate::server::respond(|request| async move {
        let url = filled(url).unwrap_or(whosent_evidence::rekor::PUBLIC_URL.into());
        let service = AnchorService::new(&name.unwrap_or_default(), &url, Vouching::Rekor(filled(root)), None);
        Ok(request.ledger().put_setting(&request.viewer().await?, &service).await?)
    })
    .await
}

#[component]
pub fn AnchorsPage() -> impl IntoView {
    let (witness, rekor, remove) =
        (ServerAction::<AddWitness>::new(), ServerAction::<AddRekor>::new(), ServerAction::<RemoveSetting>::new());
    let draw = move |(anchors, keys): (Vec<Listed>, Vec<String>)| {
        let witness_fields = vec![
            field("name", "Witness's name", "internal-audit"),
            field("url", "Witness's URL", "https://witness.example.com"),
            field("key", "Witness's key", "NAME+ID+KEY"),
        ];
        let rekor_fields = vec![
            field("name", "Rekor's name", "sigstore"),
            field("url", "Its URL, if not the public one", "https://rekor.example.com"),
            lines_field("root", "Its trusted_root.json, if not the public one", "", String::new()),
        ];
        view! {
            {heading()}
            <section class="card stack"><h2>"Anchors"</h2>{list("anchor", anchors, remove)}<Refusal of=remove.value() /></section>
            <ServerForm action=witness class="card stack">
                <h2>"Add a witness"</h2>
                <p class="muted">"Someone whom the operator cannot overrule runs "<code>"whosent witness --log FILE"</code>", with these keys in the file. A witness sees each log's name, size and root hash, and no record."</p>
                <pre tabindex="0">{keys.join("\n")}</pre>
                <div class="fields">{witness_fields}</div>
                <Refusal of=witness.value() />
                <div><button>"Add the witness"</button></div>
            </ServerForm>
            <ServerForm action=rekor class="card stack">
                <h2>"Add a Rekor"</h2>
                <p class="muted">"It signs a time for a digest of each checkpoint, which stays in its log for good. It does not refuse a rewritten history."</p>
                <div class="fields">{rekor_fields}</div>
                <Refusal of=rekor.value() />
                <div><button>"Add the Rekor"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(move || witness.version().get() + rekor.version().get() + remove.version().get(), |_| load_anchors(), draw)
}
