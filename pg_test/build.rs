//! Finds out whether the published test vectors are there, so that their tests can show as skipped.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(vectors)");
    println!("cargo::rerun-if-changed=../../shared");
    if std::path::Path::new("../../shared").is_dir() {
        println!("cargo::rustc-cfg=vectors");
    }
}
