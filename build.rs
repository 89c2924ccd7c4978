//! Tells pgrx the extension's version and its SQL, both of which it takes only as literals.

use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut script = String::new();
    for file in fs::read_to_string("sql/order.txt")?.lines() {
        script += &fs::read_to_string(format!("sql/{file}"))?;
    }
    let [out, version] = ["OUT_DIR", "CARGO_PKG_VERSION"].map(|name| env::var(name).unwrap());
    let script = script.replace("@version@", &version);
    let code = format!(
        "pgrx::pg_module_magic!(name = c\"idmint\", version = c{version:?});
         pgrx::extension_sql!({script:?}, name = \"idmint\");"
    );
    println!("cargo::rerun-if-changed=sql");
    fs::write(format!("{out}/extension.rs"), code)
}
