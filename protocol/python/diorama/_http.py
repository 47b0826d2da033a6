"""Streams a file that is too large for one message."""

from __future__ import annotations

import http.client
import json
import urllib.error
import urllib.request
from pathlib import Path

from . import errors
from ._session import Options

# The server syncs the whole file to its disk before it answers.
SILENCE_SECONDS = 600


def post_asset(options: Options, path: Path, most_bytes: int) -> str:
    size = path.stat().st_size
    # The server would hang up before it has read the file, and its reason would be lost.
    if size > most_bytes:
        raise errors.LimitError(
            f"{path.name} has {size} bytes, past the server's limit asset_bytes of {most_bytes}"
        )
    url = f"{options.address.page}/assets"
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({} if options.address.is_loopback else None),
        urllib.request.HTTPSHandler(context=options.address.tls),
    )
    with path.open("rb") as file:
        headers = {"Content-Type": "application/octet-stream", "Content-Length": str(size)}
        request = urllib.request.Request(url, file, headers)
        if options.token:
            request.add_unredirected_header("Authorization", f"Bearer {options.token}")
        try:
            with opener.open(request, timeout=SILENCE_SECONDS) as response:
                return str(json.load(response)["asset"])
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise _error_of(refusal) from None
        except (OSError, http.client.HTTPException) as error:
            raise errors.DisconnectedError(f"cannot send {path.name} to {url}: {error}") from None


def _error_of(refusal: urllib.error.HTTPError) -> errors.DioramaError:
    try:
        return errors.from_reply(json.load(refusal)["error"])
    except (ValueError, KeyError):
        return errors.DioramaError(f"the upload was refused: {refusal}")
