//! Systems and their ingest keys.

use leptos::prelude::*;

use super::options;
use crate::{
    api::admin::systems::{AddSource, AddSystem, RevokeSource, System},
    components::{FormError, ServerForm, ShownOnce, ask_first},
};

#[derive(Clone, Copy)]
pub struct Forms {
    add_system: ServerAction<AddSystem>,
    add_source: ServerAction<AddSource>,
    revoke_source: ServerAction<RevokeSource>,
}

impl Forms {
    pub fn new() -> Self {
        Self { add_system: ServerAction::new(), add_source: ServerAction::new(), revoke_source: ServerAction::new() }
    }

    pub fn changes(self) -> usize {
        self.add_system.version().get() + self.add_source.version().get() + self.revoke_source.version().get()
    }
}

pub fn draw(systems: Vec<System>, may_add: bool, forms: Forms) -> AnyView {
    let names: Vec<String> = systems.iter().map(|system| system.name.clone()).collect();
    let choices = options(&names);
    let add_source = view! {
        <ServerForm action=forms.add_source class="inline" resets=true>
            <label><span>"System"</span><select name="system">{choices}</select></label>
            <label><span>"Source"</span><input name="name" required placeholder="support-agent" /></label>
            <label><span>"Whose key, if one person's"</span><input name="person" placeholder="ada@example.com" /></label>
            <button>"Make an ingest key"</button>
        </ServerForm>
        <ShownOnce what="This is the new ingest key." of=forms.add_source.value() />
    };
    let add_system = view! {
        <ServerForm action=forms.add_system class="inline" resets=true>
            <label><span>"Name, for URLs and commands"</span><input name="name" required placeholder="support" /></label>
            <label><span>"Title"</span><input name="title" placeholder="Support assistant" /></label>
            <button>"Add a system"</button>
        </ServerForm>
        <FormError of=forms.add_system.value() />
    };
    view! {
        <section class="card stack">
            <h2>"Systems and ingest keys"</h2>
            <table>
                <thead><tr><th scope="col">"System"</th><th scope="col">"Sources with a key"</th></tr></thead>
                <tbody>{systems.into_iter().map(|system| row(system, forms)).collect_view()}</tbody>
            </table>
            <FormError of=forms.revoke_source.value() />
            {may_add.then_some(add_system)}
            {(!names.is_empty()).then_some(add_source)}
        </section>
    }
    .into_any()
}

fn row(system: System, forms: Forms) -> AnyView {
    let source = |(name, person): (String, Option<String>)| {
        let system = system.name.clone();
        let field = name.clone();
        let question = format!("Revoke the key of {name}? Its events will be refused from now on.");
        view! {
            <ServerForm action=forms.revoke_source class="item">
                <code>{name}</code>
                <span class="muted">{person}</span>
                <input type="hidden" name="system" value=system />
                <input type="hidden" name="name" value=field />
                <button class="link" on:click=ask_first(question)>"Revoke"</button>
            </ServerForm>
        }
    };
    view! {
        <tr>
            <th scope="row">{system.title.clone()}" "<code class="muted">{system.name.clone()}</code></th>
            <td>
                {system.sources.is_empty().then(|| view! { <span class="muted">"None yet"</span> })}
                {system.sources.iter().cloned().map(source).collect_view()}
            </td>
        </tr>
    }
    .into_any()
}
