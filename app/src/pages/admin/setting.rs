//! What the pages of settings share.

use leptos::prelude::*;

use super::options;
use crate::{
    api::admin::setting::{RemoveSetting, SettingRow},
    components::{Call, Notice, ServerForm, hidden},
    links::with_query,
    words::sentence,
};

/// With `editor`, each row that can be edited links to that page, which then shows its form.
pub fn list(kind: &'static str, settings: Vec<SettingRow>, editor: Option<&'static str>) -> AnyView {
    if settings.is_empty() {
        return view! { <p class="muted">"None yet."</p> }.into_any();
    }
    let row = |SettingRow { key, name, place, terms, is_fixed }| {
        let href = editor
            .filter(|_| !is_fixed)
            .map(|path| with_query(path.into(), [("edit".into(), key.clone())].into_iter()));
        let edit = href.map(|href| view! { <a href=href aria-label=format!("Edit {name}")>"Edit"</a> });
        let remove = Call::telling(|RemoveSetting { kind, key }, ()| {
            Some(Notice::text(format!("The {kind} {key} is removed.")).about(secret_of(&kind, &key)))
        });
        let question = format!("Remove the {kind} {name}? What depends on it stops at once.");
        view! {
            <tr>
                <th scope="row"><div>{name}</div><code class="muted">{place}</code></th>
                <td>{terms.iter().map(|term| view! { <div>{sentence(term)}</div> }).collect_view()}</td>
                <td class="end">
                    {edit}
                    <ServerForm call=remove question=question>
                        <input type="hidden" name="kind" value=kind />
                        <input type="hidden" name="key" value=key />
                        <button class="link">"Remove"</button>
                    </ServerForm>
                </td>
            </tr>
        }
    };
    view! { <table class="settings cards-on-phone"><tbody>{settings.into_iter().map(row).collect_view()}</tbody></table> }.into_any()
}

pub fn system_field(systems: &[String]) -> AnyView {
    view! { <label><span>"System"</span><select name="system">{options(systems)}</select></label> }.into_any()
}

/// What the notice of that setting's secret is about.
pub fn secret_of(kind: &str, key: &str) -> String {
    format!("{kind} {}", key.trim())
}

/// The heading of a form that edits one setting, with the fields that say which, and as of when.
pub fn editing(title: String, version: &str, list: &'static str) -> AnyView {
    view! { <div class="card-heading"><h2>{title}</h2><a href=list>"Back to the list"</a></div>{hidden("version", version)} }.into_any()
}

/// The key of the setting that the address asks to edit.
pub fn edited_key() -> impl Fn() -> Option<String> + Copy + Send + Sync {
    let query = crate::pages::query_string();
    move || crate::links::value_in(&query(), "edit")
}
