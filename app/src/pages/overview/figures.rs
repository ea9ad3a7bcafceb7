//! The overview's counts.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_analysis::gaps;
use whosent_evidence::{Attribution, Authorisation, Gap};

use crate::{
    api::overview::Overview,
    components::AttributionBadge,
    links::Place,
    words::{counted, label, number, share},
};

pub fn headlines(overview: &Overview) -> AnyView {
    let actions = overview.actions_place();
    let of_grade = |grade: Authorisation| overview.by_authorisation.get(&grade).copied().unwrap_or_default();
    let unauthorised = of_grade(Authorisation::Unauthorised);
    let unjudged = of_grade(Authorisation::Unknown);
    let unattributed = overview.by_attribution.get(&Attribution::None).copied().unwrap_or_default();
    let link = |place: Place, text: String| view! { <a href=place.records()>{text}</a> }.into_any();
    let outcomes = overview.unsuccessful.iter();
    let outcomes =
        outcomes.map(|(word, &count)| link(actions.with("outcome", word), format!("{} {word}", number(count))));
    let tile = |title: &'static str, class: &'static str, figure: AnyView, note: AnyView| {
        view! { <section class=format!("card tile {class}")><h2>{title}</h2><div class="figure">{figure}</div><p>{note}</p></section> }
    };
    view! {
        <div class="tiles">
            {tile(
                "Actions",
                "",
                link(actions.clone(), number(overview.actions)),
                link(overview.place.clone(), format!("among {}", counted(overview.records, "record"))),
            )}
            {tile(
                "With no person",
                if unattributed > 0 { "warn" } else { "" },
                link(actions.with("attribution", Attribution::None), number(unattributed)),
                format!("{} of actions", share(unattributed, overview.actions)).into_any(),
            )}
            {tile(
                "Unauthorised",
                if unauthorised > 0 { "bad" } else { "" },
                match unauthorised + of_grade(Authorisation::Authorised) {
                    0 => "Not judged".into_any(),
                    _ => link(actions.with("authorisation", Authorisation::Unauthorised), number(unauthorised)),
                },
                link(
                    actions.with("authorisation", Authorisation::Unknown),
                    format!("{} with no authorisation to judge by", number(unjudged)),
                ),
            )}
            {tile(
                "Unsuccessful",
                "",
                link(actions.with("outcome", "unsuccessful"), number(overview.unsuccessful.values().sum())),
                match overview.unsuccessful.is_empty() {
                    true => "None was reported as failed".into_any(),
                    false => outcomes.collect_view().into_any(),
                },
            )}
        </div>
    }
    .into_any()
}

pub fn grades(overview: &Overview) -> AnyView {
    let row = |&grade: &Attribution| {
        let count = overview.by_attribution.get(&grade).copied().unwrap_or_default();
        view! {
            <li>
                <a href=overview.actions_place().with("attribution", grade).records()>
                    <AttributionBadge grade=grade />
                    <span class="count">{number(count)}<span class="muted">{share(count, overview.actions)}</span></span>
                    {bar(count, overview.actions, grade.into())}
                </a>
                <p class="muted">{grade.meaning()}</p>
            </li>
        }
    };
    view! {
        <section class="card stack">
            <h2>"How actions trace to a person"</h2>
            <ul class="bars">{Attribution::VARIANTS.iter().map(row).collect_view()}</ul>
        </section>
    }
    .into_any()
}

pub fn tools(overview: &Overview) -> AnyView {
    let rows = overview
        .tools
        .iter()
        .map(|(tool, count)| (tool.clone(), *count, overview.actions_place().with("tool", tool).records()));
    ranking("Most used tools", "No action names a tool.", rows.collect())
}

/// Each row has its name, its count and its link.
pub fn ranking(title: &'static str, if_empty: &'static str, rows: Vec<(String, u64, String)>) -> AnyView {
    let most = rows.iter().map(|&(_, count, _)| count).max().unwrap_or_default();
    let empty = rows.is_empty().then(|| view! { <p class="muted">{if_empty}</p> });
    let row = |(name, count, href): (String, u64, String)| {
        view! {
            <li><a href=href><code class="clip">{name}</code><span class="count">{number(count)}</span>{bar(count, most, "plain")}</a></li>
        }
    };
    view! { <section class="card stack"><h2>{title}</h2>{empty}<ul class="bars">{rows.into_iter().map(row).collect_view()}</ul></section> }
        .into_any()
}

pub fn gaps(overview: &Overview) -> AnyView {
    let most = overview.gaps.values().copied().max().unwrap_or_default();
    let row = |(&gap, &count): (&Gap, &u64)| {
        view! {
            <li>
                <a href=overview.place.with("gap", gap).page("sessions")>
                    <span>{label(gap.into())}</span>
                    <span class="count">{number(count)}</span>
                    {bar(count, most, "none")}
                </a>
                <p class="muted">{gaps::description(gap)}</p>
            </li>
        }
    };
    view! {
        <section class="card stack" aria-label="Holes">
            <h2>"Holes in the record"</h2>
            {overview.gaps.is_empty().then(|| view! { <p class="muted">"None was found. What no source sent cannot be counted."</p> })}
            <ul class="bars">{overview.gaps.iter().map(row).collect_view()}</ul>
        </section>
    }
    .into_any()
}

/// Drawn in SVG, since the content security policy allows no inline style.
fn bar(part: u64, whole: u64, class: &'static str) -> AnyView {
    let width = format!("{}%", (part * 100).div_ceil(whole.max(1)));
    view! { <svg class="bar" aria-hidden="true"><rect class=class width=width height="100%" /></svg> }.into_any()
}

impl Overview {
    pub(super) fn actions_place(&self) -> Place {
        self.place.with("kind", "action")
    }
}
