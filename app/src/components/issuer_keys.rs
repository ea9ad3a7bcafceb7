//! The issuers' keys that the reader obtained separately. Only under these is a person proven.

use leptos::{ev::SubmitEvent, form::FromFormData, prelude::*};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Icon, Shape};

#[derive(Clone, Deserialize)]
struct Typed {
    issuer: String,
    jwks: String,
}

/// `issuers` is a trust set, as JSON.
#[component]
pub fn IssuerKeysForm(issuers: RwSignal<Option<String>>) -> impl IntoView {
    let pinned = move || {
        issuers.get().and_then(|text| serde_json::from_str::<Map<String, Value>>(&text).ok()).unwrap_or_default()
    };
    let is_live = super::is_live();
    let is_refused = RwSignal::new(false);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let added = Typed::from_event(&event).ok().and_then(|typed| with_keys(pinned(), &typed));
        is_refused.set(added.is_none());
        if let Some(all) = added {
            issuers.set(Some(Value::from(all).to_string()));
        }
    };
    let kept = move || {
        let names = is_live.get().then(pinned)?.keys().cloned().reduce(|all, name| format!("{all}, {name}"))?;
        Some(
            view! { <p class="muted">{format!("You gave keys for {names}. ")}<button class="link" on:click=move |_| issuers.set(None)>"Forget them"</button></p> },
        )
    };
    let refusal = move || {
        let text = "That is not a JWK Set. Paste the whole document, which has a member named keys.";
        is_refused.get().then(|| view! { <p class="notice bad" role="alert"><Icon shape=Shape::Alert />{text}</p> })
    };
    view! {
        {kept}
        <details>
            <summary>"Give an issuer's keys that you obtained separately"</summary>
            <form class="stack" on:submit=submit>
                <label><span>"Issuer"</span><input name="issuer" required placeholder="https://id.example.com" spellcheck="false" /></label>
                <label><span>"Its JWK Set"</span><textarea name="jwks" required spellcheck="false"></textarea></label>
                {refusal}
                <div><button>"Use these keys"</button></div>
            </form>
        </details>
    }
    .into_any()
}

/// An issuer's earlier keys stay, since old records need them.
fn with_keys(mut all: Map<String, Value>, typed: &Typed) -> Option<Map<String, Value>> {
    let given: Value = serde_json::from_str(typed.jwks.trim_start_matches('\u{feff}')).ok()?;
    let earlier =
        all.get(typed.issuer.trim()).and_then(|issuer| issuer["jwks"]["keys"].as_array()).into_iter().flatten();
    let keys: Vec<Value> = earlier.chain(given["keys"].as_array().filter(|keys| !keys.is_empty())?).cloned().collect();
    all.insert(typed.issuer.trim().into(), json!({"jwks": {"keys": keys}}));
    Some(all)
}
