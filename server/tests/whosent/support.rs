use std::{
    io::{BufRead, BufReader, Lines},
    path::{Path, PathBuf},
    process::{Child, ChildStdout, Command, Output, Stdio},
};

use reqwest::{Client, RequestBuilder, Response};
use serde_json::Value;
use tempfile::TempDir;

pub const PASSWORD: &str = "correct horse battery";

/// A data folder, and a working folder around it for the commands' files.
pub struct Installation {
    folder: TempDir,
    database: Option<String>,
}

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), out, err }
    }
}

impl Installation {
    pub fn empty(database: Option<String>) -> Self {
        Self { folder: TempDir::new().unwrap(), database }
    }

    /// With the system `shop`.
    pub fn new(database: Option<String>) -> Self {
        let installation = Self::empty(database);
        installation.ok("system add shop");
        installation
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn database_url(&self) -> String {
        self.database.clone().unwrap_or_else(|| format!("sqlite://{}", self.path("data/whosent.db").display()))
    }

    /// `words` are split at spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_whosent"));
        command.current_dir(&self.folder).args(words.split(' ')).env("WHOSENT_DATA", self.path("data"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("WHOSENT_") && name != "WHOSENT_DATA") {
            command.env_remove(name);
        }
        command.envs(self.database.iter().map(|url| ("WHOSENT_DATABASE", url)));
        command
    }

    pub fn run(&self, words: &str) -> Ran {
        self.command(words).output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, words: &str) -> String {
        let ran = self.run(words);
        assert_eq!(ran.code, 0, "whosent {words}: {}{}", ran.out, ran.err);
        ran.out.trim_end().into()
    }

    pub fn import(&self, paths: &[&Path]) -> Ran {
        self.command("import --system shop --person ada@example.com").args(paths).output().unwrap().into()
    }

    pub fn pdf_text(&self, pdf: &[u8]) -> String {
        self.write("read.pdf", pdf);
        Ran::from(Command::new("pdftotext").arg("-layout").arg(self.path("read.pdf")).arg("-").output().unwrap()).out
    }

    /// Makes an account with that role, and returns its API token.
    pub fn token(&self, name: &str, role: &str) -> String {
        self.ok(&format!("user add {name} --role {role}"));
        self.ok(&format!("user token {name}"))
    }

    pub fn serve(&self) -> Server {
        self.start("serve")
    }

    pub fn start(&self, words: &str) -> Server {
        self.start_at(words, "127.0.0.1:0")
    }

    pub fn start_at(&self, words: &str, listen: &str) -> Server {
        let client = whosent_identity::http_client().no_proxy().build().unwrap();
        let mut command = self.command(words);
        let log = std::fs::File::create(self.path("server.log")).unwrap();
        let mut process = command.args(["--listen", listen]).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut out = BufReader::new(process.stdout.take().unwrap()).lines();
        let address = out.by_ref().find_map(|line| Some(line.ok()?.split_once(" is at ")?.1.to_owned()));
        Server { process, out, address: address.unwrap_or_else(|| panic!("{}", self.read("server.log"))), client }
    }
}

/// The server is killed when dropped, as by a crash.
pub struct Server {
    process: Child,
    /// What it printed after its address.
    pub out: Lines<BufReader<ChildStdout>>,
    pub address: String,
    pub client: Client,
}

impl Server {
    pub fn id(&self) -> u32 {
        self.process.id()
    }

    pub fn exits_cleanly(&mut self) -> bool {
        self.process.wait().unwrap().success()
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("{}{path}", self.address))
    }

    pub fn head(&self, path: &str) -> RequestBuilder {
        self.client.head(format!("{}{path}", self.address))
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.client.post(format!("{}{path}", self.address))
    }

    pub fn form(&self, function: &str, fields: &[(&str, &str)]) -> RequestBuilder {
        let request =
            self.post(&format!("/api/{function}")).header("content-type", "application/x-www-form-urlencoded");
        request.body(serde_urlencoded::to_string(fields).unwrap())
    }

    pub async fn send(&self, key: &str, body: impl ToString) -> (u16, Value) {
        answer(self.post("/v1/events").bearer_auth(key).body(body.to_string())).await
    }

    pub async fn read(&self, token: &str, path: &str) -> (u16, Value) {
        answer(self.get(path).bearer_auth(token)).await
    }

    /// An agent's token in nobody's name.
    pub async fn own_token(&self, agent: &str, secret: &str) -> String {
        let request = self.post("/oauth/token").basic_auth(agent, Some(secret));
        answer(request.form(&[("grant_type", "client_credentials")])).await.1["access_token"].as_str().unwrap().into()
    }

    /// Accepts the invitation at `link`, and returns the session's cookie.
    pub async fn accept(&self, link: &str) -> String {
        let fields = [("code", link.rsplit('/').next().unwrap()), ("password", PASSWORD)];
        session_cookie(&self.form("accept-invitation", &fields).send().await.unwrap())
    }
}

/// `whosent witness`, with a folder of its own.
pub struct Witness {
    pub home: Installation,
    pub server: Server,
    pub key: String,
}

impl Witness {
    /// `logs` are verifier keys, one on each line.
    pub fn of(logs: &str) -> Self {
        let home = Installation::empty(None);
        home.write("logs", logs);
        Self::start(home, "127.0.0.1:0")
    }

    pub fn start(home: Installation, listen: &str) -> Self {
        let mut server = home.start_at("witness --log logs", listen);
        let key = server.out.next().unwrap().unwrap().rsplit(' ').next().unwrap().into();
        Self { home, server, key }
    }

    /// Kills it, and returns what it takes to start it again.
    pub fn crash(self) -> (Installation, String) {
        (self.home, self.server.address.replace("http://", ""))
    }

    pub fn newest(&self, log_key: &str) -> RequestBuilder {
        let origin = log_key.split('+').next().unwrap();
        self.server.get(&format!("/{}/checkpoint", whosent_evidence::Hash::of(&[origin.as_bytes()])))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// For a program that cannot say which port it chose.
pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// For a stand-in. Returns its address.
pub async fn serve_routes(routes: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes).into_future());
    address
}

/// Waits for up to two minutes, which outlasts the lease of a server that was killed.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..600 {
        if holds() {
            return;
        }
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
    panic!("it never came about that {what}");
}

pub async fn answer(request: RequestBuilder) -> (u16, Value) {
    let response = request.send().await.unwrap();
    (response.status().as_u16(), response.json().await.unwrap())
}

pub async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

pub async fn text(request: RequestBuilder) -> String {
    request.send().await.unwrap().error_for_status().unwrap().text().await.unwrap()
}

pub fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).unwrap_or_else(|| panic!("no {name} in {response:?}")).to_str().unwrap()
}

pub fn session_cookie(response: &Response) -> String {
    header(response, "set-cookie").split(';').next().unwrap().into()
}

pub fn unzipped(zip: &[u8]) -> std::collections::BTreeMap<String, Vec<u8>> {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap();
    let file = |place| {
        let mut file = archive.by_index(place).unwrap();
        let mut bytes = Vec::new();
        std::io::copy(&mut file, &mut bytes).unwrap();
        (file.name().unwrap().into_owned(), bytes)
    };
    (0..zip::ZipArchive::new(std::io::Cursor::new(zip)).unwrap().len()).map(file).collect()
}

/// Each row by its column's name.
pub fn csv_rows(text: &str) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}
