//! Systems and their ingest keys.

use leptos::prelude::*;

use super::options;
use crate::{
    api::admin::systems::{AddSource, AddSystem, RetireSystem, RetitleSystem, RevokeSource, System},
    components::{Call, Notice, ServerForm, call, filled_field, hidden, leave},
    links::Place,
};

pub fn draw(systems: Vec<System>, may_add: bool) -> AnyView {
    let names = Vec::from_iter(systems.iter().filter(|system| !system.is_retired).map(|system| system.name.clone()));
    let choices = options(&names);
    let add_key = Call::telling(|AddSource { system, name, .. }, key: Option<String>| {
        let text = format!("This is the ingest key of the source {name} of {system}.");
        Some(Notice::secret(key_of(&system, &name), text, key?))
    });
    let add_source = view! {
        <ServerForm call=add_key class="inline">
            <label><span>"System"</span><select name="system">{choices}</select></label>
            <label><span>"Source"</span><input name="name" required placeholder="support-agent" /></label>
            <label><span>"Whose key, if one person's"</span><input name="person" placeholder="ada@example.com" /></label>
            <button>"Make an ingest key"</button>
        </ServerForm>
    };
    let add_system = view! {
        <ServerForm call={call::<AddSystem>()} class="inline">
            <label><span>"Name, for URLs and commands"</span><input name="name" required placeholder="support" /></label>
            <label><span>"Title"</span><input name="title" placeholder="Support assistant" /></label>
            <button>"Add a system"</button>
        </ServerForm>
    };
    view! {
        <section class="card stack">
            <h2>"Systems and ingest keys"</h2>
            <table class="cards-on-phone">
                <thead><tr><th scope="col">"System"</th><th scope="col">"Sources with a key"</th><td></td></tr></thead>
                <tbody>{systems.iter().map(row).collect_view()}</tbody>
            </table>
            {may_add.then_some(add_system)}
            {(!names.is_empty()).then_some(add_source)}
        </section>
    }
    .into_any()
}

fn row(system: &System) -> AnyView {
    let sources = system.sources.iter().map(|(name, person)| source(&system.name, name, person.clone()));
    view! {
        <tr>
            <th scope="row">
                {system.title.clone()}" "<code class="muted">{system.name.clone()}</code>" "
                {system.is_retired.then(|| view! { <span class="badge">"Retired"</span> })}
            </th>
            <td>{system.sources.is_empty().then(|| view! { <span class="muted">"None"</span> })}{sources.collect_view()}</td>
            <td class="end">{changes(system)}</td>
        </tr>
    }
    .into_any()
}

fn source(system: &str, name: &str, person: Option<String>) -> AnyView {
    let question = format!("Revoke the key of {name}? Its events will be refused from now on.");
    let revoke = Call::telling(|RevokeSource { system, name }, ()| {
        Some(Notice::text(format!("The key of {name} of {system} is revoked.")).about(key_of(&system, &name)))
    });
    let fields = vec![hidden("system", system), hidden("name", name)];
    let name = name.to_owned();
    view! {
        <ServerForm call=revoke class="item" question=question>
            <code>{name}</code><span class="muted">{person}</span>{fields}<button class="link">"Revoke"</button>
        </ServerForm>
    }
    .into_any()
}

fn changes(System { name, title, is_retired, .. }: &System) -> AnyView {
    let retitle = vec![hidden("system", name), filled_field("title", "New title", "", Some(title.clone()))];
    let retire = vec![hidden("system", name), hidden("is_retired", !is_retired)];
    let (button, question) = match is_retired {
        true => ("Take it into use again", String::new()),
        false => (
            "Retire it",
            format!("Retire {title}? All its ingest keys are revoked. Its records stay, under its policy."),
        ),
    };
    view! {
        <details class="menu">
            <summary>"Change"<span class="unseen">{format!(" {name}")}</span></summary>
            <div class="stack">
                <ServerForm call={leave::<RetitleSystem>()} class="inline">{retitle}<button>"Rename"</button></ServerForm>
                <a href=Place::of(name).page("import") rel="external">"Import transcripts"</a>
                <ServerForm call={call::<RetireSystem>()} question=question>{retire}<button>{button}</button></ServerForm>
            </div>
        </details>
    }
    .into_any()
}

/// What the notice of that source's key is about.
fn key_of(system: &str, source: &str) -> String {
    format!("key of {system}/{}", source.trim())
}
