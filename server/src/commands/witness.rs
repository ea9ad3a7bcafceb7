use anyhow::{Context, Result};
use tokio::net::TcpListener;

use super::{
    read_keys, say,
    serve::{log_to_standard_error, stop_signal},
};
use crate::{http::connections, store::Store};

#[derive(clap::Args)]
pub struct Witness {
    /// A log's verifier key, or a file with one on each line
    #[arg(long, value_name = "VKEY", required = true, num_args = 1..)]
    log: Vec<String>,
    /// The address and port. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7381")]
    listen: String,
    /// The name in its key, such as a host name. Another name makes another key [default: made from the key]
    #[arg(long)]
    name: Option<String>,
}

impl Witness {
    pub async fn run(self, store: &Store) -> Result<()> {
        let logs = self.log.iter().map(|argument| read_keys("--log", argument)).collect::<Result<Vec<_>>>()?.concat();
        let witness = crate::witness::Witness::open(&store.folder()?.join("witness"), self.name.as_deref(), logs)?;
        let listener = TcpListener::bind(&self.listen).await;
        let listener =
            listener.with_context(|| format!("cannot listen on {}; choose another --listen", self.listen))?;
        say(format!("The witness is at http://{}\nIts key is {}", listener.local_addr()?, witness.key))?;
        log_to_standard_error();
        connections::serve(listener, witness.routes(), stop_signal()).await;
        Ok(())
    }
}
