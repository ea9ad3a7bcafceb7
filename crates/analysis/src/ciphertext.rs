//! Tells ciphertext from text that a person could read.

/// Goes by the value alone, since some providers put plain text in a field that is named as encrypted.
pub fn is_ciphertext(text: &str) -> bool {
    /// A commit's hash or a SHA-256 can be a whole, readable message.
    const LONGEST_HASH: usize = 64;
    const SHORTEST: usize = 24;
    let text = text.trim();
    if ["-----BEGIN AGE ENCRYPTED FILE", "-----BEGIN PGP MESSAGE"].iter().any(|armour| text.starts_with(armour)) {
        return true;
    }
    if !text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.\r\n".contains(&byte)) {
        return false;
    }
    // Words and paths stay in one class of character for long, where random base64 changes two times in three.
    let class = |byte: u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase());
    let changes = text.as_bytes().array_windows().filter(|&&[one, next]| class(one) != class(next)).count();
    let has_both_cases =
        text.contains(|c: char| c.is_ascii_lowercase()) && text.contains(|c: char| c.is_ascii_uppercase());
    let percent = if text.len() > LONGEST_HASH { 38 } else { 45 };
    text.starts_with("gAAAAA")
        || (text.len() > LONGEST_HASH && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || (text.len() >= SHORTEST && has_both_cases && changes * 100 >= text.len() * percent)
}

#[cfg(test)]
mod tests {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use whosent_evidence::Hash;

    use super::*;

    #[test]
    fn ciphertext_is_told_from_words_by_its_value() {
        for seed in 0..500_u32 {
            let random: Vec<u8> = (0..3).flat_map(|block| Hash::of(&[&seed.to_be_bytes(), &[block]]).0).collect();
            assert!(is_ciphertext(&BASE64_STANDARD.encode(&random)) && is_ciphertext(&hex::encode(&random)), "{seed}");
        }
        for plain in [
            "continue",
            "Read gAAAAA and tell me what it is",
            "src/components/UserProfile/AvatarUploader2.tsx",
            "3f786850e387550fdab836ed7e6dc881de23001b",
            "550e8400-e29b-41d4-a716-446655440000",
            "AbstractSingletonProxyFactoryBeanTest",
            "테스트를실행하고결과를알려주세요",
        ] {
            assert!(!is_ciphertext(plain), "{plain}");
        }
    }
}
