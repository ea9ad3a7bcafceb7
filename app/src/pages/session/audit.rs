//! The session's five ratings, and the holes that they follow from.

use leptos::prelude::*;
use whosent_analysis::gaps::{self, NO_PROMPT, Rating, Test, ratings};

use crate::{
    api::session::audit::Finding,
    links::Place,
    words::{label, number},
};

pub fn audit(place: &Place, findings: Vec<Finding>, lacks_prompt: bool, is_partly_withheld: bool) -> AnyView {
    let about = match is_partly_withheld {
        true => {
            "Part of this session lies outside the period of your role. It is on record and withheld from you, so the session is not rated."
        }
        false => {
            "These five ratings say how much of the session can be read. They do not say that the agents behaved well."
        }
    };
    let rating = |(test, rating): (Test, Rating)| {
        let class = match rating {
            Rating::Pass => "badge good",
            Rating::Partial => "badge warn",
            Rating::Fail => "badge bad",
        };
        view! {
            <li>
                <strong>{label(&test.to_string())}</strong>" "<span class=class>{label(&rating.to_string())}</span>
                <p class="muted">{test.question()}</p>
            </li>
        }
    };
    let ratings = ratings(findings.iter().map(|finding| finding.hole.gap), lacks_prompt)
        .into_iter()
        .filter(|_| !is_partly_withheld)
        .map(rating)
        .collect_view();
    let unprompted = lacks_prompt.then(|| view! { <p class="notice warn">{NO_PROMPT}</p> });
    let row = |&Finding { hole, first, count }: &Finding| {
        view! {
            <tr>
                <th scope="row">
                    <a href=place.step(place.term("session").unwrap_or_default(), first)>{format!("{} × {}", number(count), label(hole.gap.into()))}</a>
                </th>
                <td>{gaps::description(hole.gap)}</td>
                <td data-label="Who holds it">{gaps::custody(hole)}</td>
                <td data-label="Next time">{gaps::remedy(hole).replace('`', "")}</td>
            </tr>
        }
    };
    let headings =
        ["Hole", "What is missing", "Who holds it", "Next time"].map(|text| view! { <th scope="col">{text}</th> });
    let table = match findings.is_empty() {
        true if lacks_prompt => ().into_any(),
        true => view! { <p class="muted">"No hole was found in what was recorded. What no source sent cannot be judged."</p> }.into_any(),
        false => view! {
            <div class="scroll">
                <table class="findings cards-on-phone"><thead><tr>{Vec::from(headings)}</tr></thead><tbody>{findings.iter().map(row).collect_view()}</tbody></table>
            </div>
        }
        .into_any(),
    };
    view! { <section class="card stack" aria-label="Opacity audit"><h2>"How complete the record is"</h2><p class="muted">{about}</p><ul class="ratings">{ratings}</ul>{unprompted}{table}</section> }
        .into_any()
}
