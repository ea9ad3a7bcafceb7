//! A disk that fills up, and a database that goes away.

use std::sync::{Arc, atomic::AtomicBool};

use rustix::process::{Resource, Rlimit, prlimit};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
    sync::watch,
};

use super::*;

/// A limit on the size of the server's files stands in for the disk.
#[tokio::test(flavor = "multi_thread")]
async fn a_full_disk_is_refused_and_writing_goes_on_when_there_is_room() {
    let installation = Installation::new(None);
    let key = installation.ok("source add app --system shop");
    let token = installation.token("ada", "auditor");
    let server = installation.serve();
    let limit = |current| prlimit(Some(pid(&server)), Resource::Fsize, Rlimit { current, maximum: None }).unwrap();
    let mut sender = Sender::default();
    limit(Some(1 << 20));
    assert_eq!(sender.send_until_refused(&server, &key).await, Some(503));
    assert_eq!(server.read(&token, "/v1/systems/shop/records").await.0, 200);
    limit(None);
    assert_eq!(sender.send(&server, &key).await, Some(200));
    assert_stored_once(&installation, &[sender]);
}

/// Stands between the server and PostgreSQL.
#[derive(Clone)]
struct Relay {
    /// The next commit is carried out, and its answer is lost.
    loses_commit: Arc<AtomicBool>,
    /// While it is set, every connection is closed.
    is_down: watch::Sender<bool>,
}

impl Relay {
    /// Returns the database's URL through it.
    async fn start(database: &str) -> (Self, String) {
        let relay = Self { loses_commit: Arc::default(), is_down: watch::Sender::new(false) };
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let target = database.split(['@', '/']).nth(3).unwrap().to_owned();
        let url = database.replace(&target, &listener.local_addr().unwrap().to_string());
        let serving = relay.clone();
        tokio::spawn(async move {
            while let Ok((server, _)) = listener.accept().await {
                tokio::spawn(serving.clone().pass(server, TcpStream::connect(&target).await.unwrap()));
            }
        });
        (relay, url)
    }

    async fn pass(self, mut server: TcpStream, mut database: TcpStream) -> std::io::Result<()> {
        let mut up = vec![0; 1 << 16];
        let mut down = vec![0; 1 << 16];
        let mut is_down = self.is_down.subscribe();
        [&server, &database].into_iter().try_for_each(|stream| stream.set_nodelay(true))?;
        // The server's jobs commit too, and the answer to lose is that of an event.
        let mut has_records = false;
        loop {
            let (sent, answered) = tokio::select! {
                sent = server.read(&mut up) => (&up[..sent?], &down[..0]),
                answered = database.read(&mut down) => (&up[..0], &down[..answered?]),
                _ = is_down.wait_for(|&is_down| is_down) => return Ok(()),
            };
            has_records |= sent.windows(12).any(|words| words == b"INTO records");
            let is_committed = has_records && answered.windows(7).any(|tag| tag == b"COMMIT\0");
            if sent.len() + answered.len() == 0 || (is_committed && self.loses_commit.swap(false, Ordering::Relaxed)) {
                return Ok(());
            }
            database.write_all(sent).await?;
            server.write_all(answered).await?;
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_commit_whose_answer_is_lost_and_a_database_that_is_away_double_nothing() {
    let Some(database) = whosent_testkit::postgres_database() else { return };
    let (relay, url) = Relay::start(&database).await;
    let installation = Installation::new(Some(url));
    let key = installation.ok("source add app --system shop");
    let server = installation.serve();
    let mut sender = Sender::default();

    relay.loses_commit.store(true, Ordering::Relaxed);
    assert_eq!(sender.send_until_refused(&server, &key).await, Some(503));
    let (_, again) = server.send(&key, sender.unanswered.as_ref().unwrap()).await;
    assert_eq!(again["receipts"][0]["duplicate"], true);

    let go_down = async {
        tokio::time::sleep(Duration::from_millis(200)).await;
        relay.is_down.send_replace(true);
    };
    assert_eq!(tokio::join!(sender.send_until_refused(&server, &key), go_down).0, Some(503));
    assert_eq!(status(server.get("/healthz")).await, 503);
    relay.is_down.send_replace(false);
    assert_eq!(sender.send(&server, &key).await, Some(200));
    assert_stored_once(&installation, &[sender]);
}
