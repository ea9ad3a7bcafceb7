//! Counts over time, as stacked columns. A table gives the same figures to keyboards and screen readers.

use leptos::prelude::*;
use strum::VariantArray;
use whosent_evidence::{Attribution, Period};

use crate::{
    Visit,
    api::overview::{Interval, Overview, chart::Column},
    components::AttributionBadge,
    links::Place,
    time::Local,
    words::{counted, number},
};

const LABELS: usize = 8;
const GRID_LINES: u64 = 4;

/// From the bottom up, each with its class.
type Stack = Vec<(&'static str, u64)>;

struct Chart {
    title: &'static str,
    class: &'static str,
    /// What is counted.
    noun: &'static str,
    legend: Vec<AnyView>,
    /// The records that a column's link lists.
    place: Place,
    stack: fn(&Column) -> Stack,
}

pub fn activity(overview: &Overview) -> AnyView {
    let grades = Attribution::VARIANTS.iter().filter(|grade| overview.by_attribution.contains_key(grade));
    let mut legend = Vec::from_iter(grades.map(|&grade| view! { <AttributionBadge grade=grade /> }.into_any()));
    legend.extend(
        overview.series.iter().any(|column| column.unauthorised > 0).then(|| key("unauthorised", "Unauthorised")),
    );
    draw(
        overview,
        Chart {
            title: "Actions",
            class: "chart",
            noun: "action",
            legend,
            place: overview.actions_place(),
            stack: by_grade,
        },
    )
}

/// Nothing, if nobody and nothing intervened.
pub fn interventions(overview: &Overview) -> Option<AnyView> {
    let stack = |column: &Column| vec![("denied", column.denied), ("overrides", column.overrides)];
    let legend = vec![key("denied", "Denied calls"), key("overrides", "Overrides and stops by a person")];
    let chart = Chart {
        title: "Denials and overrides",
        class: "chart low",
        noun: "intervention",
        legend,
        place: overview.place.clone(),
        stack,
    };
    overview.series.iter().any(|column| column.denied + column.overrides > 0).then(|| draw(overview, chart))
}

/// Only an action with a token can be unauthorised, so those are taken from the best grades.
fn by_grade(column: &Column) -> Stack {
    let mut left = column.unauthorised;
    let rest = column.by_attribution.iter().map(|(&grade, &count)| {
        let taken = left.min(count);
        left -= taken;
        (grade.into(), count - taken)
    });
    [("unauthorised", column.unauthorised)].into_iter().chain(rest).collect()
}

fn key(class: &'static str, text: &'static str) -> AnyView {
    view! { <span class=format!("grade {class}")>{text}</span> }.into_any()
}

fn draw(overview: &Overview, Chart { title, class, noun, legend, place, stack }: Chart) -> AnyView {
    let Overview { series, step, new_models, .. } = overview;
    let total = |column: &Column| stack(column).iter().map(|(_, count)| count).sum::<u64>();
    let spacing = grid_spacing(series.iter().map(total).max().unwrap_or_default());
    let href = |column: &Column| place.during(column.period()).records();
    // No one filter selects both denials and overrides.
    let lists_all_counted = place.term("kind").is_some();
    let label_every = series.len().div_ceil(LABELS).max(1);
    let drawn = series.iter().enumerate().map(|(at, column)| {
        let start = Local::of(column.from);
        let has_new_model = new_models.iter().any(|(time, _)| column.period().contains(*time));
        view! {
            <a href=href(column) class:new-model=has_new_model tabindex="-1" title=format!("{} in the {step} from {}", counted(total(column), noun), start.long())>
                <svg>{rectangles(stack(column), spacing * GRID_LINES)}</svg>
                {(at % label_every == 0).then(|| view! { <span>{axis_label(start, *step)}</span> })}
            </a>
        }
    });
    let rows = series.iter().filter(|column| total(column) > 0).map(|column| {
        view! { <tr><td>{Local::of(column.from).long()}</td><td><a href=lists_all_counted.then(|| href(column))>{number(total(column))}</a></td></tr> }
    });
    let marked = new_models.iter().filter(|(time, _)| series.iter().any(|column| column.period().contains(*time)));
    let marked = Vec::from_iter(marked.map(|(time, model)| format!("{model} on {}", Local::of(*time).date())));
    view! {
        <section class="card stack" aria-label=title>
            <div class="card-heading">
                <h2>{format!("{title} per {step} ")}<span class="zone">{Visit::zone()}</span></h2>
                <div class="legend">{legend}</div>
            </div>
            <div class=class aria-hidden="true">
                <div class="grid">
                    {(0..=GRID_LINES).rev().map(|line| view! { <div><span>{number(line * spacing)}</span></div> }).collect_view()}
                </div>
                <div class="plot">{drawn.collect_view()}</div>
            </div>
            {(!marked.is_empty()).then(|| view! { <p class="muted">{format!("A dashed line marks the first use of a model: {}.", marked.join(", "))}</p> })}
            <details>
                <summary>{format!("Show the {noun}s as a table")}</summary>
                <table>
                    <thead><tr><th scope="col">{format!("The {step} from")}</th><th scope="col">{title}</th></tr></thead>
                    <tbody>{rows.collect_view()}</tbody>
                </table>
            </details>
        </section>
    }
    .into_any()
}

impl Column {
    fn period(&self) -> Period {
        Period { from: Some(self.from), to: Some(self.to) }
    }
}

fn rectangles(stack: Stack, top: u64) -> impl IntoView {
    let percent = |count: u64| {
        let tenths = (count * 1000).div_ceil(top);
        format!("{}.{}%", tenths / 10, tenths % 10)
    };
    let mut reached = 0;
    let piece = |(class, count): (&'static str, u64)| {
        reached += count;
        view! { <rect class=class y=percent(top - reached) height=percent(count) width="100%" /> }
    };
    stack.into_iter().filter(|&(_, count)| count > 0).map(piece).collect::<Vec<_>>()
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
