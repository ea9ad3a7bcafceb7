use anyhow::Result;

use super::{read_keys, say, serve::bind};
use crate::{http::connections, logging::Logging, stop::stop_signal, store::Store};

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
        let listener = bind(&self.listen, "--listen").await?;
        say(format!("The witness is at http://{}\nIts key is {}", listener.local_addr()?, witness.key))?;
        Logging::default().start();
        connections::serve(listener, witness.routes(), stop_signal()?).await;
        Ok(())
    }
}
