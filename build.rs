//! Tells pgrx the extension's version and its SQL, both of which it takes only as literals.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let project = xtask::Project::open(".")?;
    let (version, script) = (&project.version, project.extension_script(None)?);
    let code = format!(
        "pgrx::pg_module_magic!(name = c\"idmint\", version = c{version:?});
         pgrx::extension_sql!({script:?}, name = \"idmint\");"
    );
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        // See src/pg/fmgr/scarcity.rs.
        println!("cargo::rustc-link-arg-cdylib=-Wl,--wrap=CopyErrorData,--wrap=FreeErrorData");
    }
    println!("cargo::rerun-if-changed=sql");
    fs::write(format!("{}/extension.rs", env::var("OUT_DIR").unwrap()), code)
}
