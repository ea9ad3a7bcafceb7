//! The ways to a session: a provider, a password, and a one-time invitation.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

use super::path_piece;
use crate::{
    api::sign_in::{AcceptInvitation, SignIn, load_invitation, load_providers},
    components::{ServerForm, leave, loaded},
    links::with_query,
    time::device_zone,
};

#[component]
pub fn SignInPage() -> impl IntoView {
    let next = use_query_map().with_untracked(|query| query.get("next"));
    view! {
        <Title text="Sign in" />
        <section class="card door">
            <h1>"Sign in"</h1>
            <p class="muted">"Who sent it? The signed record of what your AI agents did, and for whom."</p>
            {loaded(|| (), |()| load_providers(), providers)}
            <ServerForm call={leave::<SignIn>()} class="stack">
                <label><span>"Name"</span><input name="name" required autofocus autocomplete="username" autocapitalize="none" /></label>
                <label><span>"Password"</span><input name="password" type="password" required autocomplete="current-password" /></label>
                <input type="hidden" name="next" value=next />
                <DeviceZone />
                <button class="primary">"Sign in"</button>
            </ServerForm>
        </section>
        <p class="below-door">"Were you handed a bundle? "<a href="/verify">"Verify it without an account"</a>"."</p>
    }
}

fn providers((names, are_required): (Vec<String>, bool)) -> AnyView {
    let next = use_query_map().with_untracked(|query| query.get("next"));
    let zone = zone_of_device();
    let link = |name: &String| {
        // The provider sends the browser back to this address, which must be where its cookie was set.
        let path = format!("{}/auth/{name}", crate::Visit::current().address);
        let next = next.clone();
        let href = move || {
            let asked = [("next", next.clone()), ("zone", zone.get())];
            with_query(path.clone(), asked.into_iter().filter_map(|(name, value)| Some((name.into(), value?))))
        };
        view! { <a class="button primary" rel="external" href=href>{format!("Continue with {name}")}</a> }
    };
    let links = names.iter().map(link).collect_view();
    let otherwise = match are_required {
        true => "Only the emergency account signs in with a password. That is recorded.",
        false => "Or with a local account, as when the provider is down. That is recorded.",
    };
    (are_required || !names.is_empty())
        .then(|| view! { <div class="stack">{links}<p class="muted">{otherwise}</p></div> })
        .into_any()
}

#[component]
pub fn InvitationPage() -> impl IntoView {
    let code = path_piece("code");
    loaded(code, load_invitation, move |(name, shortest)| {
        let code = code();
        view! {
            <Title text="Choose a password" />
            <section class="card door">
                <h1>"Choose a password"</h1>
                <p class="muted">"You have been invited to Whosent. This link works once."</p>
                <ServerForm call={leave::<AcceptInvitation>()} class="stack">
                    <label><span>"Name"</span><input value=name readonly autocomplete="username" /></label>
                    {new_password(shortest)}
                    <input type="hidden" name="code" value=code />
                    <DeviceZone />
                    <button class="primary">"Set the password and sign in"</button>
                </ServerForm>
            </section>
        }
        .into_any()
    })
}

pub fn new_password(shortest: usize) -> AnyView {
    view! {
        <label>
            <span>{format!("Password, of {shortest} characters or more")}</span>
            <input name="password" type="password" required minlength=shortest autocomplete="new-password" />
        </label>
    }
    .into_any()
}

#[component]
pub fn DeviceZone() -> impl IntoView {
    view! { <input type="hidden" name="zone" value=zone_of_device() /> }
}

fn zone_of_device() -> RwSignal<Option<String>> {
    let zone = RwSignal::new(None);
    Effect::new(move || zone.set(device_zone()));
    zone
}
