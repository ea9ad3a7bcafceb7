use std::collections::BTreeSet;

use leptos::prelude::*;
use whosent_analysis::Topic;

/// A tick for each of `offered`. They reach a server function as its map `topics`.
pub fn topic_ticks(legend: &'static str, offered: [Topic; 6], chosen: &BTreeSet<Topic>) -> AnyView {
    let tick = |topic: Topic| {
        view! { <label class="tick"><input type="checkbox" name=format!("topics[{topic}]") checked=chosen.contains(&topic) />{topic.meaning()}</label> }
    };
    view! { <fieldset class="topics"><legend>{legend}</legend>{Vec::from(offered.map(tick))}</fieldset> }.into_any()
}
