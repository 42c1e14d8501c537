"""Real vocabularies, as they are downloaded, against independent readers."""

import csv
import io
import json
import subprocess
from xml.etree import ElementTree

import obonet
import pytest
import zstandard


def count_concepts(path):
    content = zstandard.open(path).read() if path.suffix == ".zst" else path.read_bytes()
    text = io.StringIO(content.decode())
    if ".obo" in path.name:
        return sum("name" in term for _, term in obonet.read_obo(text).nodes(data=True))
    if ".xml" in path.name:
        return len({record[0].text for record in ElementTree.parse(text).getroot()})
    if "gene_info" in path.name:
        genes = csv.DictReader(text, delimiter="\t", quoting=csv.QUOTE_NONE)
        return sum(gene["Symbol"] != "NEWENTRY" for gene in genes)
    if "hgnc" in path.name:
        return sum(gene["status"] == "Approved" for gene in csv.DictReader(text, delimiter="\t"))
    return len({row[0] for row in csv.reader(text)}) - 1


@pytest.mark.filterwarnings("ignore")
def test_each_compiles_alone_and_all_together_in_little_memory(sensemill, data, tmp_path):
    sources = sorted((data / "vocabularies").iterdir())
    out = tmp_path / "out.smv"

    def index(*arguments):
        command = ["prlimit", f"--data={256 << 20}", sensemill.path, "index", "--memory", "256MiB", "--json"]
        return json.loads(subprocess.check_output([*command, *arguments, "--out", out]))["concepts"]

    counts = {source.name: index(source) for source in sources}
    assert counts == {source.name: count_concepts(source) for source in sources}
    # Nearly every gene of HGNC is one of NCBI's.
    assert index(*sources) < sum(counts.values()) - 0.95 * counts["hgnc_complete_set.txt.zst"]
