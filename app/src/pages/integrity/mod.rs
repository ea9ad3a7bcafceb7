//! Who besides the operator has signed for a log, and how far.

mod browser;

use leptos::prelude::*;
use whosent_evidence::Timestamp;

use super::path_piece;
use crate::{
    Visit,
    api::integrity::{Anchor, Integrity, load_integrity},
    components::{Icon, PageHeading, Shape, Time, loaded},
    links::Place,
    time::{Local, span_in_words},
    words::{number, sentence},
};

impl Integrity {
    /// What the anchors leave open, if it is more than the newest records. The first value is its severity.
    pub fn warning(&self) -> Option<(&'static str, String)> {
        let has_witness = self.reach(true).is_some();
        if let Some(anchor) = self.anchors.iter().find(|anchor| anchor.is_conflict) {
            Some((
                "bad",
                format!("The witness {} has seen another history of this log, and refuses this one.", anchor.name),
            ))
        } else if let Some(anchor) = self.anchors.iter().find(|anchor| anchor.takes_retired_key) {
            Some((
                "warn",
                format!(
                    "The witness {} knows only a retired key of this log, and would cosign for a thief of that key. Give it the new one in its place.",
                    anchor.name
                ),
            ))
        } else if self.anchors.is_empty() {
            Some(("warn", "No anchor is set up. Whoever holds the signing key could rewrite this log, or cut off its end, and sign it again. Only someone who kept a checkpoint would notice.".into()))
        } else if !has_witness {
            Some(("warn", "No witness has cosigned this log. A timestamp shows when a history existed, but whoever runs this server could have a rewritten one timestamped too.".into()))
        } else {
            let failing = self.anchors.iter().find(|anchor| anchor.problem.is_some())?;
            Some(("warn", format!("The anchor {} is failing, so newer records lack its signature.", failing.name)))
        }
    }

    /// A badge's class and text. It is the server's word.
    pub fn in_a_word(&self) -> (&'static str, &'static str) {
        match self.warning() {
            None => ("badge good", "Witnessed"),
            Some(("bad", _)) => ("badge bad", "Refused by a witness"),
            Some(_) if self.anchors.is_empty() => ("badge", "No anchor"),
            Some(_) if self.reach(true).is_none() => ("badge", "No witness"),
            Some(_) => ("badge warn", "Anchor at fault"),
        }
    }

    /// The furthest that a witness has signed; without `by_witness`, a timestamp service.
    fn reach(&self, by_witness: bool) -> Option<(u64, Timestamp)> {
        let anchors =
            self.anchors.iter().filter(|anchor| anchor.witness.is_some() == by_witness && !anchor.is_conflict);
        anchors.filter_map(|anchor| anchor.reach).max()
    }

    pub fn reach_in_words(&self, by_witness: bool) -> String {
        self.reach(by_witness).map_or("None".into(), |(size, _)| format!("{} of {}", number(size), number(self.size)))
    }
}

#[component]
pub fn IntegrityPage() -> impl IntoView {
    let system = path_piece("system");
    loaded(system, load_integrity, move |integrity| draw(Place::of(&system()), integrity))
}

fn draw(place: Place, integrity: Integrity) -> AnyView {
    let warning = integrity
        .warning()
        .map(|(severity, text)| view! { <p class=format!("notice {severity}")><Icon shape=Shape::Alert />{text}</p> });
    view! {
        <PageHeading title="Integrity" place=place.clone()>
            <a class="button" href="/verifier.html" download title="One HTML file that checks bundles and tokens with no network"><Icon shape=Shape::Download />"Offline verifier"</a>
        </PageHeading>
        {warning}
        {tiles(&integrity)}
        <div class="columns">{browser::memory(&place.system)} {browser::own_check(&place)}</div>
        {anchors(&integrity)}
        {keys(&place, &integrity)}
    }
    .into_any()
}

fn tiles(integrity: &Integrity) -> AnyView {
    let anchored = |title, by_witness, meaning: &str| {
        let reach = integrity.reach(by_witness);
        let text = reach.map(|(_, time)| format!("{meaning} Last on {}.", Local::of(time).long()));
        (
            title,
            integrity.reach_in_words(by_witness),
            text.unwrap_or_else(|| {
                format!("No {} has signed for this log.", if by_witness { "witness" } else { "timestamp service" })
            }),
        )
    };
    let waiting = integrity.present_wait.map_or("None is waiting now.".into(), |wait| {
        format!("The oldest without one has waited {}.", span_in_words(wait))
    });
    let tiles = [
        (
            "Signed",
            number(integrity.size),
            format!("By the recorder's own key. Last on {}.", Local::of(integrity.last_recorded).long()),
        ),
        anchored("Witnessed", true, "A witness refuses any other history of these records."),
        anchored("Timestamped", false, "A timestamp service signed that these records existed."),
        (
            "Longest wait for an anchor",
            integrity.longest_wait.max(integrity.present_wait).map_or("None".into(), span_in_words),
            format!("Until then a record can be changed unseen. {waiting}"),
        ),
    ];
    let tile = |(title, figure, text)| view! { <section class="card tile" aria-label=title><h2>{title}</h2><div class="figure">{figure}</div><p>{text}</p></section> };
    view! { <div class="tiles">{Vec::from(tiles.map(tile))}</div> }.into_any()
}

fn anchors(integrity: &Integrity) -> AnyView {
    let row = |anchor: &Anchor| {
        let (class, state) = match (anchor.is_conflict, &anchor.problem, anchor.reach) {
            (true, ..) => ("badge bad", "Conflict"),
            (_, Some(_), _) => ("badge warn", "Failing"),
            (_, _, None) => ("badge", "Not tried yet"),
            _ => ("badge good", "Working"),
        };
        view! {
            <tr>
                <th scope="row"><div>{anchor.name.clone()}</div><code class="muted">{anchor.witness.clone().unwrap_or("Timestamps".into())}</code></th>
                <td data-label="Records">{number(anchor.reach.map_or(0, |(size, _)| size))}</td>
                <td data-label="Signed">{anchor.reach.map(|(_, time)| view! { <Time time=time /> })}</td>
                <td><span class=class>{state}</span><div class="muted">{anchor.problem.as_deref().map(sentence)}</div></td>
            </tr>
        }
    };
    let table = (!integrity.anchors.is_empty()).then(|| {
        view! {
            <div class="scroll" tabindex="0"><table class="cards-on-phone">
                <thead><tr><th>"Anchor"</th><th>"Records"</th><th>"Signed"</th><th>"Health"</th></tr></thead>
                <tbody>{integrity.anchors.iter().map(row).collect_view()}</tbody>
            </table></div>
        }
    });
    let how = if Visit::current().administers {
        view! { <a href="/admin/anchors">"Set anchors up"</a> }.into_any()
    } else {
        "An admin sets anchors up.".into_any()
    };
    view! {
        <section class="card stack" aria-label="Anchors">
            <h2>"Anchors"</h2>
            {table}
            <p class="muted">"These figures, and the four above, are the server's word. Whoever runs this server chose these anchors, so ask who runs them. "{how}</p>
        </section>
    }
    .into_any()
}

fn keys(place: &Place, integrity: &Integrity) -> AnyView {
    let row = |(key, since): &(String, Option<(u64, Timestamp)>)| {
        let since = since.map_or("From the start".into_any(), |(index, time)| {
            view! { <a href=place.record(index)>{format!("From {}", Local::of(time).long())}</a> }.into_any()
        });
        view! { <dt>{since}</dt><dd><code>{key.clone()}</code></dd> }
    };
    view! { <section class="card stack" aria-label="Keys"><h2>"The log's keys"</h2><dl class="facts">{integrity.keys.iter().map(row).collect_view()}</dl></section> }.into_any()
}
