use leptos::prelude::*;
use whosent_analysis::gaps;
use whosent_evidence::Hole;

use super::{Icon, Shape};
use crate::words::label;

/// What stands where the content would.
pub fn hole_notice(hole: Hole) -> AnyView {
    let hash = hole.ciphertext.map(|hash| {
        let ends = if hole.received { "The recipient's record has the same ciphertext: " } else { "The ciphertext: " };
        view! { " "{ends}<code title=hash.to_string()>{format!("SHA-256 {:.12}…", hash.to_string())}</code> }
    });
    view! {
        <p class="notice warn">
            <Icon shape=Shape::Lock />
            <span><strong>{label(hole.gap.into())}". "</strong>{gaps::description(hole.gap)}" "{gaps::custody(hole)}{hash}</span>
        </p>
    }
    .into_any()
}
