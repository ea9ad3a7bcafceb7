//! Clients that stall or send too much, and a server that is told to stop.

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::*;

const EVENT: &str = r#"{"kind":"reply"}"#;

async fn connect(server: &Server) -> std::io::Result<TcpStream> {
    TcpStream::connect(server.address.trim_start_matches("http://")).await
}

/// Returns once the server has begun to read the body.
async fn begin(server: &Server, key: &str, length: usize) -> TcpStream {
    let mut stream = connect(server).await.unwrap();
    let head = format!(
        "POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(head.as_bytes()).await.unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).await.unwrap();
    stream
}

async fn until_closed(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    answer
}

#[tokio::test(flavor = "multi_thread")]
async fn stalled_clients_are_dropped_and_meanwhile_hold_up_only_their_own_source() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let other = installation.ok("source add till --system shop");
    let token = installation.token("ada", "auditor");
    let server = installation.serve();

    let mut stalled = Vec::new();
    for _ in 0..6 {
        let mut stream = begin(&server, &key, 16 << 20).await;
        stream.write_all(&vec![b' '; (16 << 20) - 1]).await.unwrap();
        stalled.push(stream);
    }
    // The last of those bytes may still be on their way, and must not lose their room to this request.
    tokio::time::sleep(Duration::from_secs(3)).await;
    let refused =
        server.post("/v1/events").bearer_auth(&key).body(EVENT.to_owned() + &" ".repeat(8 << 20)).send().await.unwrap();
    assert_eq!((refused.status().as_u16(), header(&refused, "retry-after")), (429, "1"));
    assert_eq!(server.send(&other, EVENT).await.0, 200);
    assert_eq!(server.read(&token, "/v1/systems/shop/records").await.0, 200);

    for answer in join_all(stalled.into_iter().map(until_closed)).await {
        assert!(answer.starts_with("HTTP/1.1 408"), "{answer}");
    }
    assert_eq!(server.send(&key, EVENT).await.0, 200);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_whose_body_is_refused_unread_gets_its_answer_and_is_told_to_connect_again() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();

    // Like most clients, it sends everything before it reads.
    let length = 17 << 20;
    let mut stream = connect(&server).await.unwrap();
    let head = format!(
        "POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all((head + &" ".repeat(length)).as_bytes()).await.unwrap();
    let answer = until_closed(stream).await;
    assert!(answer.starts_with("HTTP/1.1 413") && answer.contains("connection: close\r\n"), "{answer}");

    let taken = server.post("/v1/events").bearer_auth(&key).body(EVENT).send().await.unwrap();
    assert_eq!((taken.status().as_u16(), taken.headers().get("connection")), (200, None));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_is_told_to_stop_finishes_what_it_has_accepted() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let mut server = installation.serve();
    let mut accepted = begin(&server, &key, EVENT.len()).await;
    signal(&server, rustix::process::Signal::TERM);
    while connect(&server).await.is_ok() {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    accepted.write_all(EVENT.as_bytes()).await.unwrap();
    let answer = until_closed(accepted).await;
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer:?}");
    assert!(server.exits_cleanly());
    assert!(installation.ok("check").contains("shop: sound, 2 records"));
}
