"""Opens the store and the database that the settings name."""

import asyncio
import contextlib

from cardtable.service.database.database import Database
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.server.settings import Settings
from cardtable.service.stores.base import Store
from cardtable.service.stores.local.store import LocalStore
from cardtable.service.supervisor import Supervisor, Work
from cardtable.wire.errors import ServiceError

_UPGRADE_AT_START_SECONDS = 10  # the rest goes on in the background, while matches are served


async def open_storage(
    settings: Settings, store: Store | None, supervisor: Supervisor, stack: contextlib.AsyncExitStack
) -> tuple[Store, SharedDatabase, list[str], dict[str, Work]]:
    """With warnings and background work, or else ValueError. `store` replaces the one that the settings name."""
    redis = old_keys = None
    if settings.redis and not store:
        from cardtable.service.stores.redis.store import RedisStore  # redis takes a while to import
        from cardtable.service.upgrade.old_keys import OldKeys

        store = redis = RedisStore(
            settings.redis, prefix=settings.redis_prefix, replicas=settings.redis_replicas, supervisor=supervisor
        )
        old_keys = OldKeys(redis)
    store = store or LocalStore(settings.matches_file)
    stack.push_async_callback(store.close)
    try:
        warnings = await (redis.open(old_keys.shut_out) if redis and old_keys else store.open())
    except ServiceError as error:
        raise ValueError(f"{error}: check {'--redis' if redis else '--data'}") from None

    database = None
    if settings.has_database:
        database = Database(settings.database_address, most_waiting=max(settings.max_calls // 2, 1))
        stack.push_async_callback(database.close)
    shared = SharedDatabase(database, store, on_redis=bool(redis))
    await shared.look()
    background: dict[str, Work] = {"database": shared.follow}
    if old_keys:
        from cardtable.service.upgrade.players import Upgrade

        upgrade = Upgrade(shared, store, old_keys)
        background["upgrade"] = upgrade.follow
        with contextlib.suppress(Exception):  # the background task tries again, and reports a fault
            await asyncio.wait_for(upgrade.run(), _UPGRADE_AT_START_SECONDS)
    return store, shared, warnings, background
