//! Offers a choice where several people share the subject that was asked for.

use leptos::prelude::*;

use crate::{api::namesakes::Namesake, links::Place};

/// Each choice leads to that `page`.
pub fn namesakes(place: &Place, page: &str, namesakes: &[Namesake]) -> Option<AnyView> {
    let filter = if place.term("person").is_some() { "person" } else { "about" };
    let choice = |Namesake { subject, issuer }: &Namesake| {
        let href = place.with_person(filter, subject, issuer.as_deref()).page(page);
        let text = match issuer.as_deref() {
            None | Some("none") => format!("{subject}, with no issuer"),
            Some(issuer) => format!("{subject} at {issuer}"),
        };
        view! { <a class="button" href=href>{text}</a> }
    };
    (!namesakes.is_empty()).then(|| {
        view! {
            <section class="card stack" aria-label="Several people">
                <h2>"Several people match"</h2>
                <p class="muted">"They are different people unless they are linked as aliases. Choose the one that you mean."</p>
                <div class="actions">{namesakes.iter().map(choice).collect_view()}</div>
            </section>
        }
        .into_any()
    })
}
