//! The witnesses, Rekor logs and timestamp authorities that every log's checkpoints go to.

use leptos::prelude::*;

use super::{heading, setting::list};
use crate::{
    api::admin::{
        anchors::{AddRekor, AddTsa, AddWitness, load_anchors},
        setting::SettingRow,
    },
    components::{ServerForm, call, field, lines_field, loaded, secret_field},
};

#[component]
pub fn AnchorsPage() -> impl IntoView {
    let draw = move |(anchors, keys): (Vec<SettingRow>, Vec<String>)| {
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
        let authority_fields = vec![
            field("name", "Authority's name", "timestamps"),
            field("url", "Authority's URL", "https://tsa.example.com/tsr"),
            field("user", "User, if it asks for one", ""),
            secret_field("password", "That user's password"),
            lines_field("roots", "Its root certificate, in PEM", "-----BEGIN CERTIFICATE-----", String::new()),
        ];
        view! {
            {heading()}
            <section class="card stack"><h2>"Anchors"</h2>{list("anchor", anchors, None)}</section>
            <ServerForm call={call::<AddWitness>()} class="card stack">
                <h2>"Add a witness"</h2>
                <p class="muted">"Someone whom you cannot overrule runs "<code>"whosent witness --log FILE"</code>", with these keys in the file. A witness sees each log's name, size and root hash, and no record."</p>
                <pre tabindex="0">{keys.join("\n")}</pre>
                <div class="fields">{witness_fields}</div>
                <div><button>"Add the witness"</button></div>
            </ServerForm>
            <ServerForm call={call::<AddTsa>()} class="card stack">
                <h2>"Add a timestamp authority"</h2>
                <p class="muted">"It signs a time for a digest of each checkpoint, as in RFC 3161, at most once an hour for each log. It does not refuse a rewritten history."</p>
                <div class="fields">{authority_fields}</div>
                <div><button>"Add the authority"</button></div>
            </ServerForm>
            <ServerForm call={call::<AddRekor>()} class="card stack">
                <h2>"Add a Rekor"</h2>
                <p class="muted">"It signs a time for a digest of each checkpoint, which stays in its log for good. It does not refuse a rewritten history."</p>
                <div class="fields">{rekor_fields}</div>
                <div><button>"Add the Rekor"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(|| (), |()| load_anchors(), draw)
}
