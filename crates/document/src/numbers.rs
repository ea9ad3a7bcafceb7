//! Numbers as pages and reports write them.

/// `12,345`
pub fn number(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", number(count / 1000), count % 1000),
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { ending })
}

/// Rounding never turns some into none, or most into all.
pub fn share(part: u64, whole: u64) -> String {
    match (part * 1000 + whole / 2).checked_div(whole) {
        None => "–".into(),
        Some(0) if part > 0 => "<0.1%".into(),
        Some(1000) if part < whole => ">99.9%".into(),
        Some(tenths) if tenths % 10 == 0 => format!("{}%", tenths / 10),
        Some(tenths) => format!("{}.{}%", tenths / 10, tenths % 10),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_all_or_none_only_when_it_is() {
        let shares = [(0, 5), (1, 9999), (1, 3), (9998, 9999), (7, 7)].map(|(part, whole)| share(part, whole));
        assert_eq!(shares, ["0%", "<0.1%", "33.3%", ">99.9%", "100%"]);
    }
}
