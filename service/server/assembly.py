"""Puts together the parts that answer calls, and the work that goes on behind them."""

from contextlib import AsyncExitStack
from functools import partial

from cardtable.service.callers.access import Access
from cardtable.service.callers.allowance import Allowance
from cardtable.service.callers.identities import Identities
from cardtable.service.callers.resends import Resends
from cardtable.service.handlers.parts import Parts
from cardtable.service.live.matchmaker import Matchmaker
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.pars import play_pars_forever
from cardtable.service.live.presence import Presence
from cardtable.service.live.referee import Referee
from cardtable.service.live.repository import Repository
from cardtable.service.live.starts import Starts
from cardtable.service.live.turns import Turns
from cardtable.service.live.waits import Waits
from cardtable.service.outbox.progress import Progress
from cardtable.service.outbox.relay import Relay
from cardtable.service.outbox.removal import Removal
from cardtable.service.outbox.results import Results
from cardtable.service.outbox.retention import Retention
from cardtable.service.outbox.webhooks import Webhooks
from cardtable.service.overload.offload import Offloader
from cardtable.service.overload.searches import Searches
from cardtable.service.players.directory import Directory
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.server.pools_file import read_pools
from cardtable.service.server.settings import Settings
from cardtable.service.stores.base import Store
from cardtable.service.supervisor import Work


def assemble(
    settings: Settings, store: Store, database: SharedDatabase, access: Access, stack: AsyncExitStack
) -> tuple[Parts, Turns, dict[str, Work]]:
    """Also gives the background work, by name. What has to be closed goes on `stack`."""
    background: dict[str, Work] = {}
    searches, offloader = Searches(settings.threads, settings.max_calls), Offloader()
    stack.callback(searches.close)
    stack.callback(offloader.close)
    identities = _identities(settings, stack, background)
    webhooks = None
    if settings.webhook_url:
        webhooks = Webhooks(store, offloader, settings.webhook_url, settings.webhook_secrets, settings.webhook_backlog)
        stack.push_async_callback(webhooks.close)
        background["webhooks"] = webhooks.send_forever

    ttl, keeps_all = round(settings.ttl * 1000), settings.history == "all"
    repository = Repository(store, settings.cached_matches, webhooks=webhooks is not None, keeps_all=keeps_all)
    turns = Turns(repository, searches)
    referee = Referee(repository, turns)
    waits = Waits(store, settings.max_watchers, settings.heartbeat)
    presence = Presence(store, webhooks=webhooks is not None)
    directory = Directory(database, store, round(settings.guest_ttl * 1000))
    open_matches = OpenMatches(repository, directory)
    allowance = Allowance(lambda: max(store.share_used, database.share_used), settings.daily_allowance, ttl)
    pools, starts = read_pools(settings.pools), Starts(store, referee, directory)
    matchmaker = Matchmaker(
        pools.values(), repository, directory, open_matches, referee, starts, access, allowance, waits, ttl
    )
    stack.push_async_callback(matchmaker.close)

    removal = Removal(referee, directory)
    results = Results(store, offloader, directory, removal, webhooks, keeps_all=keeps_all)
    progress = Progress(store, open_matches, directory, removal, webhooks)
    history_ttl = None if settings.history_ttl is None else round(settings.history_ttl * 1000)
    background |= {
        "jobs": Relay(repository, results, progress, presence).run_forever,
        "retention": Retention(repository, directory, open_matches, removal, history_ttl).run_forever,
        "pars": partial(play_pars_forever, database, searches.bots_only),
        "presence_lease": presence.renew_forever,
        "presence": presence.list_forever,
    }
    parts = Parts(
        store=store,
        access=access,
        allowance=allowance,
        identities=identities,
        resends=Resends(store),
        offloader=offloader,
        searches=searches,
        directory=directory,
        repository=repository,
        referee=referee,
        open_matches=open_matches,
        matchmaker=matchmaker,
        presence=presence,
        waits=waits,
        starts=starts,
        removal=removal,
        webhooks=webhooks,
        pools=pools,
        default_ttl=ttl,
    )
    return parts, turns, background


def _identities(settings: Settings, stack: AsyncExitStack, background: dict[str, Work]) -> Identities:
    guests = settings.guests or not settings.api_keys
    if not (settings.jwks_url and settings.jwt_issuer and settings.jwt_audience):
        return Identities(None, guests=guests)
    from cardtable.service.callers.provider import Provider  # PyJWT takes a while to import

    provider = Provider(settings.jwks_url, settings.jwt_issuer, settings.jwt_audience)
    stack.push_async_callback(provider.keys.close)
    background["jwks"] = provider.keys.follow
    return Identities(provider.read, guests=guests)
