//! The machines whose hooks record.

use leptos::prelude::*;

use super::heading;
use crate::{
    api::{
        admin::{
            machines::{Machine, load_machines},
            systems::RevokeSource,
        },
        paging::Paging,
    },
    components::{Call, Notice, ServerForm, hidden, loaded, pager},
};

#[component]
pub fn MachinesPage() -> impl IntoView {
    let draw = move |(machines, paging): (Vec<Machine>, Option<Paging>)| {
        let headings = ["Person", "Key", "Versions", "Last contact"].map(|text| view! { <th scope="col">{text}</th> });
        let list = match machines.is_empty() {
            true => view! { <p>"No machine is connected. A member connects theirs with "<code>"whosent connect"</code>"."</p> }.into_any(),
            false => view! {
                <table class="cards-on-phone">
                    <thead><tr>{Vec::from(headings)}<td></td></tr></thead>
                    <tbody>{machines.into_iter().map(row).collect_view()}</tbody>
                </table>
            }
            .into_any(),
        };
        view! {
            {heading()}
            <section class="card stack">
                <h2>"Machines"</h2>
                <p class="muted">"A machine is silent if none of its hooks has reported for three weeks, and that opens a finding. The versions are the machine's own word. A machine that was never connected is not listed."</p>
                {list}
                {paging.map(|paging| pager("/admin/machines", paging))}
            </section>
        }
        .into_any()
    };
    loaded(crate::pages::query_string(), |query| load_machines(Some(query)), draw)
}

fn row(Machine { system, source, person, contact, is_silent }: Machine) -> AnyView {
    let (day, versions) = contact.unzip();
    let question = format!("Revoke the key {source}? That machine records nothing until it is connected again.");
    let revoke =
        Call::telling(|RevokeSource { name, .. }, ()| Some(Notice::text(format!("The key {name} is revoked."))));
    view! {
        <tr>
            <th scope="row"><bdi>{person.unwrap_or("Nobody".into())}</bdi></th>
            <td data-label="Key"><code>{source.clone()}</code>" in "{system.clone()}</td>
            <td data-label="Versions"><bdi>{versions.filter(|text| !text.is_empty()).unwrap_or("Not known".into())}</bdi></td>
            <td data-label="Last contact">{day.unwrap_or("None is noted".into())}" "{is_silent.then(|| view! { <span class="badge warn">"Silent"</span> })}</td>
            <td class="end">
                <ServerForm call=revoke question=question>{hidden("system", system)}{hidden("name", source)}<button class="link">"Revoke"</button></ServerForm>
            </td>
        </tr>
    }
    .into_any()
}
