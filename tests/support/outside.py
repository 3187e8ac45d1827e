"""What an operator's own servers would be: a sign-in provider and a receiver of webhooks, both on loopback."""

import base64
import json
import ssl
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

    def __init__(self, certificate=None):
        self.port, self._server, self._certificate, self.headers = free_port(), None, certificate, {}
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.port}/hook?s3cr3t"

    def __enter__(self):
        return self.up()

    def __exit__(self, *error):
        self.down()

    def up(self):
        site = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                site.user_agent = self.headers["user-agent"]
                status, reply = site.answer(dict(self.headers), body)
                if status is None:  # it hangs up
                    return
                self.send_response(status)
                for name, value in site.headers.items():
                    self.send_header(name, value)
                self.send_header("content-length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            do_GET = do_POST = answer

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

        self._server = Server(("127.0.0.1", self.port), Handler)
        if self._certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*self._certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def down(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None


class Provider(_Site):
    def __init__(self, certificate=None):
        super().__init__(certificate)
        self.keys, self.fetches, self.reply = {}, 0, None
        self.flags = "--jwks-url", self.url, "--jwt-issuer", "https://id.example", "--jwt-audience", "cards"
        self.add_key("first")

    def add_key(self, key_id, algorithm="RS256", **published):
        """`published` changes the key's fields in the set. None leaves one out."""
        key = rsa.generate_private_key(65537, 2048) if algorithm != "ES256" else ec.generate_private_key(ec.SECP256R1())
        self.keys[key_id] = key, algorithm, {"kid": key_id, "alg": algorithm} | published

    def claims(self, sub, **changes):
        now = time.time()
        claims = {"iss": "https://id.example", "aud": "cards", "sub": sub, "iat": int(now), "exp": int(now) + 3600}
        return {name: value for name, value in (claims | changes).items() if value is not None}

    def token(self, sub, key_id="first", *, names_its_key=True, **changes):
        key, algorithm, _ = self.keys[key_id]
        return jwt.encode(self.claims(sub, **changes), key, algorithm, {"kid": key_id} if names_its_key else None)

    def answer(self, headers, body):
        self.fetches += 1
        published = [
            jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), as_dict=True)
            | {name: value for name, value in fields.items() if value}
            for key, algorithm, fields in self.keys.values()
        ]
        return self.reply or (200, json.dumps({"keys": published}).encode())


class Receiver(_Site):
    """It takes only what the Standard Webhooks library verifies."""

    def __init__(self, certificate=None):
        super().__init__(certificate)
        self.status, self.tried, self.taken, self.secrets = 204, [], {}, [SECRET]
        self.open = threading.Event()
        self.open.set()
        self.flags, self.env = ("--webhook-url", self.url), {"CARDTABLE_WEBHOOK_SECRET": SECRET}

    def answer(self, headers, body):
        [webhook, *_], status = [Webhook(secret).verify(body, headers) for secret in self.secrets], self.status
        self.tried.append(headers["webhook-id"])
        self.open.wait(30)
        if status and status < 300:
            self.taken[headers["webhook-id"]] = webhook
        return status, b""

    def of(self, kind, match_id=None):
        found = [each["data"] for each in [*self.taken.values()] if each["type"] == kind]
        return [data for data in found if match_id is None or match_id == data["match"]["matchId"]]

    def wait_for(self, kind, match_id, count=1):
        return eventually(lambda: self.of(kind, match_id)[count - 1 :], kind)[0]
