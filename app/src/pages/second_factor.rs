//! What follows the password: proving a second factor, setting the first one up, or changing them.

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;
use whosent_evidence::Timestamp;

use crate::{
    api::second_factor::{
        AddApp, AddPasskey, RemoveFactor, RenewRecoveryCodes, Stage, UseCode, UsePasskey, Ways, load_ways,
    },
    components::{Call, Notice, ServerForm, Time, field, hidden, leave, loaded},
    words::counted,
};

#[component]
pub fn SecondFactorPage() -> impl IntoView {
    let next = use_query_map().with_untracked(|query| query.get("next"));
    let draw = |ways: Option<Ways>| {
        let (title, content) = match ways {
            None => ("This step has ended", ended()),
            Some(ways) if ways.stage == Stage::Prove => ("Confirm that it is you", prove(ways)),
            Some(ways) if ways.stage == Stage::Enrol => ("Add a second factor", enrol(ways)),
            Some(ways) => ("Your second factors", manage(ways)),
        };
        view! { <Title text=title /><section class="card door factors"><h1>{title}</h1>{content}</section> }.into_any()
    };
    loaded(move || next.clone(), load_ways, draw)
}

fn ended() -> AnyView {
    view! {
        <p class="muted">"It lasts for 15 minutes after you give your password."</p>
        <a class="button primary" rel="external" href="/account">"Start again"</a>
    }
    .into_any()
}

fn prove(Ways { takes_passkey, has_app, next, .. }: Ways) -> AnyView {
    let after_passkey = next.clone();
    let passkey = takes_passkey.then(|| {
        view! {
            <ServerForm call={leave::<UsePasskey>()} class="stack">
                {hidden("answer", "")}
                {hidden("next", after_passkey)}
                <button class="primary" data-passkey>"Use your passkey"</button>
            </ServerForm>
        }
    });
    let label = if has_app { "The code from your authenticator app, or a recovery code" } else { "A recovery code" };
    view! {
        {passkey}
        <ServerForm call={leave::<UseCode>()} class="stack">
            <label><span>{label}</span><input name="code" required autofocus=has_app autocomplete="one-time-code" autocapitalize="none" spellcheck="false" /></label>
            {hidden("next", next)}
            <button class:primary=!takes_passkey>"Use this code"</button>
        </ServerForm>
        <p class="muted">"If you have lost them all, ask an admin to reset your account."</p>
    }
    .into_any()
}

fn enrol(ways: Ways) -> AnyView {
    view! {
        <p class="muted">"Your account needs more than a password. Set up one way to confirm that it is you."</p>
        {ways.takes_passkey.then(new_passkey)}
        {ways.new_app.map(new_app)}
    }
    .into_any()
}

fn manage(Ways { takes_passkey, new_app: app, factors, recovery_codes_left, next, .. }: Ways) -> AnyView {
    let list = match factors.is_empty() {
        true => view! { <p class="muted">"You have none, so your password alone signs you in."</p> }.into_any(),
        false => view! {
            <ul class="plain">{factors.into_iter().map(factor).collect_view()}</ul>
            <ServerForm call={Call::telling(|_: RenewRecoveryCodes, codes| Some(recovery_codes(codes)))} class="listed"
                question="Make new recovery codes? Those that you have stop working.">
                <span>{format!("You have {} left.", counted(recovery_codes_left as u64, "recovery code"))}</span>
                <button class="link">"Make new ones"</button>
            </ServerForm>
        }
        .into_any(),
    };
    view! {
        {list}
        <a class="button primary" rel="external" href=next>"Continue"</a>
        {takes_passkey.then(new_passkey)}
        {app.map(new_app)}
    }
    .into_any()
}

fn factor((number, label, added): (String, String, Timestamp)) -> AnyView {
    let question = format!("Remove \"{label}\"? It no longer signs you in.");
    let remove = Call::telling(|_: RemoveFactor, ()| Some(Notice::text("That second factor is removed.")));
    view! {
        <li>
            <ServerForm call=remove class="listed" question=question>
                <span><bdi>{label}</bdi><span class="muted">", added "<Time time=added /></span></span>
                {hidden("number", number)}
                <button class="link">"Remove"</button>
            </ServerForm>
        </li>
    }
    .into_any()
}

fn new_passkey() -> AnyView {
    view! {
        <ServerForm call={Call::telling(|_: AddPasskey, codes| Some(added(codes)))} class="stack">
            <h2>"A passkey"</h2>
            <p class="muted">"Your device or security key keeps it. It works only at this address, so a false site cannot use it."</p>
            {field("label", "A name for it", "Work laptop")}
            {hidden("answer", "")}
            <button data-passkey>"Add a passkey"</button>
        </ServerForm>
    }
    .into_any()
}

fn new_app((secret, qr_code): (String, String)) -> AnyView {
    view! {
        <ServerForm call={Call::telling(|_: AddApp, codes| Some(added(codes)))} class="stack">
            <h2>"An authenticator app"</h2>
            <p class="muted">"Scan this with the app, or type the key below it."</p>
            <div class="qr-code" role="img" aria-label="The QR code for your app" inner_html=qr_code></div>
            <code>{secret}</code>
            <label><span>"The code that the app shows"</span><input name="code" required inputmode="numeric" autocomplete="one-time-code" /></label>
            <button>"Add the app"</button>
        </ServerForm>
    }
    .into_any()
}

fn added(codes: Vec<String>) -> Notice {
    if codes.is_empty() { Notice::text("The second factor is added.") } else { recovery_codes(codes) }
}

fn recovery_codes(codes: Vec<String>) -> Notice {
    let draw = move || {
        view! {
            <div class="secret" role="status">
                <p>"These are your recovery codes. Each signs you in once, in place of a second factor. Keep them somewhere safe now: they are not shown again."</p>
                <pre tabindex="0">{codes.join("\n")}</pre>
            </div>
        }
        .into_any()
    };
    Notice::new(draw).about("recovery codes".into())
}
