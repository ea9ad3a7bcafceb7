//! The rules that a team has added to a system.

use leptos::prelude::*;

use crate::{
    api::rules::{RemoveRule, RuleRow, Rules},
    components::{Call, Notice, ServerForm, hidden},
    links::Place,
    words::counted,
};

pub fn rules(place: &Place, Rules { all, may_change }: Rules) -> AnyView {
    let row = |RuleRow { name, pairs, threshold }| {
        let terms = Vec::from_iter(
            pairs.iter().map(|(name, value)| format!("{}: {value}", if name == "q" { "words" } else { name })),
        );
        let search =
            pairs.iter().fold(Place::of(&place.system), |place, (name, value)| place.and(name, value)).search();
        let remove = may_change.then(|| {
            let call = Call::telling(|sent: RemoveRule, ()| Some(Notice::text(format!("The rule “{}” is removed.", sent.name))));
            let question = format!("Remove the rule “{name}”? It opens no more findings.");
            let fields = vec![hidden("system", &place.system), hidden("name", &name)];
            view! { <ServerForm call=call question=question>{fields}<button class="link">"Remove"</button></ServerForm> }
        });
        view! {
            <tr>
                <th scope="row"><bdi>{name}</bdi></th>
                <td>{format!("{} in one day with ", counted(threshold, "record"))}<a href=search><bdi>{terms.join(", ")}</bdi></a></td>
                <td class="end">{remove}</td>
            </tr>
        }
    };
    let table = (!all.is_empty()).then(|| view! { <table class="settings cards-on-phone"><tbody>{all.into_iter().map(row).collect_view()}</tbody></table> });
    view! {
        <section class="card stack" aria-label="Rules">
            <h2>"Your team's rules"</h2>
            <p class="muted">"A rule opens a finding when enough new records match a search. Responders and compliance staff add one from a "<a href=Place::of(&place.system).search()>"search in this system"</a>"."</p>
            {table}
        </section>
    }
    .into_any()
}
