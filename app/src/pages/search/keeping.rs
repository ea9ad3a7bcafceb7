//! Keeps a search: for the reader under a name, or for a system as a rule.

use leptos::prelude::*;

use crate::{
    api::{
        rules::AddRule,
        search::{DeleteSearch, Results, SaveSearch},
    },
    components::{Call, Notice, ServerForm, call, hidden, required_field},
};

pub fn keeping(Results { place, records, saved, may_add_rule, .. }: &Results) -> AnyView {
    let query = records.as_ref().and_then(|_| Some(place.search().split_once('?')?.1.to_owned()));
    let rule = query.as_deref().filter(|_| *may_add_rule).map(|query| rule_form(&place.system, query));
    let list = (query.is_some() || !saved.is_empty()).then(|| {
        let hint = place.system.is_empty().then(|| view! { <p class="muted">"Only you see these. A search in one system can also become a rule that opens findings."</p> });
        view! {
            <section class="card stack" aria-label="Saved searches">
                <h2>"Your saved searches"</h2>
                {hint}
                {(!saved.is_empty()).then(|| view! { <div>{saved.iter().map(saved_row).collect_view()}</div> })}
                {query.as_deref().map(save_form)}
            </section>
        }
    });
    view! { <div class="columns">{list}{rule}</div> }.into_any()
}

fn saved_row((name, query): &(String, String)) -> AnyView {
    let (href, field, text) = (format!("/search?{query}"), hidden("name", name), name.clone());
    let question = format!("Delete the saved search “{name}”?");
    view! {
        <ServerForm call={call::<DeleteSearch>()} class="item" question=question><a href=href><bdi>{text}</bdi></a>{field}<button class="link">"Delete"</button></ServerForm>
    }
    .into_any()
}

fn save_form(query: &str) -> AnyView {
    let fields = vec![hidden("query", query), required_field("name", "A name for this search", "")];
    view! { <ServerForm call={call::<SaveSearch>()} class="inline">{fields}<button>"Save it"</button></ServerForm> }
        .into_any()
}

fn rule_form(system: &str, query: &str) -> AnyView {
    let add = Call::telling(|sent: AddRule, ()| {
        Some(Notice::text(format!(
            "The rule “{}” now watches the new records of {}.",
            sent.name.unwrap_or_default().trim(),
            sent.system
        )))
    });
    let fields =
        vec![hidden("system", system), hidden("query", query), required_field("name", "A name for the rule", "")];
    view! {
        <ServerForm call=add class="card stack">
            <h2>"Make it a rule"</h2>
            <p class="muted">"A finding then opens when enough new records match in one day. A rule reads neither closed text nor who the person is."</p>
            <div class="fields">{fields}<label><span>"Records in one day"</span><input type="number" name="threshold" value="1" min="1" required /></label></div>
            <div><button>"Add the rule"</button></div>
        </ServerForm>
    }
    .into_any()
}
