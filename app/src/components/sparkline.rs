//! A small chart of counts by day.

use leptos::prelude::*;

use crate::words::{counted, number};

const HEIGHT: u64 = 20;

/// The oldest day comes first. A day with nothing has a faint mark, so that a silence can be seen.
pub fn sparkline(counts: &[u64]) -> AnyView {
    let most = counts.iter().copied().max().unwrap_or_default().max(1);
    let bars =
        |is_empty: bool| {
            let days = counts.iter().enumerate().filter(|&(_, &count)| (count == 0) == is_empty);
            String::from_iter(days.map(|(day, &count)| {
                format!("M{} {HEIGHT}v-{}", day * 3 + 1, 1 + (count * (HEIGHT - 1)).div_ceil(most))
            }))
        };
    let active = counts.iter().filter(|&&count| count > 0).count() as u64;
    let text = format!("{} on {} of the last {}", number(counts.iter().sum()), counted(active, "day"), counts.len());
    view! {
        <svg class="sparkline" width=counts.len() * 3 height=HEIGHT role="img" aria-label=text>
            <path class="idle" d=bars(true) /><path d=bars(false) />
        </svg>
    }
    .into_any()
}
