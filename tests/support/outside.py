"""What an operator's own servers would be: a sign-in provider and a receiver of webhooks, both on loopback."""

import base64
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from standardwebhooks import Webhook

from tests.support.processes import eventually, free_port

SECRET = "whsec_" + base64.b64encode(b"s3cr3t" * 5).decode()


class _Site:
    """`with` starts it. While `down`, its port refuses connections."""

    def __init__(self):
        self.port, self._server = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}/hook"

    def __enter__(self):
        return self.up()

    def __exit__(self, *error):
        self.down()

    def up(self):
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, reply = site.answer(dict(self.headers), body)
                self.send_response(status)
                self.send_header("content-length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_POST = answer

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server = Server(("127.0.0.1", self.port), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def down(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None


class Provider(_Site):
    def __init__(self):
        super().__init__()
        self.keys, self.fetches = {}, 0
        self.flags = "--jwks-url", self.url, "--jwt-issuer", "https://id.example", "--jwt-audience", "cards"
        self.add_key("first")

    def add_key(self, key_id, algorithm="RS256"):
        key = rsa.generate_private_key(65537, 2048) if algorithm == "RS256" else ec.generate_private_key(ec.SECP256R1())
        self.keys[key_id] = key, algorithm

    def claims(self, sub, **changes):
        now = time.time()
        claims = {"iss": "https://id.example", "aud": "cards", "sub": sub, "iat": int(now), "exp": int(now) + 3600}
        return {name: value for name, value in (claims | changes).items() if value is not None}

    def token(self, sub, key_id="first", **changes):
        key, algorithm = self.keys[key_id]
        return jwt.encode(self.claims(sub, **changes), key, algorithm, {"kid": key_id})

    def answer(self, headers, body):
        self.fetches += 1
        published = [
            jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
            | {"kid": key_id, "alg": algorithm}
            for key_id, (key, algorithm) in self.keys.items()
        ]
        return 200, json.dumps({"keys": published}).encode()


class Receiver(_Site):
    """It takes only what the Standard Webhooks library verifies."""

    def __init__(self):
        super().__init__()
        self.status, self.tried, self.taken = 204, [], {}
        self.open = threading.Event()
        self.open.set()
        self.flags, self.env = ("--webhook-url", self.url), {"CARDTABLE_WEBHOOK_SECRET": SECRET}

    def answer(self, headers, body):
        webhook, status = Webhook(SECRET).verify(body, headers), self.status
        self.tried.append(headers["webhook-id"])
        self.open.wait(30)
        if status < 300:
            self.taken[headers["webhook-id"]] = webhook
        return status, b""

    def of(self, kind, match_id=None):
        found = [each["data"] for each in [*self.taken.values()] if each["type"] == kind]
        return [data for data in found if match_id in (None, data["match"]["matchId"])]

    def wait_for(self, kind, match_id, count=1):
        return eventually(lambda: self.of(kind, match_id)[count - 1 :], kind)[0]
