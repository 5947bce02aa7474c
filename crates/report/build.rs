//! Rebuilds the library when a template changes, and links the binary to start quickly.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=templates");
    // Polars brings a quarter of a million relocations. Applying them at each start takes longer than most commands.
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
