//! Rebuilds when a template changes, and makes the program quicker to load.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=templates");
    // Each run reads the program's whole table of relocations. Packed, it has 60 kB in place of 4 MB.
    if env::var("HOST") == env::var("TARGET") && glibc_minor_version().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_minor_version() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().split('.').nth(1)?.parse().ok()
}
