//! The reader's own roles, preferences, password and API tokens.

use leptos::prelude::*;
use whosent_evidence::Timestamp;

use crate::{
    Visit,
    api::account::{Account, AddToken, ChangePassword, RevokeToken, SetPreferences, load_account},
    components::{FormError, PageHeading, ServerForm, ShownOnce, Time, follow, loaded},
};

#[component]
pub fn AccountPage() -> impl IntoView {
    let add = ServerAction::<AddToken>::new();
    let revoke = ServerAction::<RevokeToken>::new();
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
            <FormError of=save.value() />
            <div><button>"Save"</button></div>
        </ServerForm>
    }
    .into_any()
}

fn password() -> AnyView {
    let change = ServerAction::<ChangePassword>::new();
    let name = Visit::current().account;
    let done = move || change.value().with(|answer| matches!(answer, Some(Ok(()))));
    view! {
        <ServerForm action=change class="card stack">
            <h2>"Password"</h2>
            <input hidden readonly autocomplete="username" value=name />
            <label><span>"Present password"</span><input name="old" type="password" required autocomplete="current-password" /></label>
            <label><span>"New password"</span><input name="new" type="password" required autocomplete="new-password" /></label>
            <FormError of=change.value() />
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
            <FormError of=revoke.value() />
            {(!tokens.is_empty()).then(|| view! { <table><tbody>{tokens.into_iter().map(row).collect_view()}</tbody></table> })}
        </section>
    }
    .into_any()
}
