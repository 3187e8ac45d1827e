"""What an instance does in the background, besides playing turns."""

import asyncio
import contextlib
import ctypes
import logging
from collections.abc import Callable

from cardtable.service import metrics
from cardtable.service.callers.access import Access
from cardtable.service.callers.api_keys import ApiKey
from cardtable.service.logs import log
from cardtable.service.stores.base import Store
from cardtable.wire.errors import ServiceError

_KEYS_SECONDS = 1
_COUNT_SECONDS = 5
_TRIM_SECONDS = 2


async def follow_keys(read_keys: Callable[[], list[ApiKey]], access: Access) -> None:
    """It reads the file again and again, which also follows a mounted secret. A file that is wrong changes nothing."""
    last: list[ApiKey] | str | None = None
    while True:
        found: list[ApiKey] | str
        try:
            found = await asyncio.to_thread(read_keys)
        except (ValueError, OSError) as error:
            found = str(error)
        if isinstance(found, str) and found != last:
            log(logging.ERROR, "the key file cannot be used, so the keys stay as they were", cause=found)
        elif isinstance(found, list) and found != last:
            access.replace_keys(found)
            log(logging.DEBUG if last is None else logging.INFO, "the keys were read", count=len(found))
        last = found
        await asyncio.sleep(_KEYS_SECONDS)


async def count_matches(store: Store, share_used: Callable[[], float]) -> None:
    while True:
        metrics.STORE_SHARE.set(share_used())
        with contextlib.suppress(ServiceError):  # the sweep reports an outage
            for status, count in (await store.count_by_status()).items():
                metrics.STORED_MATCHES.labels(status).set(count)
        await asyncio.sleep(_COUNT_SECONDS)


async def give_memory_back() -> None:
    """glibc would keep what a burst has used and freed. Other C libraries have no such call."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while True:
        await asyncio.sleep(_TRIM_SECONDS)
        if trim:
            await asyncio.to_thread(trim, 0)
