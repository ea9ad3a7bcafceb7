//! What the pages of settings share.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::options;
use crate::components::ServerForm;
use crate::{Problem, components::ask_first, words::sentence};

/// A setting without its secrets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listed {
    pub key: String,
    pub name: String,
    pub place: String,
    pub terms: Vec<String>,
}

#[server(endpoint = "remove-setting")]
pub async fn remove_setting(kind: String, key: String) -> Result<(), Problem> {
    use whosent_ledger::{Agent, AnchorService, Issuer, Setting, Upstream, Webhook};
    crate::server::respond(|request| async move {
        let (ledger, by) = (request.ledger(), request.viewer().await?);
        Ok(match kind.as_str() {
            Issuer::KIND => ledger.remove_setting::<Issuer>(&by, &key).await,
            Agent::KIND => ledger.remove_setting::<Agent>(&by, &key).await,
            Upstream::KIND => ledger.remove_setting::<Upstream>(&by, &key).await,
            AnchorService::KIND => ledger.remove_setting::<AnchorService>(&by, &key).await,
            Webhook::KIND => ledger.remove_setting::<Webhook>(&by, &key).await,
            _ => return Err(Problem::new(400, "there is no such kind of setting")),
        }?)
    })
    .await
}

pub fn list(kind: &'static str, settings: Vec<Listed>, remove: ServerAction<RemoveSetting>) -> AnyView {
    if settings.is_empty() {
        return view! { <p class="muted">"None yet."</p> }.into_any();
    }
    let row = |Listed { key, name, place, terms }| {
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

/// Names that were typed with spaces or commas between them.
#[cfg(feature = "ssr")]
pub fn words(field: Option<String>) -> Vec<String> {
    let text = field.unwrap_or_default();
    text.split(|letter: char| letter.is_whitespace() || letter == ',')
        .filter(|word| !word.is_empty())
        .map(Into::into)
        .collect()
}
