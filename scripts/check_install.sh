#!/bin/bash
# Installs sensemill in each of four ways, outside the checkout, and runs the main job with each.
# The two git installs take HEAD, and the other two take the working tree.
#
# usage: scripts/check_install.sh [PROFILE]
#
# By default each way compiles as a user's does, with fat LTO. Given a profile such as `dev`, they reuse the
# dependencies that target/ holds for it, and compile sensemill's own crates without optimisation.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
profile=${1:-release}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -R "$root/examples" .
unset PYTHONPATH

# Finished programs go to the scratch folder, so that none in target/ is replaced.
export CARGO_BUILD_BUILD_DIR=${CARGO_TARGET_DIR:-$root/target} CARGO_TARGET_DIR=$scratch/target
# A packaged crate has lost the workspace's profiles.
sed -n '/^\[profile/,$p' "$root/Cargo.toml" > profiles.toml
if [ "$profile" != release ]; then
  sed -n "s/^name = \"\(sensemill.*\)\"/[profile.$profile.package.\1]\nopt-level = 0\nincremental = false/p" \
    "$root/Cargo.lock" >> profiles.toml
fi
how=(--quiet --locked --profile "$profile" --config "$scratch/profiles.toml")

expect_both_senses() {
  [ "$2" = "C0012621 C0030685" ] || { echo "$1: expected the two senses of discharge, and got: $2" >&2; exit 1; }
  echo "ok: $1 ($SECONDS s)"
  SECONDS=0
}

check_command() {
  "$2/bin/sensemill" build examples/shards --out "$2/model.smm" 2> /dev/null
  "$2/bin/sensemill" completions bash | bash -n
  expect_both_senses "$1" "$("$2/bin/sensemill" disambiguate --model "$2/model.smm" examples/discharge.mmo |
    sed 's/.*"choice":"\([^"]*\)".*/\1/' | xargs)"
}

check_package() {
  expect_both_senses "$1" "$("$2/bin/python" -c '
import sensemill
disambiguator = sensemill.Disambiguator("from-git/model.smm", "examples/concepts.csv")
print(*(answers[0].choice for answers in disambiguator.disambiguate_batch(open("examples/note.txt"))))')"
}

cargo install "${how[@]}" --git "file://$root" --root from-git sensemill
check_command "cargo install from a git URL" from-git

cargo package --quiet --manifest-path "$root/Cargo.toml" --workspace --no-verify --allow-dirty \
  --exclude sensemill-bench --exclude sensemill-python
mkdir crates
echo "[patch.crates-io]" > patches.toml
for archive in target/package/*.crate; do
  tar -xzf "$archive" -C crates
  folder=$(basename "$archive" .crate)
  [ "${folder%-*}" = sensemill ] || echo "${folder%-*}.path = '$scratch/crates/$folder'" >> patches.toml
done
command_crate=$(echo crates/sensemill-[0-9]*)
# The packaged lock file expects the other crates from a registry.
cargo update --quiet --workspace --manifest-path "$command_crate/Cargo.toml" --config patches.toml
cargo install "${how[@]}" --config "$scratch/patches.toml" --path "$command_crate" --root from-crates
check_command "cargo install from packaged crates" from-crates

export MATURIN_PEP517_ARGS="--profile $profile --config $scratch/profiles.toml"
python3 -m venv venv
venv/bin/pip wheel --quiet --wheel-dir wheels "$root"
venv/bin/pip install --quiet --no-index wheels/sensemill-*-abi3-*.whl
check_package "pip install of the wheel" venv

venv/bin/pip uninstall --quiet --yes sensemill
venv/bin/pip install --quiet "git+file://$root"
check_package "pip install from a git URL" venv
