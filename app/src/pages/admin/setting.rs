//! What the pages of settings share.

use leptos::prelude::*;

use super::options;
use crate::{
    api::admin::setting::{RemoveSetting, SettingRow},
    components::{ServerForm, ask_first},
    words::sentence,
};

pub fn list(kind: &'static str, settings: Vec<SettingRow>, remove: ServerAction<RemoveSetting>) -> AnyView {
    if settings.is_empty() {
        return view! { <p class="muted">"None yet."</p> }.into_any();
    }
    let row = |SettingRow { key, name, place, terms }| {
        let question = format!("Remove the {kind} {name}? What depends on it stops at once.");
        view! {
            <tr>
                <th scope="row"><div>{name}</div><code class="muted">{place}</code></th>
                <td>{terms.iter().map(|term| view! { <div>{sentence(term)}</div> }).collect_view()}</td>
                <td class="end">
                    <ServerForm action=remove>
                        <input type="hidden" name="kind" value=kind />
                        <input type="hidden" name="key" value=key />
                        <button class="link" on:click=ask_first(question)>"Remove"</button>
                    </ServerForm>
                </td>
            </tr>
        }
    };
    view! { <table class="settings"><tbody>{settings.into_iter().map(row).collect_view()}</tbody></table> }.into_any()
}

pub fn system_field(systems: &[String]) -> AnyView {
    view! { <label><span>"System"</span><select name="system">{options(systems)}</select></label> }.into_any()
}
