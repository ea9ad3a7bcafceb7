use cookie::Cookie;
use http::{
    HeaderMap,
    header::{AUTHORIZATION, COOKIE},
};

use super::ApiError;

pub fn bearer(headers: &HeaderMap) -> Result<&str, ApiError> {
    let value = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    // OpenTelemetry's variables have a space written as %20, and Claude Code sends it on as it is written.
    let value = value.and_then(|value| value.split_once(' ').or_else(|| value.split_once("%20")));
    let secret = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, secret)| secret.trim());
    secret.ok_or_else(|| ApiError::new(401, "send the key or token in the header \"Authorization: Bearer ...\""))
}

pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse_encoded).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}
