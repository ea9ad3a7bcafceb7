fn main() {
    // `include_dir!` does not notice a changed or a new file by itself.
    println!("cargo::rerun-if-changed=locales");
}
