//! A new installation's first account, and then its first system and ingest key.

use leptos::prelude::*;
use leptos_meta::Title;

use super::{
    path_piece,
    sign_in::{DeviceZone, new_password},
};
use crate::{
    Visit,
    api::setup::{AddFirstAccount, AddFirstSystem, load_setup},
    components::{Call, ServerForm, hidden, leave, loaded},
    links::Place,
    words::first_event,
};

#[component]
pub fn SetupPage() -> impl IntoView {
    let code = path_piece("code");
    loaded(code, load_setup, move |shortest| {
        let code = code();
        view! {
            <Title text="Set up" />
            <section class="card door">
                <h1>"Make the first account"</h1>
                <p class="muted">"It administers systems, keys and accounts. That role alone reads no records."</p>
                <ServerForm call={leave::<AddFirstAccount>()} class="stack">
                    <label><span>"Name"</span><input name="name" required autofocus autocomplete="username" autocapitalize="none" /></label>
                    {new_password(shortest)}
                    <fieldset class="options stack">
                        <legend>"Who will read the records?"</legend>
                        <label class="tick"><input type="radio" name="reader" value="other" required />"Someone else, whom I will invite."</label>
                        <label class="tick"><input type="radio" name="reader" value="self" />"I will. This account also gets the compliance role, which reads, exports and erases records. The log will say that one account holds both."</label>
                    </fieldset>
                    {hidden("code", code)}
                    <DeviceZone />
                    <button class="primary">"Make the account"</button>
                </ServerForm>
            </section>
        }
        .into_any()
    })
}

pub fn first_system() -> AnyView {
    let added = RwSignal::new(None::<(String, String)>);
    let add = Call::asking::<AddFirstSystem>(move |answer| _ = added.try_set(Some(answer)));
    let step = move || added.get().map(|(system, key)| first_record(&system, &key));
    let is_added = move || added.read().is_some();
    view! {
        <section class="card stack" hidden=is_added>
            <h2>"Add your first system"</h2>
            <p class="muted">"A system is one AI product or team of agents. Each has a signed log of its own."</p>
            <ServerForm call=add class="inline">
                <label><span>"Name, for URLs and commands"</span><input name="name" required placeholder="support" /></label>
                <label><span>"Title"</span><input name="title" placeholder="Support assistant" /></label>
                <button class="primary">"Add it, with an ingest key"</button>
            </ServerForm>
        </section>
        {step}
    }
    .into_any()
}

fn first_record(system: &str, key: &str) -> AnyView {
    let visit = Visit::current();
    let (href, text) = match visit.handles_requests {
        true => (Place::of(system).records(), "See the records"),
        false => ("/admin".into(), "Invite someone to read it"),
    };
    view! {
        <section class="card stack" role="status">
            <h2>"Send the first record"</h2>
            <p>"Run this in a terminal. Keep the key in it: it is not shown again."</p>
            <pre tabindex="0">{format!("KEY={key}\n{}", first_event(&visit.address))}</pre>
            // A fresh load, since the menu lacks the new system.
            <div><a class="button primary" rel="external" href=href>{text}</a></div>
        </section>
    }
    .into_any()
}
