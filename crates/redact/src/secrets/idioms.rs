//! Secrets that their place gives away: in URLs, connection strings, SQL, calls and pipes.

use super::{
    Rule,
    judge::{is_literal, is_unusual},
    labels::mentions_secret,
};
use crate::text::{is_uuid, looks_generated};

pub(super) static RULES: [Rule; 29] = [
    // A URL's password, which may hold an at sign, or a slash if it is no port.
    Rule::new("@", r#":// [^\s/:"'\[?\#]* : ( [^\s/"']+ | \d* [^\s/"'0-9$\{] [^\s"'@]* ) @"#, is_url_password),
    // A token in the place of a URL's user.
    Rule::new("@", r":// ( [\w.~%+=-]{16,} ) (?: : | :x-oauth-basic )? @", looks_generated),
    // Go's data source names, and Oracle's.
    Rule::new("@tcp( @unix(", r#"\w : ( [^\s:"']+ ) @ (?: tcp|unix ) \("#, is_literal),
    Rule::new(
        "oracle: sqlplus expdp impdp rman",
        r#"(?: oracle:\w+: | \b(?: sqlplus|expdp|impdp|rman\ target ) (?: \ +-\w+ )* \ +["']? ) \w+ / ( [^\s@"']+ )"#,
        is_literal,
    ),
    // A line of `.pgpass`.
    Rule::new(
        ":543 :6432: :*:",
        r#"[\w*] : (?: 543\d|6432|\* ) : [A-Za-z_*][\w*-]* : [A-Za-z_*][\w*.@-]* : ( [^\s"'\x5c]+ )"#,
        is_literal,
    ),
    // Webhooks, whose address is their credential.
    Rule::new(
        "hooks.slack /webhooks/ /webhookb2/ hooks.zapier",
        r"hooks\.slack\.com/(?: services|workflows|triggers )/( [[:alnum:]/]{20,} )
          | /api(?: /v\d+ )?/webhooks/\d+/( [\w-]{30,} )
          | /IncomingWebhook/( [\w/-]{30,} ) | hooks\.zapier\.com/hooks/catch/\d+/( \w{5,} )",
        is_literal,
    ),
    Rule::new("/hooks/", r"https:// [\w.-]+ /hooks/ ( [[:alnum:]]{24,} (?: /[[:alnum:]]{24,} )? )", looks_generated),
    // A Telegram bot's token, Azure's client secrets, Terraform Cloud's tokens and Mailchimp's keys.
    Rule::new(":AA", r"(?: \b|bot ) ( \d{8,10} : AA[\w-]{30,} )", is_literal),
    Rule::new(
        "Q~ .atlasv1. -us",
        r"[\w~.-]{3} \dQ~ [\w~.-]{30,34} | \w{14}\.atlasv1\.[\w=-]{50,} | \b[[:xdigit:]]{32}-us\d{1,2}\b",
        looks_generated,
    ),
    // Any issuer's key that says in its prefix what it is, unless that is a publishable key or a session's id.
    Rule::new(
        "_api_ _key_ _pat_ _sk_ _secret_ _token_ _live_ _test_ _prod_",
        r"\b [a-z]{2,12} _ (?: api|key|pat|sk|secret|token|live|test|prod ) _ [[:alnum:]]{24,}",
        |key| !key.starts_with("pk_") && !key.starts_with("cs_") && key.rsplit('_').next().is_some_and(looks_generated),
    ),
    // Amazon's secret key beside its id.
    Rule::new(
        "AKIA ASIA",
        r#"\b A[KS]IA [A-Z0-9]{16} [\s,:"']{1,4} ( [[:alnum:]+/]{40} ) (?: [^\w+/=]|$ )"#,
        looks_generated,
    ),
    // The private members of a JSON Web Key, and the id that signs an application in to Vault.
    Rule::new("\"kty\"", r#"" (?: k|d|p|q|dp|dq|qi ) ": \s* "( [\w-]{22,} )""#, looks_generated),
    Rule::new("secret_id", r#"\b secret_id ["']? \ * [:=\ ] \ * ["']? ( [[:xdigit:]-]{36} )"#, is_uuid),
    // A value that stands before its name, and the settings whose name does not say that they are secrets.
    Rule::new(
        "\"value\":",
        r#""value":\s*"([^"\n]+)",\s*"(?: name|key )":\s*"[\w.-]* (?i-u: password|secret|token|api_?key )""#,
        is_literal,
    ),
    Rule::new(
        "sonar.login snmp-server rocommunity rwcommunity",
        r#"(?: sonar\.login= | snmp-server\ community\  | r[ow]community\  ) ( [^\s"']+ )"#,
        |value| is_literal(value) && is_unusual(value),
    ),
    // A network device's password, after the number of its encoding.
    Rule::new(
        "username enable",
        r"\b (?: username\ [^\n]{1,60}?|enable ) \ (?: password|secret ) \ \d\ ( [^\s]+ )",
        is_literal,
    ),
    // A user and a password in a note, as in `Login: admin / …`.
    Rule::new(
        "login zugang credentials creds identifiants anmeldedaten credenciales credenziali",
        r#"\b (?i-u: login|zugang(?: sdaten )?|credentials|creds|identifiants|anmeldedaten|credenciales|credenziali )
           (?: \ ?: | \ (?: are|sind|sont|with|mit ) ) \ + [\w.@-]+ (?: \ /\  | : ) ( [^\s"'/] [^\s"']* [^\s"'.,] )"#,
        |password| is_literal(password) && is_unusual(password),
    ),
    // The key that signs or checks a message, as the second argument.
    Rule::new(
        "jwt. createHmac(",
        r#"(?: jwt\.(?: sign|verify|encode|decode )|createHmac ) \( (?: \{[^{}\n]*\}
           | [\w.'"]+ ) ,\s* (?: "([^"\n]+)"|'([^'\n]+)' )"#,
        is_literal,
    ),
    // OAuth's and Azure Functions' codes in a query.
    Rule::new("?code= &code=", r"[?&]code= ( [\w.~%/+=-]{20,} )", looks_generated),
    Rule::new("bearer", r"\b [Bb]earer\ + ( [\w.~+/=-]{9,}[\w=] )", is_bearer_token),
    // Hashes of passwords, which can be cracked.
    Rule::new(
        "$2a$ $2b$ $2y$ $1$ $5$ $6$ $y$ $apr1$ $argon2",
        r"\$ (?: 2[aby]|[156y]|apr1|argon2(?: id|i|d ) ) \$ [\w./+=,$]{20,}",
        looks_generated,
    ),
    // SQL.
    Rule::new(
        "identified",
        r#"(?i-u: identified \s+ (?: with\s+\w+\s+ )? (?: by|as ) \s+ (?: password\s+ )? ) (?: '([^'\n]+)'
           | "([^"\n]+)" )
           | IDENTIFIED\ BY\ ( [\w\#$!@]+ )"#,
        is_sql_password,
    ),
    Rule::new(
        "password",
        r#"(?: PASSWORD | (?i-u: (?: with|encrypted|login|(?: user|role )\ \w+ )\ password ) )
           (?: \ FOR\ [^\s=]+\ *= )? (?: \ +|\( ) '( [^'\s][^'\n]* )'"#,
        is_literal,
    ),
    // A user and a password as two arguments.
    Rule::new(
        "auth login( credential( credentials( authentication(",
        r#"(?i-u: auth(?: entication(?: token )? )?|credentials?|login ) (?: \ *[=:]\ *[(\[] | (?: \.basic )?\( ) \s*
           (?: "[^"\n]*"|'[^'\n]*'|[\w.]+ ) \ *,\s* (?: Some\( )? (?: "([^"\n]+)"|'([^'\n]+)' )
           (?: \.\w+\(\) )? \s*[)\]]"#,
        is_password_argument,
    ),
    // PHP's and Java's connections, whose third argument is the password.
    Rule::new(
        "mysqli mysql_connect PDO( getConnection(",
        r#"(?: mysqli?_connect|mysqli|PDO|getConnection ) \( (?: \s* (?: "[^"\n]*"|'[^'\n]*'|[$\w.]+ ) \ *, ){2} \s*
           (?: "([^"\n]+)"|'([^'\n]+)' )"#,
        is_literal,
    ),
    // A password that is piped into a program that asks for one.
    Rule::new(
        "-stdin sudo --with-token --passphrase-fd secret kinit cryptsetup",
        r#"\b (?: echo|printf ) (?: \ +-n | \ +["']?%s(?: \x5cn )?["']? )? \ +
           (?: "([^"\n]+)"|'([^'\n]+)'|([^\s"'|;&]+) ) \ *\|\ *
           (?: sudo\ +-k?S | kinit | (?: sudo\ )?cryptsetup
             | [^\n|;&]* (?: --pass\w*-stdin | passwd\ +--stdin | --with-token | --passphrase-fd
             | \ secrets?\ (?: create|put|set|versions\ add )\b ) )"#,
        is_literal,
    ),
    // A password that is written to a file of such a name, or typed twice for `passwd`.
    Rule::new(
        "echo printf",
        r#"\b (?: echo|printf ) (?: \ +-[ne]+ | \ +["']?%s(?: \x5cn )?["']? )? \ + ["']?
           (?: ( [^\s"'|;&<>=]+ ) ["']? \ *>\ * [\w./~-]* (?i-u: pass|secret|token|api_?key )
             | ( [^\s"'|;&<>]+ \n [^\s"'|;&<>]+ ) ["'] \ *\|\ * (?: sudo\ + )? (?: smb )?passwd \b )"#,
        |typed| typed.lines().all(|password| is_literal(password) && is_unusual(password) && !password.contains('\\')),
    ),
    Rule::new(
        "chpasswd base64",
        r#"\b echo (?: \ +-n )? \ +["']? [\w.-]+ : ( [^\s"'|;&]+ ) ["']? \ *\|\ * (?: sudo\ + )?
           (?: chpasswd|base64 )"#,
        is_literal,
    ),
    Rule::new(
        "<<<",
        r#"(?: -stdin|--with-token|sudo\ -S ) [^\n|;&<]* <<<\ * (?: "([^"\n]+)"|'([^'\n]+)'|([^\s"'|;&]+) )"#,
        is_literal,
    ),
];

/// Documentation writes `user:password@host` to show where the password goes.
fn is_url_password(password: &str) -> bool {
    is_literal(password) && !["PASSWORD", "PASS"].contains(&password)
}

fn is_bearer_token(token: &str) -> bool {
    let is_words =
        token.split(['-', '_', '.', '/']).all(|part| part.len() < 16 && part.chars().all(char::is_alphabetic));
    is_literal(token) && (looks_generated(token) || is_uuid(token) || (token.len() >= 20 && !is_words))
}

fn is_sql_password(password: &str) -> bool {
    is_literal(password) && !["PASSWORD", "RANDOM", "VALUES"].contains(&password)
}

fn is_password_argument(password: &str) -> bool {
    is_literal(password) && (is_unusual(password) || !mentions_secret(password))
}
