use leptos::prelude::*;
use whosent_analysis::Correction;

use crate::{Visit, links::Place};

/// What later records say is wrong with one.
pub fn corrections(place: &Place, corrections: &[Correction]) -> AnyView {
    let notice = |Correction { index, text }: &Correction| {
        let href = Visit::may_read(&place.system).then(|| place.record(*index));
        view! { <p class="notice warn"><span><a href=href>{format!("Correction #{index}")}</a>{text.as_ref().map(|text| format!(": {text}"))}</span></p> }
    };
    corrections.iter().map(notice).collect_view().into_any()
}
