//! Cuts a list that can grow without end, such as that of all systems, into pages that can be searched.

use serde::{Deserialize, Serialize};

#[cfg(feature = "ssr")]
const PER_PAGE: usize = 24;

#[derive(Clone, Serialize, Deserialize)]
pub struct Paging {
    /// What the list is of, such as `system`. It names the parameter that is searched by, and starts that of the page.
    pub noun: String,
    pub sought: String,
    pub matches: usize,
    pub page: usize,
    pub pages: usize,
    /// The rest of the query, which may be that of another list on the page.
    pub others: Vec<(String, String)>,
}

#[cfg(feature = "ssr")]
impl Paging {
    /// Keeps of `all` what the query asks for. `None` if all fit on one page, and nothing is sought.
    pub fn cut<T>(all: &mut Vec<T>, noun: &str, query: Option<&str>, text_of: impl Fn(&T) -> String) -> Option<Self> {
        let pairs: Vec<(String, String)> = serde_urlencoded::from_str(query.unwrap_or_default()).unwrap_or_default();
        let value = |name: &str| pairs.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value.trim());
        let sought = value(noun);
        if all.len() <= PER_PAGE && sought.is_empty() {
            return None;
        }
        all.retain(|one| text_of(one).to_lowercase().contains(&sought.to_lowercase()));
        let matches = all.len();
        let pages = matches.div_ceil(PER_PAGE).max(1);
        let page = value(&format!("{noun}_page")).parse().unwrap_or(1).clamp(1, pages);
        all.drain(..(page - 1) * PER_PAGE);
        all.truncate(PER_PAGE);
        let others = pairs.iter().filter(|(name, _)| !name.starts_with(noun)).cloned().collect();
        Some(Self { noun: noun.into(), sought: sought.into(), matches, page, pages, others })
    }
}
