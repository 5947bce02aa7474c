#!/usr/bin/env bash
# Installs reachmap in each of the ways that are named, or else in all, and runs it in an empty folder outside the
# checkout. Every build reuses the checkout's compiled dependencies.
#
#   wheel     the one that `make wheel` left, into an empty Python environment
#   pip       `pip install .`
#   packages  `cargo install`, from the packages that `cargo package` makes
#   pip-git   `pip install git+file://...`, from the last commit
#   git       `cargo install --git`, from the last commit
set -euo pipefail
cd "$(dirname "$0")/.."
checkout=$PWD
commit=$(git rev-parse HEAD)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

folder() {
    cargo metadata --format-version 1 --no-deps | sed "s/.*\"$1_directory\":\"\([^\"]*\)\".*/\1/"
}
wheels=$(folder target)/wheels
CARGO_BUILD_BUILD_DIR=$(folder build)
export CARGO_BUILD_BUILD_DIR CARGO_TARGET_DIR=$scratch/target

run_ernie() {
    mkdir "$scratch/$way/empty"
    (cd "$scratch/$way/empty" && ../bin/reachmap analyze ernie)
    diff "$checkout/reports/ernie.md" "$scratch/$way/empty/reports/ernie.md"
    test -s "$scratch/$way/empty/reports/ernie.html"
}

with_cargo() {
    (cd "$scratch" && cargo install --locked --root "$scratch/$way" "$@")
    run_ernie
}

with_pip() {
    "${PYTHON:-python3}" -m venv "$scratch/$way"
    "$scratch/$way/bin/python" -m pip install --quiet --disable-pip-version-check "$1"
    run_ernie
    (cd "$scratch/$way/empty" && ../bin/python -I -c '
import reachmap
game = reachmap.open("data/runs/ernie")
assert game.matrix(game.rank(top=1)).sum() == 6672')
}

# The packages name each other by version. A workspace around them points those names at the unpacked copies, and has
# the checkout's lock file and profile, without which polars would be built again.
unpack_packages() {
    cargo package --workspace --locked --no-verify --allow-dirty
    for crate in enumerator analysis report; do
        mkdir -p "$scratch/unpacked/$crate"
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
}

# Cargo takes a git checkout's crates for this checkout's own, and may not look at their files' times. Without this it
# would install an old build, and afterwards leave its own for this checkout to mistake.
forget_our_crates() {
    cargo clean --quiet --release -p reachmap-enumerator -p reachmap-analysis -p reachmap-report
    trap 'forget_our_crates; rm -rf "$scratch"' EXIT
}

(($#)) || set -- wheel pip packages pip-git git
for way; do
    case $way in
    wheel) with_pip "$wheels"/reachmap-*.whl ;;
    pip) with_pip "$checkout" ;;
    packages) unpack_packages; with_cargo --path "$scratch/unpacked/report" ;;
    pip-git) forget_our_crates; with_pip "git+file://$checkout@$commit" ;;
    git) forget_our_crates; with_cargo --git "file://$checkout" --rev "$commit" reachmap-report ;;
    *) echo "dist-test: there is no way \`$way\`; use wheel, pip, packages, pip-git or git" >&2; exit 2 ;;
    esac
    echo "dist-test: installed from $way, and its ernie report is the committed one"
done
