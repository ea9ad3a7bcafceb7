//! Splits the pages' module where `app/src/chunks.rs` marks it, and packs the pieces for `public/chunks.js`.

use std::{fs, path::Path};

use anyhow::{Result, anyhow, ensure};
use wasm_encoder::{CustomSection, Module, RawSection, SectionId};
use wasm_split_cli_support::{Options, transform};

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
            let data = without_names(&fs::read(pieces.join(&name))?)?;
            packed.section(&CustomSection { name: name.into(), data: data.into() });
        }
        fs::write(assets.join(own + ".wasm"), packed.finish())?;
    }
    let loader = fs::read_to_string(pieces.join(LOADER))?;
    fs::write(assets.join(LOADER), format!("import {{ fetch }} from \"./chunks.js\";\n{loader}"))?;
    Ok(fs::remove_dir_all(pieces)?)
}

/// Leaves out the custom sections, which hold the names of the functions.
fn without_names(module: &[u8]) -> Result<Vec<u8>> {
    let mut stripped = Module::new();
    for payload in wasmparser::Parser::new(0).parse_all(module) {
        if let Some((id, range)) = payload?.as_section().filter(|(id, _)| *id != u8::from(SectionId::Custom)) {
            let data = &module[usize::try_from(range.start)?..usize::try_from(range.end)?];
            stripped.section(&RawSection { id, data });
        }
    }
    Ok(stripped.finish())
}
