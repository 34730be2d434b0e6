import hashlib
import re
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from treeprune import InputError
from treeprune.corpora.downloads import PublicFile, public_file
from treeprune.registry import CORPORA

CONTENT = b'{"text": "Rain fell .", "summaries": ["Rain ."]}\n'


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        body = CONTENT.upper() if self.path == "/changed" else CONTENT
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:10] if self.path == "/cut" else body)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("TREEPRUNE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = []
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def served(server, route):
    url = f"http://127.0.0.1:{server.server_port}/{route}"
    return PublicFile("news/rows.jsonl", url, hashlib.sha256(CONTENT).hexdigest())


def test_an_endless_download_is_stopped(server, monkeypatch):
    monkeypatch.setattr("treeprune.files.limits.DOWNLOAD_BYTES", 20)
    with pytest.raises(InputError, match="it has more than 20 bytes"):
        served(server, "rows").fetch()
    assert served(server, "rows").find() is None


def test_a_file_is_downloaded_once_into_the_cache(server, tmp_path):
    file = served(server, "rows")
    assert file.find() is None
    path = file.fetch()
    assert path.read_bytes() == CONTENT
    assert path.is_relative_to(tmp_path / "cache")
    assert file.fetch() == path
    assert server.requests == ["/rows"]


def test_the_data_folder_comes_first_and_is_never_written_to(server, tmp_path, monkeypatch):
    folder = tmp_path / "data"
    monkeypatch.setenv("TREEPRUNE_DATA", str(folder))
    file = served(server, "rows")
    with pytest.raises(InputError, match=r"TREEPRUNE_DATA is .* no folder"):
        file.fetch()
    (folder / "news").mkdir(parents=True)
    assert file.fetch().is_relative_to(tmp_path / "cache")
    assert list((folder / "news").iterdir()) == []
    (folder / file.name).write_bytes(CONTENT)
    assert file.fetch() == folder / file.name


@pytest.mark.parametrize(
    ("route", "cause"),
    [("gone", "HTTP 404"), ("changed", "wrong checksum"), ("cut", "connection failed|checksum")],
)
def test_a_failure_says_what_to_put_where_and_keeps_nothing(server, route, cause):
    file = served(server, route)
    with pytest.raises(InputError, match=cause) as failure:
        file.fetch()
    assert f"Get {file.url} and put it at DIR/news/rows.jsonl" in str(failure.value)
    assert file.find() is None


def test_every_public_file_is_pinned_to_a_commit_and_a_checksum():
    files = [public_file(file) for name in CORPORA for file in CORPORA[name].public_files]
    assert files
    for file in files:
        assert re.fullmatch(r"https://.*/[0-9a-f]{40}/.*", file.url)
        assert re.fullmatch(r"[0-9a-f]{64}", file.sha256)
