//! Splits the pages' module where `app/src/chunks.rs` marks it, and packs the pieces for `public/chunks.js`.

use std::{convert::Infallible, fs, path::Path};

use anyhow::{Result, anyhow, ensure};
use wasm_encoder::{
    CustomSection, Module,
    reencode::{self, Reencode},
};
use wasm_split_cli_support::{Options, transform};
use wasmparser::{CustomSectionReader, Parser};

const LOADER: &str = "__wasm_split.js";

/// What every page needs goes to `main`. The loader, and one file for each chunk, go to `assets`.
pub fn split(module: &Path, main: &Path, assets: &Path) -> Result<()> {
    let bytes = fs::read(module)?;
    let pieces = main.with_file_name("pieces");
    let mut options = Options::new(&bytes);
    options.output_dir = &pieces;
    options.main_out_path = main;
    options.main_module = "./whosent_pages.js";
    let split = transform(options).map_err(|error| anyhow!("{error:#}"))?;
    fs::create_dir_all(assets)?;
    for (chunk, stems) in split.prefetch_map {
        let own = format!("split_{chunk}");
        ensure!(stems.contains(&own), "the chunk {chunk} has no code of its own");
        let mut packed = Module::new();
        for name in stems.into_iter().map(|stem| stem + ".wasm") {
            let mut piece = Module::new();
            Compactor.parse_core_module(&mut piece, Parser::new(0), &fs::read(pieces.join(&name))?)?;
            packed.section(&CustomSection { name: name.into(), data: piece.as_slice().into() });
        }
        fs::write(assets.join(own + ".wasm"), packed.finish())?;
    }
    let loader = fs::read_to_string(pieces.join(LOADER))?;
    fs::write(assets.join(LOADER), format!("import {{ fetch }} from \"./chunks.js\";\n{loader}"))?;
    Ok(fs::remove_dir_all(pieces)?)
}

/// Writes a module anew, without the names of its functions and without the padding that the linker gives each index.
struct Compactor;

impl Reencode for Compactor {
    type Error = Infallible;

    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Result<(), reencode::Error> {
        Ok(())
    }
}
