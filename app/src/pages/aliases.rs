//! Links the identities that are one person's.

use leptos::prelude::*;
use whosent_analysis::figures::Identity;

use crate::{
    api::aliases::{LinkIdentities, UnlinkIdentity, load_aliases},
    components::{PageHeading, ServerForm, call, loaded},
};

#[component]
pub fn AliasesPage() -> impl IntoView {
    let draw = move |(persons, own_issuer): (Vec<Vec<Identity>>, String)| {
        let person = |identities: Vec<Identity>| {
            view! { <tr><td>{identities.into_iter().map(identity).collect_view()}</td></tr> }
        };
        view! {
            <PageHeading title="Aliases" />
            <section class="card stack">
                <h2>"Link two identities"</h2>
                <p class="muted">"Filters, reports and the person's own page then gather both. No record or grade changes. A record's page shows its subject and issuer. That of a local account is "<code>{own_issuer}</code>"."</p>
                <ServerForm call={call::<LinkIdentities>()} class="inline">
                    <label><span>"Subject"</span><input name="subject" required /></label>
                    <label><span>"Its issuer, if it has one"</span><input name="issuer" /></label>
                    <label><span>"Other subject"</span><input name="other_subject" required /></label>
                    <label><span>"That one's issuer"</span><input name="other_issuer" /></label>
                    <button>"Link them"</button>
                </ServerForm>
            </section>
            <section class="card stack">
                <h2>"Persons with several identities"</h2>
                {persons.is_empty().then(|| view! { <p class="muted">"None yet."</p> })}
                <table><tbody>{persons.into_iter().map(person).collect_view()}</tbody></table>
            </section>
        }
        .into_any()
    };
    loaded(|| (), |()| load_aliases(), draw)
}

fn identity((subject, issuer): Identity) -> AnyView {
    let shown = subject.clone();
    let question = format!("Unlink {subject} from this person's other identities?");
    let place = issuer.as_ref().map_or("with no issuer".into(), |issuer| format!("at {issuer}"));
    view! {
        <ServerForm call={call::<UnlinkIdentity>()} question=question class="item">
            <code>{shown}</code>
            <span class="muted">{place}</span>
            <input type="hidden" name="subject" value=subject />
            <input type="hidden" name="issuer" value=issuer />
            <button class="link">"Unlink"</button>
        </ServerForm>
    }
    .into_any()
}
