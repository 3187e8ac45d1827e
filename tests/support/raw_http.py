"""HTTP as a careless client sends it."""

import http.client
import socket

RPC = "/cardtable.v1.MatchService/"
JSON = {"content-type": "application/json"}


def request(server, method, path, body=None, headers=None, context=None):
    kind = http.client.HTTPSConnection if context else http.client.HTTPConnection
    connection = kind("localhost", server.http_port, timeout=10, **({"context": context} if context else {}))
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    return response.status, {name.lower(): value for name, value in response.getheaders()}, response.read().decode()


def connect(server):
    return socket.create_connection(("127.0.0.1", server.http_port), timeout=30)


def begin_post(server, rpc, length, body=b"", headers=JSON):
    """A socket on which a request has been sent as far as `body` goes."""
    lines = [f"POST {RPC}{rpc} HTTP/1.1", "host: localhost", f"content-length: {length}"]
    lines += [f"{name}: {value}" for name, value in headers.items()]
    connection = connect(server)
    connection.sendall("\r\n".join([*lines, "", ""]).encode() + body)
    return connection


def reply_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response
