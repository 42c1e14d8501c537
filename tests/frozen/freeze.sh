#!/bin/bash
# Writes one small file of each stored format into tests/frozen/NAME. Run it when a format changes, and leave
# the older sets as they are.
#
# usage: tests/frozen/freeze.sh SENSEMILL NAME
set -euo pipefail
sensemill=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
set_folder=$root/tests/frozen/$2
[ ! -e "$set_folder" ] || { echo "$set_folder is frozen already" >&2; exit 1; }

# The card and the work folder record paths, which should not be anyone's home.
scratch=$(mktemp -d /tmp/frozen.XXXX)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cat "$root"/examples/shards/* > shard.mmo
sed 's/.*/{"text": "&"}/' "$root/examples/note.txt" > notes.jsonl
echo '{"text": "A yellow discharge.", "mentions": [{"start": 9, "end": 18, "sense": "C0012621"}]}' > labels.jsonl
"$sensemill" index "$root/examples/concepts.csv" --out concepts.smv > /dev/null
"$sensemill" build shard.mmo --vocabulary concepts.smv --out model.smm --work work --labels labels.jsonl
"$sensemill" publish model.smm --to store --public
for method in types blend; do
  "$sensemill" disambiguate notes.jsonl --model model.smm --vocabulary concepts.smv --method $method > $method.jsonl
done
rm work/lock work/report.json
cp -R . "$set_folder"
chmod 755 "$set_folder"
