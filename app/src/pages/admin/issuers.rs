//! The identity providers that sign people in, and whose tokens count.

use leptos::prelude::*;

use super::{
    heading,
    setting::{Listed, RemoveSetting, list},
};
use crate::{
    Problem, Visit,
    components::{Refusal, ServerForm, field, lines_field, loaded, secret_field, tick},
    pages::approvals::{Proposed, outcome},
};

#[server(endpoint = "issuers")]
async fn load_issuers() -> Result<Vec<Listed>, Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        if !by.administers(None) {
            return Err(Problem::new(403, "this needs the admin role for every system"));
        }
        let issuers = request.ledger().administered_settings::<whosent_ledger::Issuer>(&by).await?;
        let listed = issuers.into_iter().map(|issuer| {
            let uris = issuer.sign_in().map(|_| {
                [
                    format!("its redirect URI is {}", request.authority().callback_url(&issuer.name)),
                    format!("its back-channel logout URI is {}", request.authority().logout_url(&issuer.name)),
                ]
            });
            Listed {
                terms: issuer.terms().into_iter().chain(uris.into_iter().flatten()).collect(),
                key: issuer.name.clone(),
                name: issuer.name,
                place: issuer.url,
            }
        });
        Ok(listed.collect())
    })
    .await
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Typed {
    name: Option<String>,
    url: Option<String>,
    client_id: Option<String>,
    client_secret: Option<String>,
    human: Option<String>,
    roles: Option<String>,
    scopes: Option<String>,
    accepts_tokens: Option<String>,
    audience: Option<String>,
    vouches_for: Option<String>,
    keys: Option<String>,
}

#[server(endpoint = "put-issuer")]
async fn put_issuer(issuer: Typed) -> Result<Proposed, Problem> {
    crate::server::respond(|request| async move {
        let by = request.viewer().await?;
        let proposed = request.ledger().propose_issuer(&by, issuer.read()?).await?;
        Ok(Proposed::new(request.address(), proposed.invitation, proposed.approvers))
    })
    .await
}

#[cfg(feature = "ssr")]
impl Typed {
    fn read(self) -> Result<whosent_ledger::Issuer, Problem> {
        use super::setting::words;
        use crate::server::filled;
        let invalid = |problem: &str| Problem::new(400, problem);
        let rules = self.roles.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let keys = filled(self.keys).map(|text| text.parse()).transpose();
        let issuer = whosent_ledger::Issuer {
            name: filled(self.name).unwrap_or_default(),
            url: filled(self.url).unwrap_or_default(),
            client: filled(self.client_id)
                .map(|id| whosent_ledger::OidcClient { id, secret: filled(self.client_secret) }),
            human: filled(self.human).map(|rule| rule.parse()).transpose().map_err(invalid)?,
            roles: rules.map(str::parse).collect::<Result<_, _>>().map_err(invalid)?,
            scopes: words(self.scopes),
            accepts_tokens: self.accepts_tokens.is_some(),
            audience: filled(self.audience),
            vouches_for: words(self.vouches_for),
            keys: keys.map_err(|problem| invalid(&format!("the JWK Set cannot be used: {problem}")))?,
        };
        Ok(issuer.with_default_vouching())
    }
}

#[component]
pub fn IssuersPage() -> impl IntoView {
    let (put, remove) = (ServerAction::<PutIssuer>::new(), ServerAction::<RemoveSetting>::new());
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
            <section class="card stack"><h2>"Issuers"</h2>{list("issuer", issuers, remove)}<Refusal of=remove.value() /></section>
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
