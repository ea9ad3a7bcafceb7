//! What a page says when a role hides something.

use leptos::prelude::*;
use whosent_evidence::Period;

use super::{Icon, Shape};
use crate::time::period_in_words;

/// Says so if the reader's roles cover only some periods.
#[component]
pub fn RoleLimit(periods: Vec<Period>) -> impl IntoView {
    (periods != [Period::ALL]).then(|| {
        let covered = periods.into_iter().map(period_in_words).collect::<Vec<_>>().join(" and ");
        view! {
            <p class="notice">
                <Icon shape=Shape::Lock />
                {format!("Your role covers records {covered}. Lists, figures, CSV and PDF hold only those.")}
            </p>
        }
    })
}
