"""Prints the ids that FOLDER's tokeniser gives TEXT. It runs in the `optimum` environment."""

import sys

from tokenizers import Tokenizer

if __name__ == "__main__":
    folder, text = sys.argv[1:]
    print(*Tokenizer.from_file(f"{folder}/tokenizer.json").encode(text).ids)
