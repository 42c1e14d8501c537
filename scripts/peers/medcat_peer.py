"""Trains MedCAT without labels on abstracts and a vocabulary, and scores it on gold sets.

    pip install medcat==2.9.0 gensim zstandard
    D=$SENSEMILL_DATA
    python medcat_peer.py --vocabulary $D/vocabulary --gold $D/gold/medmentions.jsonl.zst --abstracts $D/abstracts/*

MedCAT needs word vectors, so skip-gram vectors are first trained on the same abstracts and
timed apart. It is given each gold span and its candidates, as sensemill is, so only its
choice of sense is scored. Prints one JSON object.
"""

import json
import re
import resource
import time
from functools import partial
from pathlib import Path
from typing import Any

import gold
import pandas
from gensim.models import Word2Vec
from medcat.cat import CAT
from medcat.cdb.concepts import get_new_name_info
from medcat.components.linking.vector_context_model import PerDocumentTokenCache
from medcat.components.types import CoreComponentType
from medcat.config import Config
from medcat.model_creation.cdb_maker import CDBMaker
from medcat.vocab import Vocab


def word_vectors(texts: list[str]) -> Any:
    sentences = [re.findall(r"\w+", text.lower()) for text in texts]
    trained = Word2Vec(sentences, vector_size=300, sg=1, epochs=3, workers=1, seed=1).wv
    vocab = Vocab()
    for word in trained.index_to_key:
        vocab.add_word(word, int(trained.get_vecattr(word, "count")), trained[word])
    vocab.init_cumsums()
    return vocab


def concept_database(folder: Path, config: Any) -> Any:
    names = [(cui, name, "P" if is_preferred else "A") for cui, name, is_preferred in gold.names(folder)]
    table = pandas.DataFrame(names, columns=["cui", "name", "name_status"])
    return CDBMaker(config).prepare_csvs([table])


def similarities(cat: Any, document: Any, mention: dict[str, Any]) -> dict[str, float]:
    model = cat.pipe.get_component(CoreComponentType.linking).context_model
    start, end = mention["start"], mention["end"]
    tokens = [t for t in document if start - len(t.base.text) < t.base.char_index < end]
    known = [cui for cui in mention["candidates"] if cui in cat.cdb.cui2info]
    scores = dict.fromkeys(mention["candidates"], -1.0)
    if tokens and known:
        entity = cat.pipe.tokenizer.entity_from_tokens(tokens)
        name = cat.config.general.separator.join(t.base.lower for t in tokens if t.base.text.isalnum())
        model.name2info.setdefault(name, get_new_name_info(name))
        cuis, found, _ = model.get_all_similarities(known, entity, name, document, PerDocumentTokenCache())
        scores.update((cui, score) for cui, score in zip(cuis, found, strict=True) if cui)
    return scores


def score(cat: Any, record: gold.Record) -> list[dict[str, float]]:
    document = cat.pipe.get_doc(record["text"])
    return [similarities(cat, document, mention) for mention in record["mentions"]]


def main() -> None:
    parser = gold.argument_parser(__doc__)
    parser.add_argument("--limit", type=int, help="train concepts on this many; vectors learn from all")
    args = parser.parse_args()

    texts = gold.texts(args.abstracts)
    started = time.process_time()
    vocab = word_vectors(texts)
    vectors_done = time.process_time()
    config = Config()
    cat = CAT(concept_database(args.vocabulary, config), vocab, config)
    database_done = time.process_time()
    texts = texts[: args.limit]
    cat.trainer.train_unsupervised(texts)
    report = {
        "abstracts": len(texts),
        "vectors_cpu_s": vectors_done - started,
        "concept_database_cpu_s": database_done - vectors_done,
        "training_cpu_s": time.process_time() - database_done,
        "peak_mib": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        "gold": {
            path.name: gold.accuracy(gold.records(path, args.documents), partial(score, cat))
            for path in args.gold
        },
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
