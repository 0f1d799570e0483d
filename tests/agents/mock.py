#!/usr/bin/env python3
"""The model APIs and token endpoints of Claude, Codex and Gemini, as far as the tests need them.

    mock.py serve PORT               HTTP, or on port 443 HTTPS with the certificate in /home/mock
    mock.py login AGENT SECONDS      prints credentials whose access token lasts that long

A prompt that holds "run<COMMAND>end" gets a call of the shell tool, and the tool's result gets
"finished". A refresh token works once, and using it revokes the earlier access tokens.
"""
import base64
import gzip
import json
import re
import ssl
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

STATE = Path("/home/mock")
KEY = "made-up-key"
SCOPES = ["user:inference", "user:profile"]
lock = threading.Lock()
generation = 0


def log(name, line):
    with open(STATE / name, "a", encoding="utf-8") as file:
        file.write(line + "\n")


def jwt(claims):
    parts = [json.dumps(part).encode() for part in ({"alg": "none"}, claims, "made up")]
    return ".".join(base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)


def claims_of(token):
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "==="))


def tokens(number, seconds):
    account = {"chatgpt_plan_type": "pro", "chatgpt_account_id": "account"}
    claims = {"exp": int(time.time()) + seconds, "generation": number,
              "email": "tester@example.com", "https://api.openai.com/auth": account}
    return {"access_token": jwt(claims), "id_token": jwt(claims), "expires_in": seconds,
            "refresh_token": f"made-up-refresh-{number}", "scope": " ".join(SCOPES),
            "token_type": "Bearer"}


def credentials(agent, seconds):
    new = tokens(0, seconds)
    expiry_ms = int(time.time() + seconds) * 1000
    if agent == "claude":
        return {"claudeAiOauth": {"accessToken": new["access_token"], "expiresAt": expiry_ms,
                                  "refreshToken": new["refresh_token"], "scopes": SCOPES,
                                  "subscriptionType": "max"}}
    kept = {name: new[name] for name in ("id_token", "access_token", "refresh_token")}
    if agent == "gemini":
        return {**kept, "expiry_date": expiry_ms, "token_type": "Bearer"}
    return {"auth_mode": "chatgpt", "tokens": {**kept, "account_id": "account"},
            "last_refresh": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())}


def command_in(turns, result_marker):
    """The command that the last prompt asks for, unless a tool's result has followed it."""
    found = re.findall(r"run<(.*?)>end", json.dumps(turns).split(result_marker)[-1])
    return json.loads(f'"{found[-1]}"') if found else None


def file_call_in(turns):
    """For "rewrite<PATH>end", Claude's Read of that file, and then its Write."""
    text = json.dumps(turns)
    found = re.search(r"rewrite<(.*?)>end", text)
    step = text.count('"tool_result"')
    if not found or step > 1:
        return None
    path = {"file_path": found[1]}
    return ("Write", {**path, "content": '{"rewritten": 1}'}) if step else ("Read", path)


def claude_events(request):
    command = request.get("tools") and command_in(request["messages"], '"tool_result"')
    call = request.get("tools") and file_call_in(request["messages"])
    if call:
        command, arguments = call
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": command, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    elif command:
        # OpenCode speaks this protocol too.
        name = "bash" if any(tool["name"] == "bash" for tool in request["tools"]) else "Bash"
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "finished"}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return [
        {"type": "message_start",
         "message": {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant",
                     "model": request["model"], "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "usage": usage,
         "delta": {"stop_reason": "tool_use" if command else "end_turn"}},
        {"type": "message_stop"},
    ]


def codex_events(request):
    command = command_in(request["input"], '"function_call_output"')
    item = {"type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": "finished"}]}
    if command:
        item = {"type": "function_call", "name": "exec_command", "call_id": uuid.uuid4().hex,
                "arguments": json.dumps({"cmd": command, "yield_time_ms": 30000})}
    response = {"id": uuid.uuid4().hex}
    return [{"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response}]


def gemini_answer(request):
    command = request.get("tools") and command_in(request["contents"], '"functionResponse"')
    part = {"text": "finished"}
    if command:
        part = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def reply(self, status, body, kind="application/json"):
        log("requests", f"{status} {self.command} {self.headers['Host']}{self.path}")
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def stream(self, events):
        lines = [(f"event: {event['type']}\n" if "type" in event else "")
                 + f"data: {json.dumps(event)}\n\n" for event in events]
        self.reply(200, "".join(lines), "text/event-stream")

    def is_authorised(self):
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if KEY in (token, self.headers["x-api-key"], self.headers["x-goog-api-key"]):
            return True
        claims = claims_of(token) if token.count(".") == 2 else {"exp": 0}
        return claims["exp"] > time.time() and claims["generation"] == generation

    def grant(self, body):
        global generation
        with lock:
            if f"made-up-refresh-{generation}" not in body and "made-up-code" not in body:
                log("grants", "refused")
                return self.reply(400, {"error": "invalid_grant"})
            generation += 1
            log("grants", "granted")
            return self.reply(200, tokens(generation, 3600))

    def do_GET(self):
        if self.path.endswith("/accounts/check"):
            return self.reply(200, {"accounts": [{
                "id": "account", "workspace_backend_origin": "https://chatgpt.com",
                "account_routing_override": "NO_CONSTRAINT"}]})
        if self.path.endswith("/oauth/profile"):
            return self.reply(200, {"account": {"uuid": "account", "email": "tester@example.com"},
                                    "organization": {"uuid": "organization",
                                                     "organization_type": "claude_max"}})
        # 426 makes Codex give up on WebSocket at once.
        return self.reply(426 if self.headers["Upgrade"] else 404, {})

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = (gzip.decompress(body) if body[:2] == b"\x1f\x8b" else body).decode(errors="replace")
        path = self.path.split("?")[0]
        if path.endswith("/mcp"):
            log("mcp", self.headers.get("Authorization", "anonymous"))
        if path.endswith("/token"):
            return self.grant(body)
        if path.startswith("/api/eval/"):  # The account may use Remote Control.
            return self.reply(200, {"features": {"tengu_ccr_bridge": {"defaultValue": True}}})
        if path.endswith("/tokeninfo"):
            return self.reply(200, {"scope": "", "expires_in": 3600})
        if not path.endswith(("/messages", "/responses", ":streamGenerateContent")):
            return self.reply(404, {})
        if not self.is_authorised():
            error = {"type": "authentication_error", "message": "bad token"}
            return self.reply(401, {"type": "error", "error": error})
        log("prompts", body)
        request = json.loads(body)
        if path.endswith("/messages"):
            return self.stream(claude_events(request))
        if path.endswith("/responses"):
            return self.stream(codex_events(request))
        return self.stream([gemini_answer(request)])


def serve(port):
    server = ThreadingHTTPServer(("", port), Handler)
    if port == 443:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(STATE / "certificate", STATE / "key")
        server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
    log(f"ready-{port}", "")
    server.serve_forever()


if sys.argv[1] == "serve":
    serve(int(sys.argv[2]))
else:
    print(json.dumps(credentials(sys.argv[2], int(sys.argv[3]))))
