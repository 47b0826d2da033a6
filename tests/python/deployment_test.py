import os
import subprocess
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import diorama

from support import DEADLINE_SECONDS, SceneTest, run


class Deployed(SceneTest):
    def serve(self, *flags: object) -> tuple[subprocess.Popen[str], str]:
        command = [os.environ["DIORAMA_BINARY"], "serve", "--data", self.folder / "data", *flags]
        server = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self.addCleanup(server.communicate, timeout=DEADLINE_SECONDS)
        self.addCleanup(server.terminate)
        return server, server.stdout.readline().split()[-1]

    def test_a_client_trusts_a_given_authority_and_outlasts_a_restart(self) -> None:
        cert, key, large = self.folder / "cert", self.folder / "key", self.folder / "large"
        request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext"
        run(*request.split(), "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key)
        flags = ["--cert", cert, "--key", key, "--limit=message_bytes=100000"]
        server, url = self.serve("--port=0", *flags)

        self.assertRaisesRegex(diorama.DisconnectedError, "certificate", diorama.connect, url)
        self.assertRaisesRegex(diorama.DioramaError, "ca.*key", diorama.connect, url, ca=key)
        client = self.own(diorama.connect(url, ca=cert))
        large.write_bytes(bytes(200_000))
        client.upload(large)
        scene = client.create_scene("demo")
        scene.add("box", "before")

        server.terminate()
        self.assertEqual(server.wait(DEADLINE_SECONDS), 0)
        self.serve(f"--port={urlsplit(url).port}", *flags)
        scene.add("box", "after")
        self.assertEqual(scene.get("root").children[-2:], ["before", "after"])

    def test_a_launched_server_is_private_whatever_the_environment_says(self) -> None:
        with mock.patch.dict(os.environ, DIORAMA_ANONYMOUS="editor", DIORAMA_CERT="absent"):
            client = self.own(diorama.launch())
        self.assertRaises(diorama.ForbiddenError, diorama.connect, client.url)
        server = client._release._server
        self.assertNotIn(server.token, Path(f"/proc/{server.process.pid}/cmdline").read_text())
