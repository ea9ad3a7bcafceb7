//! Tells from the name of a variable, flag, header or field whether it stands for a secret.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::{
    lazy::{Words, literals},
    text::identifier_words,
};

/// Every label holds one of these. Other scripts are listed in each letter case, since the search folds only ASCII.
pub(super) const STEMS: &str = "pass pw secret token key auth cred cookie psk pin sig salt sess otp _pat mnemonic seed
    appid
    kennw geheim schlüssel schluessel schlÜssel zugangs mdp jeton clé clÉ cle_ clef contrase clave senha chave chiave
    segret
    segredo wachtwoord sleutel hasło haslo hasŁo heslo jelsz lösenord losenord adgangskode salasana parol lozinka geslo
    şifre Şifre sifre пароль Пароль ПАРОЛЬ токен Токен κωδικός Κωδικός 密码 密碼 密钥 口令 パスワード 비밀번호 암호 토큰";

/// A word that ends with one of these is a password's name, as are `PGPASSWORD` and `Datenbankkennwort`.
const PASSWORD_ENDINGS: &str = "password passwd passphrase passcode passwort kennwort passwörter zugangscode
    motdepasse contraseña contrasena wachtwoord lösenord losenord passord adgangskode salasana storepass keypass
    requirepass masterauth sshpass dbpass rootpw bindpw пароль 密码 密碼 口令 パスワード 비밀번호";
static PASSWORDS: Words = Words::new(
    "senha hasło haslo heslo jelszó jelszo parola parolă lozinka geslo şifre sifre κωδικός mdp pswd passw mnemonic psk
     암호",
);
static SHORT_PASSWORDS: Words = Words::new("pass pwd pw clave passe");

const TOKEN_ENDINGS: &str = "secret token credential credentials geheimnis zugangsdaten токен 토큰 密钥";
static TOKENS: Words = Words::new("jeton secreto segreto segredo geheim creds");

const KEY_ENDINGS: [&str; 4] = ["key", "schlüssel", "schluessel", "sleutel"];
static KEYS: Words = Words::new("clé clef cle chave chiave");
/// The words before `key` that make it a secret.
static SECRET_KEYS: Words = Words::new(
    "api access secret private priv signing account encryption decryption crypto master app application auth client
     license licence subscription shared preshared service role session hmac jwt aes admin consumer webhook deploy
     functions storage unseal recovery zugangs zugriffs lizenz geheim wlan wifi wpa netzwerk",
);

/// The same, in the languages that put the word for a key first.
static SECRET_KEYS_AFTER: Words = Words::new("api secrète secrete privée privee accès acces secreta segreta privata");

/// Names that only sometimes stand for a secret.
static DOUBTFUL: Words = Words::new(
    "auth sig signature signing salt sessionid sessid phpsessid jsessionid pat seed appid keys tokens secrets
     passwords",
);
static CODES: Words = Words::new("pin otp totp pincode geheimzahl");

/// The words before a label that make it something else: a public key, a cursor, a switch or a tokenizer's symbol.
static HARMLESS_BEFORE: Words = Words::new(
    "public pub publishable site primary foreign sort partition hash range row object cache idempotency routing dedup
     unique index map lookup group host kms project issue translation page next continuation pagination sync cursor
     cancellation cancel max min num total per eos bos pad unk sep cls mask stop start end no ask has is use show hide
     allow require enable disable skip forgot prompt needs with without invalid unexpected missing unknown expected
     first second last render multi single low high random recv gpg two socket websocket",
);

/// The words after a label that make it a fact about the secret.
static HARMLESS_AFTER: Words = Words::new(
    "file files path dir directory folder name names id ids arn ref reference url uri endpoint host port server type
     types kind length len size count limit min max ttl timeout lifetime expiry expires expiration expired age at date
     time policy rule rules regex pattern format field label placeholder prompt hint message msg error text title
     header prefix suffix param env var variable stdin fd command cmd helper provider manager store source method mode
     algorithm alg encoder encoding version required enabled disabled reset changed usage index class input scope
     issuer audience user username fingerprint thumbprint digest status rate",
);

/// The words after a label that change nothing.
static QUALIFIERS: Words = Words::new(
    "prod production dev development test staging stage live local qa old new current default admin root db value val
     string str plain plaintext raw b base hex data confirm confirmation primary secondary backup api v d accès acceso
     de secrète
     privée secreta segreta",
);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Strength {
    /// Only a long, generated value is a secret, as under `key`.
    Weak,
    /// Any value that is no ordinary word or name is a secret, as under `token`.
    Likely,
    /// Any value that is no code, reference or sentence is a secret, as under `password`.
    Certain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Chosen by a person, so it may be a word.
    Password,
    /// A few digits.
    Code,
    Token,
}

pub(super) struct Label<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub strength: Strength,
    /// Whether all that a JSON member of this name holds is removed.
    pub is_secret_member: bool,
}

impl<'a> Label<'a> {
    pub fn new(name: &'a str) -> Option<Self> {
        if !has_stem(name) {
            return None;
        }
        let words = identifier_words(name);
        let (at, (kind, strength)) = (0..words.len()).rev().find_map(|at| Some((at, meaning(&words[..=at], name)?)))?;
        let after = &words[at + 1..];
        let is_variable = !name.contains(char::is_lowercase);
        let is_harmless_before = |word: &String| HARMLESS_BEFORE.has(word) && !(is_variable && kind == Kind::Password);
        if words[..at].last().is_some_and(is_harmless_before) || after.iter().any(|word| HARMLESS_AFTER.has(word)) {
            return None;
        }
        let is_last = after.iter().all(|word| QUALIFIERS.has(word));
        let strength = match strength {
            _ if is_last => strength,
            Strength::Certain if kind == Kind::Password || is_variable => Strength::Likely,
            _ => Strength::Weak,
        };
        let is_header = ["authorization", "cookie"].contains(&words[at].as_str());
        let is_token = is_last && (is_header || ends_with_any(&words[at], TOKEN_ENDINGS));
        Some(Self { name, kind, strength, is_secret_member: is_token || strength == Strength::Certain })
    }

    /// Whether people choose its value, which may then be a plain word although the label leaves doubt.
    pub fn may_hold_word(&self) -> bool {
        ["pass", "pwd", "pw", "secret"].iter().any(|name| self.name.eq_ignore_ascii_case(name))
    }

    /// Whether it is written as environment variables are.
    pub fn is_upper_case(&self) -> bool {
        !self.name.contains(char::is_lowercase)
    }
}

/// Whether a value speaks of a secret, as the variable `new_password` does, and so is likely to be none itself.
pub(super) fn mentions_secret(value: &str) -> bool {
    let words = identifier_words(value);
    let is_telling = |at: usize| meaning(&words[..=at], value).is_some() || words[at] == "tok";
    (0..words.len()).any(is_telling)
}

/// Whether a word is the caption of a password's field, in any language.
pub(super) fn is_caption(word: &str) -> bool {
    let lower = word.to_lowercase();
    let is_capitalised = word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    is_capitalised && (PASSWORDS.has(&lower) || PASSWORD_ENDINGS.split_whitespace().any(|ending| ending == lower))
}

fn has_stem(name: &str) -> bool {
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| literals(STEMS.split_whitespace()));
    SEARCH.is_match(name)
}

/// What the last of the words stands for.
fn meaning(words: &[String], name: &str) -> Option<(Kind, Strength)> {
    let (word, before) = words.split_last()?;
    let previous = before.last().map_or("", String::as_str);
    // `DB_PASS` is a password, while `pass` may count tests and `PWD` is a folder.
    let by_prefix = if previous.is_empty() { Strength::Likely } else { Strength::Certain };
    let is_phrase = matches!(
        (previous, word.as_str()),
        ("de" | "palavra", "passe") | ("pass", "word" | "phrase") | ("seed" | "recovery", "phrase")
    );
    // As in `DBPASS` and `MAILPW`.
    let is_joined = ["pass", "pwd", "pw"].iter().filter_map(|end| word.strip_suffix(end)).any(|it| ACCOUNTS.has(it));
    if is_phrase || is_joined || ends_with_any(word, PASSWORD_ENDINGS) || PASSWORDS.has(word) {
        Some((Kind::Password, Strength::Certain))
    } else if SHORT_PASSWORDS.has(word) {
        let is_setting = !name.contains(char::is_lowercase) || ACCOUNTS.has(previous);
        Some((Kind::Password, if is_setting { by_prefix } else { Strength::Likely }))
    } else if ends_with_any(word, TOKEN_ENDINGS) || TOKENS.has(word) {
        let is_setting = !name.contains(char::is_lowercase) || SECRET_KEYS.has(previous) || ACCOUNTS.has(previous);
        Some((Kind::Token, if is_setting { by_prefix } else { Strength::Likely }))
    } else if let Some(joined) = KEY_ENDINGS.iter().find_map(|ending| word.strip_suffix(ending)) {
        let is_secret = SECRET_KEYS.has(if joined.is_empty() { previous } else { joined }) || joined.ends_with("api");
        (is_secret || joined.is_empty())
            .then_some((Kind::Token, if is_secret { Strength::Certain } else { Strength::Weak }))
    } else if CODES.has(word) {
        Some((Kind::Code, Strength::Likely))
    } else if word == "auth"
        || (word == "salt" && !previous.is_empty())
        || (before.iter().any(|word| KEYS.has(word)) && SECRET_KEYS_AFTER.has(word))
    {
        Some((Kind::Token, Strength::Likely))
    } else {
        let is_doubtful = KEYS.has(word) || DOUBTFUL.has(word) || word == "authorization" || word == "cookie";
        is_doubtful.then_some((Kind::Token, Strength::Weak))
    }
}

/// The words before `pass` or `token` that leave no doubt.
static ACCOUNTS: Words = Words::new(
    "db database mysql pg postgres redis mongo smtp mail ftp ssh ldap admin root user proxy wifi wpa become sudo
     refresh bearer bot oauth",
);

fn ends_with_any(word: &str, endings: &str) -> bool {
    endings.split_ascii_whitespace().any(|ending| word.ends_with(ending))
}
