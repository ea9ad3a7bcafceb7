//! Draws a report or an incident file, as the PDF does.

use leptos::prelude::*;
use whosent_document::{Block, Calendar, Cell, Chart, Column, Day, Line, Link, Provision, Tone};

use crate::links::Place;

/// Each heading starts a card. `place` has the system and the period that links lead to.
pub fn document(place: &Place, blocks: Vec<Block>) -> AnyView {
    let mut cards: Vec<Vec<AnyView>> = vec![Vec::new()];
    for one in blocks {
        if matches!(one, Block::Heading(_)) {
            cards.push(Vec::new());
        }
        if let Some(card) = cards.last_mut() {
            card.push(block(place, one));
        }
    }
    cards
        .into_iter()
        .filter(|card| !card.is_empty())
        .map(|card| view! { <section class="card stack document">{card}</section> })
        .collect_view()
        .into_any()
}

/// Within a card of the caller's.
pub fn blocks(place: &Place, blocks: Vec<Block>) -> Vec<AnyView> {
    blocks.into_iter().map(|one| block(place, one)).collect()
}

fn block(place: &Place, block: Block) -> AnyView {
    match block {
        Block::Heading(text) => view! { <h2>{text}</h2> }.into_any(),
        Block::Subheading(text) => view! { <h3>{text}</h3> }.into_any(),
        Block::Paragraph(text) => line(place, text),
        Block::Notice(tone, title, text) => view! { <p class=format!("notice {}", class(tone))><span><strong>{title}</strong>" "{text}</span></p> }.into_any(),
        Block::Bullets(lines) => view! { <ul class="plain">{lines.into_iter().map(|one| view! { <li>{line(place, one)}</li> }).collect_view()}</ul> }.into_any(),
        Block::Pairs(pairs) => {
            view! { <dl class="facts">{pairs.into_iter().map(|(name, value)| view! { <dt>{name}</dt><dd>{cell(place, value)}</dd> }).collect_view()}</dl> }.into_any()
        }
        Block::Tiles(tiles) => {
            let tile = |(name, figure, remark): (String, Line, String)| view! { <div class="tile"><h3>{name}</h3><div class="figure">{line(place, figure)}</div><p>{remark}</p></div> };
            view! { <div class="tiles">{tiles.into_iter().map(tile).collect_view()}</div> }.into_any()
        }
        Block::Table(columns, rows) => table(place, &columns, rows),
        Block::Chart(figures) => chart(figures),
        Block::Calendar(days) => calendar(days),
        Block::Chains(chains) => {
            let chain = |(nodes, remark)| view! { <li><div class="nodes">{cell(place, nodes)}</div>{line(place, remark)}</li> };
            view! { <ul class="diagrams">{chains.into_iter().map(chain).collect_view()}</ul> }.into_any()
        }
        Block::Provision(one) => provision(place, *one),
        Block::Listing(lines) => view! { <pre tabindex="0">{lines.join("\n")}</pre> }.into_any(),
    }
}

fn class(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain => "",
        Tone::Strong => "strong",
        Tone::Quiet => "quiet",
        Tone::Code => "code",
        Tone::Good => "good",
        Tone::Warn => "warn",
        Tone::Bad => "bad",
    }
}

fn line(place: &Place, Line { text, tone, link }: Line) -> AnyView {
    let href = link.map(|link| match link {
        Link::Record(index) => place.record(index),
        Link::Records(filters) => {
            filters.iter().fold(place.clone(), |place, (name, value)| place.with(name, value)).records()
        }
    });
    let class = format!("line {}", class(tone));
    match href {
        Some(href) => view! { <div class=class><a href=href>{text}</a></div> }.into_any(),
        None => view! { <div class=class>{text}</div> }.into_any(),
    }
}

fn cell(place: &Place, lines: Cell) -> Vec<AnyView> {
    lines.into_iter().map(|one| line(place, one)).collect()
}

fn table(place: &Place, columns: &[Column], rows: Vec<Vec<Cell>>) -> AnyView {
    let heads: Vec<_> = columns
        .iter()
        .map(|column| {
            view! { <th scope="col" class:end=column.is_number>{column.title.clone()}</th> }
                .attr("width", format!("{}%", column.width))
        })
        .collect();
    let is_wide = columns.len() > 3;
    let row = |cells: Vec<Cell>| {
        let cells = cells.into_iter().zip(columns).enumerate().map(|(at, (lines, column))| {
            let label = (is_wide && at > 0 && !lines.is_empty()).then(|| column.title.clone());
            view! { <td class:end=column.is_number data-label=label>{cell(place, lines)}</td> }
        });
        view! { <tr>{cells.collect_view()}</tr> }
    };
    let rows: Vec<_> = rows.into_iter().map(row).collect();
    view! { <div class="scroll" tabindex="0"><table class:cards-on-phone=is_wide><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table></div> }
        .into_any()
}

fn chart(Chart { caption, grades, columns, top, top_label }: Chart) -> AnyView {
    let mut bars = Vec::new();
    for (at, (_, counts)) in columns.iter().enumerate() {
        let mut y = top;
        for (&count, (grade, _)) in counts.iter().zip(&grades) {
            y -= count;
            bars.push(view! { <rect class=grade.clone() x=at * 10 + 1 y=y width=8 height=count /> });
        }
    }
    let legend: Vec<_> =
        grades.into_iter().map(|(grade, name)| view! { <span class=format!("grade {grade}")>{name}</span> }).collect();
    let [first, last] = [columns.first(), columns.last()].map(|column| column.map(|(label, _)| label.clone()));
    let caption = format!("{caption}, at most {top_label}");
    view! {
        <div class="card-heading"><h3>{caption.clone()}</h3><div class="legend">{legend}</div></div>
        <svg class="series" viewBox=format!("0 0 {} {top}", columns.len() * 10) preserveAspectRatio="none" role="img" aria-label=caption>{bars}</svg>
        <div class="card-heading muted"><span>{first}</span><span>{last}</span></div>
    }
    .into_any()
}

fn calendar(Calendar { caption, legend, months }: Calendar) -> AnyView {
    let month = |(name, days): (String, Vec<Day>)| {
        let counts = legend.iter().map(|(state, name)| (days.iter().filter(|&day| day == state).count(), name));
        let counts: Vec<String> =
            counts.filter(|&(count, _)| count > 0).map(|(count, name)| format!("{name}: {count}")).collect();
        let days = days
            .iter()
            .zip(1..)
            .map(|(day, number): (_, u8)| view! { <span class=format!("day {day}") title=number></span> });
        view! { <div><span>{name}</span><div class="days" role="img" aria-label=format!("Days. {}", counts.join(". "))>{days.collect_view()}</div></div> }
    };
    let months: Vec<_> = months.into_iter().map(month).collect();
    let legend: Vec<_> = legend
        .into_iter()
        .map(|(day, name)| view! { <span><span class=format!("day {day}")></span>{name}</span> })
        .collect();
    view! { <div class="card-heading"><h3>{caption}</h3><div class="legend">{legend}</div></div><div class="calendar">{months}</div> }.into_any()
}

fn provision(
    place: &Place,
    Provision { number, requirement, binding, evidence, records, to_close }: Provision,
) -> AnyView {
    let name = format!("Article {number}");
    let remedies: Vec<_> =
        to_close.into_iter().map(|remedy| view! { <p><strong>"To close it: "</strong>{remedy}</p> }).collect();
    let records: Vec<_> =
        records.into_iter().map(|index| view! { <a href=place.record(index)>{format!("#{index}")}</a> }).collect();
    view! {
        <article class="provision" aria-label=name.clone()>
            <h3>{name.clone()}" "<span>{requirement}</span></h3>
            <div><h4>"Does it bind this system?"</h4>{cell(place, binding)}</div>
            <div><h4>"What the evidence shows"</h4>{cell(place, evidence)}{remedies}<div class="actions">{records}</div></div>
        </article>
    }
    .into_any()
}
