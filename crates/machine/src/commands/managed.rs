use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::{
    managed,
    settings::PRODUCTS,
    terminal::{origin, say},
};

#[derive(clap::Args)]
pub struct Managed {
    #[arg(value_parser = PRODUCTS.each_ref().map(|product| product.name))]
    product: String,
    /// The server that every machine must be connected to
    #[arg(value_parser = origin)]
    url: String,
    /// Where this program is on those machines. Their users must not be able to change it
    #[arg(long, value_name = "FILE", default_value = "/usr/local/bin/whosent-machine")]
    program: PathBuf,
}

impl Managed {
    pub fn run(self) -> Result<()> {
        let product =
            PRODUCTS.iter().find(|product| product.name == self.product).context("there is no such product")?;
        say(managed::settings_for(product, &self.program, &self.url)?.trim_end())
    }
}
