//! Searches a long list, and turns its pages.

use leptos::prelude::*;

use super::QueryForm;
use crate::{api::paging::Paging, links::with_query, words::counted};

/// `path` is that of the page which it stands on.
pub fn pager(path: &str, Paging { noun, sought, matches, page, pages, others }: Paging) -> AnyView {
    let action = path.to_owned();
    let turn = |to: usize, text: &'static str| {
        let pairs = [(noun.clone(), sought.clone()), (format!("{noun}_page"), to.to_string())];
        let href =
            with_query(path.into(), pairs.into_iter().chain(others.clone()).filter(|(_, value)| !value.is_empty()));
        (1..=pages).contains(&to).then(|| view! { <a class="button" href=href>{text}</a> })
    };
    let turns = vec![turn(page - 1, "Previous"), turn(page + 1, "Next")];
    let state = format!("{}, page {page} of {pages}", counted(matches as u64, &noun));
    let kept =
        Vec::from_iter(others.into_iter().map(|(name, value)| view! { <input type="hidden" name=name value=value /> }));
    let label = format!("Find {noun}s by name");
    view! {
        <div class="pager">
            <QueryForm path=action class="inline">
                <label><span>{label}</span><input type="search" name=noun value=sought /></label>
                {kept}
                <button>"Find"</button>
            </QueryForm>
            <div class="actions"><span class="muted" role="status">{state}</span>{turns}</div>
        </div>
    }
    .into_any()
}
