"""Serves all-MiniLM-L6-v2 as OpenAI's `/embeddings`, on 127.0.0.1. Usage: embedding_server.py PORT CACHE-FILE."""

import json
import sqlite3
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256


class Embedder:
    """Keeps each vector in a file, since a measurement asks for the same texts many times."""

    def __init__(self, cache: str) -> None:
        self.tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.no_padding()
        self.session = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
        self.cache = sqlite3.connect(cache)
        self.cache.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")

    def compute(self, text: str) -> bytes:
        """The mean of its tokens' vectors."""
        ids = numpy.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return bytes((mean / numpy.linalg.norm(mean)).astype("<f4").tobytes())

    def embed(self, text: str) -> list[float]:
        row = self.cache.execute("SELECT vector FROM vectors WHERE text = ?", [text]).fetchone()
        vector = row[0] if row else self.compute(text)
        self.cache.execute("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [text, vector])
        return [float(value) for value in numpy.frombuffer(vector, "<f4")]


def serve(port: int, embedder: Embedder) -> None:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            with embedder.cache:
                data = [{"index": index, "embedding": embedder.embed(text)} for index, text in enumerate(texts)]
            tokens = sum(len(embedder.tokenizer.encode(text).ids) for text in texts)
            body = json.dumps({"data": data, "usage": {"total_tokens": tokens}}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
            """Thousands of calls would hide the figures."""

    HTTPServer(("127.0.0.1", port), Handler).serve_forever()


if __name__ == "__main__":
    serve(int(sys.argv[1]), Embedder(sys.argv[2]))
