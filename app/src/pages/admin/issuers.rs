//! The identity providers that sign people in, and whose tokens count.

use leptos::prelude::*;

use super::{
    heading,
    setting::{edited_key, editing, list},
};
use crate::{
    Visit,
    api::{
        admin::{
            issuers::{IssuerForm, PutIssuer, load_issuer, load_issuers},
            setting::{Edited, SettingRow},
        },
        approvals::ProposalOutcome,
    },
    components::{
        Call, Notice, ServerForm, filled_field, hidden, lines_field, loaded, required_field, secret_field, tick,
    },
};

const PATH: &str = "/admin/issuers";

#[component]
pub fn IssuersPage() -> impl IntoView {
    let load = async |key: Option<String>| match key {
        Some(name) => load_issuer(name).await.map(Err),
        None => load_issuers().await.map(Ok),
    };
    let all = |issuers: Vec<SettingRow>| {
        view! { <section class="card stack"><h2>"Issuers"</h2>{list("issuer", issuers, Some(PATH))}</section>{form(None)} }.into_any()
    };
    let draw = move |answer: Result<_, _>| {
        view! { {heading()} {answer.map_or_else(|edited| form(Some(edited)), all)} }.into_any()
    };
    loaded(edited_key(), load, draw)
}

fn form(edited: Option<Edited<IssuerForm>>) -> AnyView {
    let old = edited.as_ref().map(|edited| edited.form.clone()).unwrap_or_default();
    let name = old.name.as_deref().unwrap_or("NAME");
    let callback = format!("{}/auth/{name}/callback", Visit::current().address);
    let (title, name) = match &edited {
        Some(edited) => (editing(format!("The issuer {name}"), &edited.version, PATH), hidden("issuer[name]", name)),
        None => (view! { <h2>"Add an issuer"</h2> }.into_any(), required_field("issuer[name]", "Name", "corp")),
    };
    let has_secret = edited.is_some_and(|edited| edited.has_secret);
    let sign_in = vec![
        name,
        filled_field("issuer[url]", "URL, exactly as in its tokens", "https://id.example.com", old.url),
        filled_field("issuer[client_id]", "Whosent's client id there", "", old.client_id),
        secret_field(
            "issuer[client_secret]",
            if has_secret { "Client secret, if it is a new one" } else { "Client secret" },
        ),
        filled_field("issuer[human]", "Rule for who is a human", "email=*@example.com && groups=staff", old.human),
        filled_field("issuer[scopes]", "Further scopes", "groups", old.scopes),
        lines_field(
            "issuer[roles]",
            "Roles by claim, one on each line",
            "auditor:groups=audit",
            old.roles.unwrap_or_default(),
        ),
    ];
    let tokens = vec![
        tick("issuer[accepts_tokens]", "Accept its access tokens", old.accepts_tokens.is_some()),
        filled_field(
            "issuer[audience]",
            "Audience that stands for the gateway",
            "Only if it cannot name a URL",
            old.audience,
        ),
        filled_field(
            "issuer[vouches_for]",
            "Subjects that it may vouch for",
            "All if it signs people in, else none",
            old.vouches_for,
        ),
        lines_field("issuer[keys]", "Its JWK Set, if it publishes none", "", old.keys.unwrap_or_default()),
    ];
    let put = Call::telling(|_: PutIssuer, outcome: ProposalOutcome| {
        outcome.notice("").or(Some(Notice::text("The issuer is saved.")))
    });
    view! {
        <ServerForm call=put class="card stack">
            {title}
            <p class="muted">"Register "<code>{callback}</code>" there as the redirect URI. Only someone whose claims meet the rule for a human can sign in, or become a person."</p>
            <div class="fields">{sign_in}</div>
            <div class="fields">{tokens}</div>
            <div><button>"Save the issuer"</button></div>
        </ServerForm>
    }
    .into_any()
}
