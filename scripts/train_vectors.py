"""Train skip-gram word vectors on abstracts, for `sensemill --method coverage`.

    python scripts/train_vectors.py $SENSEMILL_DATA/abstracts --out vectors.bin

The input is a folder of JSON Lines files, plain or zstd, with `title` and `abstract` fields.
Needs gensim and zstandard. With one thread, the same input gives the same vectors.
"""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import zstandard
from gensim.models import Word2Vec

WORD = re.compile(r"[^\W_]+")


def texts(folder: Path) -> Iterator[str]:
    """The title and abstract of each citation, in file order."""
    for path in sorted(folder.glob("*.jsonl*")):
        opener = zstandard.open if path.suffix == ".zst" else open
        with opener(path, "rt", encoding="utf-8") as lines:
            for citation in map(json.loads, filter(str.strip, lines)):
                yield f"{citation.get('title', '')} {citation.get('abstract', '')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("abstracts", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="word2vec binary file to write")
    parser.add_argument("--dimensions", type=int, default=100)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as corpus:
        for text in texts(args.abstracts):
            print(*WORD.findall(text.lower()), file=corpus)
        corpus.flush()
        if corpus.tell() == 0:
            parser.error(f"{args.abstracts} holds no .jsonl or .jsonl.zst file with text")
        model = Word2Vec(
            corpus_file=corpus.name,
            sg=1,
            vector_size=args.dimensions,
            window=10,
            min_count=3,
            sample=1e-4,
            epochs=args.epochs,
            workers=args.threads,
        )
    model.wv.save_word2vec_format(str(args.out), binary=True)


if __name__ == "__main__":
    main()
