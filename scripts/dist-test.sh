#!/usr/bin/env bash
# Installs reachmap from the packages that `cargo package` makes, then from the last commit with `cargo install --git`,
# and runs each binary in an empty folder outside the checkout. Both reuse the checkout's compiled dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

CARGO_BUILD_BUILD_DIR=$(cargo metadata --format-version 1 --no-deps | sed 's/.*"build_directory":"\([^"]*\)".*/\1/')
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$scratch/target

install_and_run() {
    local name=$1
    shift
    (cd "$scratch" && cargo install --locked --root "$scratch/$name" "$@")
    mkdir "$scratch/$name/empty"
    (cd "$scratch/$name/empty" && ../bin/reachmap analyze ernie)
    diff "$checkout/reports/ernie.md" "$scratch/$name/empty/reports/ernie.md"
    test -s "$scratch/$name/empty/reports/ernie.html"
    echo "dist-test: installed from $name, and its ernie report is the committed one"
}

# The packages name each other by version. A workspace around them points those names at the unpacked copies, and has
# the checkout's lock file and profile, without which polars would be built again.
cargo package --workspace --locked --no-verify --allow-dirty
mkdir "$scratch/unpacked"
for crate in enumerator analysis report; do
    mkdir "$scratch/unpacked/$crate"
    tar -xzf "$CARGO_TARGET_DIR"/package/reachmap-$crate-*.crate -C "$scratch/unpacked/$crate" --strip-components 1 -m
done
cp Cargo.lock "$scratch/unpacked"
cat >"$scratch/unpacked/Cargo.toml" <<TOML
[workspace]
members = ["enumerator", "analysis", "report"]
resolver = "3"

[patch.crates-io]
reachmap-enumerator = { path = "enumerator" }
reachmap-analysis = { path = "analysis" }

$(sed -n '/^\[profile/,$p' Cargo.toml)
TOML

install_and_run packages --path "$scratch/unpacked/report"

# Cargo takes a git checkout's crates for this checkout's own, and never looks at their files' times. Without this it
# would install an old build, and afterwards leave its own for this checkout to mistake.
forget_our_crates() {
    cargo clean --quiet --release -p reachmap-enumerator -p reachmap-analysis -p reachmap-report
}
forget_our_crates
trap 'forget_our_crates; rm -rf "$scratch"' EXIT
install_and_run git --git "file://$checkout" --rev "$(git rev-parse HEAD)" reachmap-report
