//! The reader's own roles, preferences, password and API tokens.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use whosent_evidence::Timestamp;

use crate::{
    Problem, Visit,
    components::{PageHeading, Refusal, ServerForm, ShownOnce, Time, follow, loaded},
    role::HeldRole,
};

#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    roles: Vec<HeldRole>,
    /// Each one's number, and when it was made and ends.
    tokens: Vec<(String, Timestamp, Timestamp)>,
    zones: Vec<String>,
}

#[server(endpoint = "account")]
async fn load_account() -> Result<Account, Problem> {
    crate::server::respond(|request| async move {
        let viewer = request.viewer().await?;
        let tokens = request.ledger().tokens(&viewer, viewer.name().unwrap_or_default()).await?;
        Ok(Account {
            roles: viewer.roles().iter().map(HeldRole::from).collect(),
            tokens: tokens.into_iter().map(|token| (token.id, token.created, token.expires)).collect(),
            zones: chrono_tz::TZ_VARIANTS.iter().map(|zone| zone.name().into()).collect(),
        })
    })
    .await
}

#[server(endpoint = "preferences")]
async fn set_preferences(zone: String, theme: Option<String>) -> Result<String, Problem> {
    crate::server::respond(|request| async move {
        let theme = theme.filter(|theme| theme == "light" || theme == "dark").unwrap_or_default();
        request.set_preferences(whosent_ledger::parse_zone(&zone)?, &theme);
        Ok(request.continue_at("/account"))
    })
    .await
}

#[server(endpoint = "change-password")]
async fn change_password(old: String, new: String) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let viewer = request.viewer().await?;
        let session =
            whosent_identity::change_password(request.ledger(), &viewer, &old, &new, request.client()).await?;
        request.begin_session(&session);
        Ok(())
    })
    .await
}

#[server(endpoint = "add-token")]
async fn add_token() -> Result<Option<String>, Problem> {
    crate::server::respond(|request| async move {
        let viewer = request.viewer().await?;
        Ok(Some(request.ledger().add_token(&viewer, viewer.name().unwrap_or_default()).await?.expose().into()))
    })
    .await
}

#[server(endpoint = "revoke-token")]
async fn revoke_token(id: String) -> Result<(), Problem> {
    crate::server::respond(|request| async move {
        let viewer = request.viewer().await?;
        Ok(request.ledger().revoke_token(&viewer, viewer.name().unwrap_or_default(), &id).await?)
    })
    .await
}

#[component]
pub fn AccountPage() -> impl IntoView {
    let (add, revoke) = (ServerAction::<AddToken>::new(), ServerAction::<RevokeToken>::new());
    let draw = move |account: Account| {
        let roles = account.roles.iter().map(|role| view! { <li>{role.in_words()}</li> });
        view! {
            <PageHeading title="Your account" />
            <div class="columns">
                <section class="card stack">
                    <h2>{Visit::current().account}</h2>
                    {account.roles.is_empty().then(|| view! { <p class="muted">"You have no role at present."</p> })}
                    <ul class="plain">{roles.collect_view()}</ul>
                </section>
                {preferences(account.zones)}
                {password()}
            </div>
            {tokens(account.tokens, add, revoke)}
        }
        .into_any()
    };
    loaded(move || (add.version().get(), revoke.version().get()), |_| load_account(), draw)
}

fn preferences(zones: Vec<String>) -> AnyView {
    let save = ServerAction::<SetPreferences>::new();
    follow(save.value());
    let Visit { zone, theme, .. } = Visit::current();
    let zones =
        zones.into_iter().map(|name| view! { <option selected=name == zone>{name.clone()}</option> }).collect_view();
    let themes = [("", "As the device"), ("light", "Light"), ("dark", "Dark")]
        .map(|(value, text)| view! { <option value=value selected=value == theme>{text}</option> });
    view! {
        <ServerForm action=save class="card stack">
            <h2>"In this browser"</h2>
            <label><span>"Time zone"</span><select name="zone">{zones}</select></label>
            <label><span>"Theme"</span><select name="theme">{Vec::from(themes)}</select></label>
            <Refusal of=save.value() />
            <div><button>"Save"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn password() -> AnyView {
    let (change, name) = (ServerAction::<ChangePassword>::new(), Visit::current().account);
    let done = move || change.value().with(|answer| matches!(answer, Some(Ok(()))));
    view! {
        <ServerForm action=change class="card stack">
            <h2>"Password"</h2>
            <input hidden readonly autocomplete="username" value=name />
            <label><span>"Present password"</span><input name="old" type="password" required autocomplete="current-password" /></label>
            <label><span>"New password"</span><input name="new" type="password" required autocomplete="new-password" /></label>
            <Refusal of=change.value() />
            {move || done().then(|| view! { <p class="notice" role="status">"Changed. Your other sessions have ended."</p> })}
            <div><button disabled=change.pending()>"Change the password"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn tokens(
    tokens: Vec<(String, Timestamp, Timestamp)>,
    add: ServerAction<AddToken>,
    revoke: ServerAction<RevokeToken>,
) -> AnyView {
    let row = move |(id, created, expires): (String, Timestamp, Timestamp)| {
        let field = id.clone();
        view! {
            <tr>
                <td><code>{id}</code></td>
                <td>"Made "<Time time=created /></td>
                <td>"Ends "<Time time=expires /></td>
                <td class="end">
                    <ServerForm action=revoke><input type="hidden" name="id" value=field /><button class="link">"Revoke"</button></ServerForm>
                </td>
            </tr>
        }
    };
    view! {
        <section class="card stack">
            <div class="card-heading">
                <h2>"API tokens"</h2>
                <ServerForm action=add><button>"Make a token"</button></ServerForm>
            </div>
            <p class="muted">"A token lets a script read and export with your roles."</p>
            <ShownOnce what="This is your new token." of=add.value() />
            <Refusal of=revoke.value() />
            {(!tokens.is_empty()).then(|| view! { <table><tbody>{tokens.into_iter().map(row).collect_view()}</tbody></table> })}
        </section>
    }
    .into_any()
}
