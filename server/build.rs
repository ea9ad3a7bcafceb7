//! Builds the two WASM modules, and gathers them with the scripts, styles and fonts for the binary to embed.

#[path = "build/chunks.rs"]
mod chunks;

use std::{
    collections::BTreeMap,
    env,
    fmt::Write as _,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const INPUTS: [&str; 13] = [
    "app",
    "crates/analysis/src",
    "crates/document",
    "crates/evidence/src",
    "crates/pages",
    "crates/primitives/src",
    "crates/timestamps/src",
    "crates/tokens/src",
    "crates/verifier",
    "public",
    "style",
    "Cargo.lock",
    "Cargo.toml",
];

const PAGES: &str = "whosent-pages";
const VERIFIER: &str = "whosent-verifier";

fn main() -> Result<()> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let is_release = env::var("PROFILE")? == "release";
    for input in INPUTS {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    // Clippy runs nothing, and lints the WASM modules by itself.
    if env::var_os("CLIPPY_ARGS").is_some() {
        return write_table(&out, &BTreeMap::new(), false);
    }
    require_wasm_target()?;
    // The outer build holds the lock of its own target folder.
    let target = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("wasm");
    // scripts/test checks public/ against the type declarations that are written here.
    let bindings = target.join("bindings").join(env::var("PROFILE")?);
    // Every file in this folder is embedded, so none may be left from a module that has gone.
    if bindings.exists() {
        fs::remove_dir_all(&bindings)?;
    }
    let modules = if is_release {
        [build(&root, &target, "wasm-pages", &[PAGES])?, build(&root, &target, "wasm-verifier", &[VERIFIER])?].concat()
    } else {
        // One invocation gives both modules the same features, so what they share is compiled once.
        build(&root, &target, "dev", &[PAGES, VERIFIER])?
    };
    let [pages, verifier] = &modules[..] else { bail!("there must be two modules") };
    let main = out.join(pages.file_name().context("the pages' module has no name")?);
    chunks::split(pages, &main, &bindings)?;
    // The chunks call the main module through its exports.
    bindgen(&main)?.keep_lld_exports(true).generate(&bindings)?;
    bindgen(verifier)?.generate(&bindings)?;
    let mut assets = read_folder(&bindings)?;
    assets.retain(|name, _| !name.ends_with(".d.ts"));
    assets.extend(read_folder(&root.join("public"))?);
    assets.insert("style.css".into(), read_folder(&root.join("style"))?.into_values().flatten().collect());
    assets.insert("inter.ttf".into(), damascene_fonts_inter::INTER_VARIABLE.into());
    assets.insert("jetbrains-mono.ttf".into(), damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE.into());
    write_table(&out, &assets, is_release)
}

/// Returns the WASM file of each package.
fn build(root: &Path, target: &Path, profile: &str, packages: &[&str]) -> Result<Vec<PathBuf>> {
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args(["build", "--locked", "--target", WASM_TARGET, "--profile", profile, "--target-dir"])
        .arg(target)
        .args(packages.iter().flat_map(|package| ["--package", package]))
        // The outer build's other flags are for the host, and so is its wrapper of the compiler.
        .env("CARGO_ENCODED_RUSTFLAGS", flags_for(packages))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "{} did not build for {WASM_TARGET}", packages.join(" and "));
    let folder = target.join(WASM_TARGET).join(if profile == "dev" { "debug" } else { profile });
    Ok(packages.iter().map(|package| folder.join(package.replace('-', "_")).with_extension("wasm")).collect())
}

fn bindgen(module: &Path) -> Result<Bindgen> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).web(true)?.omit_default_module_path(false).remove_name_section(true).typescript(true);
    Ok(bindgen)
}

fn flags_for(packages: &[&str]) -> String {
    // A page can be hydrated only if both builds agree on this. `.cargo/config.toml` sets it, but `cargo install --git`
    // does not read that file.
    let erased = env::var_os("CARGO_CFG_ERASE_COMPONENTS").map(|_| "--cfg=erase_components");
    // SHA-2 and the search for line breaks have code for it, and every browser since 2023 runs that.
    let simd = packages.contains(&VERIFIER).then_some("-Ctarget-feature=+simd128");
    let unnamed = source_folders().map(|folder| format!("--remap-path-prefix={}=", folder.display()));
    Vec::from_iter(erased.into_iter().chain(simd).map(String::from).chain(unnamed)).join("\x1f")
}

/// Where Cargo unpacks dependencies. A module names its source files, and each pack takes the verifier to a stranger,
/// who need not learn the builder's home folder.
fn source_folders() -> impl Iterator<Item = PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    registries.into_iter().flatten().flatten().map(|registry| registry.path())
}

fn require_wasm_target() -> Result<()> {
    let asked =
        Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    ensure!(
        Path::new(String::from_utf8(asked.stdout)?.trim()).exists(),
        "Whosent's pages need Rust's WASM target. Install it with `rustup target add {WASM_TARGET}`, \
         or build with `scripts/demo`, which does"
    );
    Ok(())
}

fn read_folder(folder: &Path) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.insert(entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?);
    }
    Ok(files)
}

/// Writes the Rust source that `src/http/assets.rs` includes.
fn write_table(out: &Path, assets: &BTreeMap<String, Vec<u8>>, compress: bool) -> Result<()> {
    let mut table = String::new();
    let mut digest = Sha256::new();
    for (name, bytes) in assets {
        digest.update(bytes);
        fs::write(out.join(name), bytes)?;
        let include = |suffix: &str| format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/{name}{suffix}"))"#);
        let brotli = if compress {
            let mut compressed = fs::File::create(out.join(format!("{name}.br")))?;
            brotli::BrotliCompress(&mut &bytes[..], &mut compressed, &Default::default())?;
            format!("Some({})", include(".br"))
        } else {
            "None".into()
        };
        writeln!(table, "Asset {{ name: {name:?}, plain: {}, brotli: {brotli} }},", include(""))?;
    }
    let version = hex::encode(&digest.finalize()[..8]);
    let source = format!("const VERSION: &str = {version:?};\nstatic ASSETS: &[Asset] = &[\n{table}];\n");
    Ok(fs::write(out.join("assets.rs"), source)?)
}
