//! A timeline of what expires when.

use leptos::prelude::*;

use super::path_piece;
use crate::{
    api::expiry::{Row, Timeline, load_timeline},
    components::{PageHeading, loaded},
    links::Place,
    words::{counted, label, number},
};

const MONTHS_BETWEEN_LABELS: usize = 4;

#[component]
pub fn ExpiryPage() -> impl IntoView {
    let system = path_piece("system");
    loaded(system, load_timeline, move |timeline| draw(Place::of(&system()), timeline))
}

fn draw(place: Place, Timeline { months, rows }: Timeline) -> AnyView {
    let axis = months.iter().enumerate().map(|(at, (name, year))| {
        view! { <span>{at.is_multiple_of(MONTHS_BETWEEN_LABELS).then(|| format!("{name} {year}")).filter(|_| at + 1 < months.len())}</span> }
    });
    let axis = axis.collect_view();
    let rows = rows.into_iter().map(|own| row(own, &months)).collect_view();
    let (policy, holds) = (place.page("policy"), place.page("holds"));
    view! {
        <PageHeading title="What expires when" place=place />
        <p class="muted">
            "Each record has parts, and the "<a href=policy>"policy"</a>" says how long each is kept. This shows the records that are there now, by the month in which they lose a part. A "
            <a href=holds>"hold"</a>" keeps a record until it is released. A token stays as long as a record that relies on it."
        </p>
        <section class="card flush">
            <table class="expiry cards-on-phone">
                <thead><tr><th scope="col">"Part"</th><th scope="col"><span class="unseen">"By month"</span><div class="months" aria-hidden="true">{axis}</div></th><th scope="col">"Expires"</th><th scope="col">"On hold"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
        </section>
    }
    .into_any()
}

fn row(Row { part, contents, term, counts, later, held, span }: Row, months: &[(String, i32)]) -> AnyView {
    let most = counts.iter().copied().max().unwrap_or_default().max(1);
    let bar = |(&count, (name, year)): (&u64, &(String, i32))| {
        let height = if count == 0 { 0 } else { (100 * count / most).max(8) };
        view! { <span title=format!("{name} {year}: {}", counted(count, "record"))><svg viewBox="0 0 1 100" preserveAspectRatio="none"><rect y={100 - height} width="1" height=height /></svg></span> }
    };
    let all = counted(counts.iter().sum::<u64>() + later, "record");
    let when = match span {
        None => "Nothing".into(),
        Some((first, last)) if first == last => format!("{all}, on {first}"),
        Some((first, last)) => format!("{all}, from {first} to {last}"),
    };
    view! {
        <tr>
            <th scope="row">{format!("{}, kept for {term}", label(&part))}<div class="muted">{contents}</div></th>
            <td><div class="months asserted" aria-hidden="true">{counts.iter().zip(months).map(bar).collect_view()}</div></td>
            <td>{when}{(later > 0).then(|| view! { <div class="muted">{format!("{} of them after these months", number(later))}</div> })}</td>
            <td data-label="On hold">{number(held)}</td>
        </tr>
    }
    .into_any()
}
