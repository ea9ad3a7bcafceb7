//! The verifier as one HTML file, with its script, styles and WASM inside.

use std::sync::LazyLock;

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::http::asset;

const STYLE: &str = concat!(
    include_str!("../../style/1-base.css"),
    include_str!("../../style/3-components.css"),
    include_str!("../../offline/page.css")
);

static PAGE: LazyLock<String> = LazyLock::new(|| {
    let encoded = |name: &str| BASE64_STANDARD.encode(asset(name));
    include_str!("../../offline/page.html")
        .replace("/* STYLE */", STYLE)
        .replace("/* SCRIPT */", include_str!("../../offline/page.js"))
        .replace("%VERSION%", env!("CARGO_PKG_VERSION"))
        .replace("%BINDINGS%", &encoded("whosent_verifier.js"))
        .replace("%WASM%", &encoded("whosent_verifier_bg.wasm"))
});

pub fn page() -> &'static str {
    &PAGE
}
