//! Actions over time, stacked by attribution grade. A table gives the same figures to keyboards and screen readers.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_evidence::{Attribution, Period};

use crate::{
    Visit,
    api::overview::{Interval, Overview, chart::Column},
    components::AttributionBadge,
    time::Local,
    words::{counted, number},
};

const LABELS: usize = 8;
const GRID_LINES: u64 = 4;

pub fn activity(overview: &Overview) -> AnyView {
    let Overview { series, step, .. } = overview;
    let spacing = grid_spacing(series.iter().map(Column::total).max().unwrap_or_default());
    let href = |column: &Column| {
        overview.actions_place().during(Period { from: Some(column.from), to: Some(column.to) }).records()
    };
    let label_every = series.len().div_ceil(LABELS).max(1);
    let drawn = series.iter().enumerate().map(|(at, column)| {
        let start = Local::of(column.from);
        view! {
            <a href=href(column) tabindex="-1" title=format!("{} in the {step} from {}", counted(column.total(), "action"), start.long())>
                <svg>{column.stack(spacing * GRID_LINES)}</svg>
                {(at % label_every == 0).then(|| view! { <span>{axis_label(start, *step)}</span> })}
            </a>
        }
    });
    let rows = series.iter().filter(|column| column.total() > 0).map(|column| {
        view! { <tr><td>{Local::of(column.from).long()}</td><td><a href=href(column)>{number(column.total())}</a></td></tr> }
    });
    let grades = Attribution::VARIANTS.iter().filter(|grade| overview.by_attribution.contains_key(grade));
    view! {
        <section class="card stack">
            <div class="card-heading">
                <h2>{format!("Actions per {step} ")}<span class="zone">{Visit::zone()}</span></h2>
                <div class="legend">{grades.map(|&grade| view! { <AttributionBadge grade=grade /> }).collect_view()}</div>
            </div>
            <div class="chart" aria-hidden="true">
                <div class="grid">
                    {(0..=GRID_LINES).rev().map(|line| view! { <div><span>{number(line * spacing)}</span></div> }).collect_view()}
                </div>
                <div class="plot">{drawn.collect_view()}</div>
            </div>
            <details>
                <summary>"Show as a table"</summary>
                <table>
                    <thead><tr><th scope="col">{format!("The {step} from")}</th><th scope="col">"Actions"</th></tr></thead>
                    <tbody>{rows.collect_view()}</tbody>
                </table>
            </details>
        </section>
    }
    .into_any()
}

impl Column {
    fn total(&self) -> u64 {
        self.by_attribution.values().sum()
    }

    fn stack(&self, top: u64) -> impl IntoView + use<> {
        let percent = |count: u64| {
            let tenths = (count * 1000).div_ceil(top);
            format!("{}.{}%", tenths / 10, tenths % 10)
        };
        let mut reached = 0;
        let piece = |(&grade, &count): (&Attribution, &u64)| {
            reached += count;
            view! { <rect class=grade.to_string() y=percent(top - reached) height=percent(count) width="100%" /> }
        };
        self.by_attribution.iter().map(piece).collect::<Vec<_>>()
    }
}

/// The least round number whose grid reaches `highest`.
fn grid_spacing(highest: u64) -> u64 {
    let mut round =
        (0..17).flat_map(|power| [10, 15, 20, 25, 30, 40, 50, 60, 80].map(|tenths| tenths * 10u64.pow(power) / 10));
    round.find(|spacing| spacing * GRID_LINES >= highest).unwrap_or(highest)
}

fn axis_label(start: Local, step: Interval) -> String {
    match step {
        Interval::Hour => format!("{} {}", start.day(), start.minute()),
        Interval::Day => start.day(),
        Interval::Week => format!("{} {}", start.day(), start.year()),
        Interval::Month => format!("{} {}", start.month(), start.year()),
        Interval::Year => start.year().to_string(),
    }
}
