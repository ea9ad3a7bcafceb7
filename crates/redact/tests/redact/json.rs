use serde_json::{Value, json};
use whosent_redact::{REMOVED, Redactor, is_secret_member};

fn clean(value: Value) -> Value {
    Redactor::default().value_without_secrets(value)
}

#[test]
fn a_name_tells_whether_a_member_is_secret() {
    for name in "password PGPASSWORD apiKey api_key x-api-key client_secret token access_token credentials Authorization
        Cookie Set-Cookie private_key Passwort mot_de_passe DB_PASS DB_PASSWORD_PROD"
        .split_whitespace()
    {
        assert!(is_secret_member(name), "{name}");
    }
    for name in "input_tokens max_tokens token_type nextPageToken key public_key password_file secretName pwd author
        session_id passenger keys"
        .split_whitespace()
    {
        assert!(!is_secret_member(name), "{name}");
    }
}

#[test]
fn a_secret_goes_wherever_its_name_stands() {
    let shapes: [fn(&str) -> Value; 8] = [
        |secret| json!({"auth": {"apiKey": secret}, "input_tokens": 9}),
        |secret| json!({"credentials": {"list": [secret], "is_set": true}}),
        |secret| json!({"name": "DB_PASSWORD", "value": secret}),
        |secret| json!([["X-Api-Key", secret]]),
        |secret| json!(["mysql", "--password", secret, "shop"]),
        |secret| json!(["/usr/bin/mysql", format!("-p{secret}"), "shop"]),
        |secret| json!({"command": format!("DB_PASS={secret} ./run && rm -rf /srv")}),
        |secret| json!({format!("token={secret}"): 1}),
    ];
    for shape in shapes {
        assert_eq!(clean(shape("Hn4rT9wq")), shape(REMOVED));
        assert_eq!(clean(shape(REMOVED)), shape(REMOVED));
    }
    assert_eq!(clean(json!({"credentials": {"pin": 1234}})), json!({"credentials": {"pin": REMOVED}}));
}

#[test]
fn references_and_other_members_stay() {
    let value = json!({
        "password": "${DB_PASSWORD}",
        "pwd": "/srv/app",
        "key": "reports/2026.csv",
        "columns": ["password", "created_at"],
        "command": ["docker", "login", "--password-stdin", "r.example"],
    });
    assert_eq!(clean(value.clone()), value);
}
