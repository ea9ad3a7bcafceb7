//! The identity providers that sign people in, and whose tokens count.

use leptos::prelude::*;

use super::{heading, setting::list};
use crate::{
    Visit,
    api::admin::{
        issuers::{PutIssuer, load_issuers},
        setting::RemoveSetting,
    },
    components::{FormError, ServerForm, field, lines_field, loaded, secret_field, tick},
    pages::approvals::outcome,
};

#[component]
pub fn IssuersPage() -> impl IntoView {
    let put = ServerAction::<PutIssuer>::new();
    let remove = ServerAction::<RemoveSetting>::new();
    let draw = move |issuers| {
        let sign_in = vec![
            field("issuer[name]", "Name", "corp"),
            field("issuer[url]", "URL, exactly as in its tokens", "https://id.example.com"),
            field("issuer[client_id]", "Whosent's client id there", ""),
            secret_field("issuer[client_secret]", "Client secret"),
            field("issuer[human]", "Rule for who is a human", "email=*@example.com && groups=staff"),
            field("issuer[scopes]", "Further scopes", "groups"),
            lines_field("issuer[roles]", "Roles by claim, one on each line", "auditor:groups=audit", String::new()),
        ];
        let tokens = vec![
            tick("issuer[accepts_tokens]", "Accept its access tokens", false),
            field("issuer[audience]", "Audience that stands for the gateway", "Only if it cannot name a URL"),
            field("issuer[vouches_for]", "Subjects that it may vouch for", "All if it signs people in, else none"),
            lines_field("issuer[keys]", "Its JWK Set, if it publishes none", "", String::new()),
        ];
        let callback = format!("{}/auth/NAME/callback", Visit::current().address);
        view! {
            {heading()}
            <section class="card stack"><h2>"Issuers"</h2>{list("issuer", issuers, remove)}<FormError of=remove.value() /></section>
            <ServerForm action=put class="card stack">
                <h2>"Add or replace an issuer"</h2>
                <p class="muted">"Register "<code>{callback}</code>" there as the redirect URI. Only someone whose claims meet the rule for a human can sign in, or become a person."</p>
                <div class="fields">{sign_in}</div>
                <div class="fields">{tokens}</div>
                {outcome("", put.value())}
                <div><button>"Save the issuer"</button></div>
            </ServerForm>
        }
        .into_any()
    };
    loaded(move || put.version().get() + remove.version().get(), |_| load_issuers(), draw)
}
