"""Puts together the parts that answer calls, and the work that goes on behind them."""

from contextlib import AsyncExitStack

from cardtable.service.access import Access
from cardtable.service.allowance import Allowance
from cardtable.service.analysis.calls import AnalysisCalls
from cardtable.service.chores import Chores
from cardtable.service.lobby.accounts import AccountCalls
from cardtable.service.lobby.listing import ListingCalls
from cardtable.service.lobby.matchmaking import MatchmakingCalls
from cardtable.service.lobby.search import SearchCalls
from cardtable.service.lobby.watching import PlayerWatchCalls
from cardtable.service.matches.admin import AdminCalls
from cardtable.service.matches.create import CreateCalls
from cardtable.service.matches.fork import ForkCalls
from cardtable.service.matches.founder import Founder
from cardtable.service.matches.members import Members
from cardtable.service.matches.play import PlayCalls
from cardtable.service.matches.presence import Presence
from cardtable.service.matches.records import RecordCalls
from cardtable.service.matches.rematch import RematchCalls
from cardtable.service.matches.repository import Repository
from cardtable.service.matches.resends import Resends
from cardtable.service.matches.seats import SeatCalls
from cardtable.service.matches.signals import SignalCalls
from cardtable.service.matches.turns import Turns
from cardtable.service.matches.updates import Updates
from cardtable.service.matches.waits import Waits
from cardtable.service.matches.watching import WatchCalls
from cardtable.service.players.directory import Directory
from cardtable.service.players.identities import Identities
from cardtable.service.players.shared import SharedDatabase
from cardtable.service.relay.jobs import Jobs
from cardtable.service.relay.news import News
from cardtable.service.relay.removal import Removal
from cardtable.service.relay.retention import Retention
from cardtable.service.relay.webhooks import Webhooks
from cardtable.service.searches import Searches
from cardtable.service.server.settings import Settings
from cardtable.service.stores.base import Store
from cardtable.service.supervisor import Work


class Parts:
    def __init__(
        self, settings: Settings, store: Store, database: SharedDatabase, access: Access, stack: AsyncExitStack
    ) -> None:
        """What has to be closed goes on `stack`."""
        self.background: dict[str, Work] = {}
        searches = Searches(settings.threads, settings.max_calls)
        stack.callback(searches.close)
        self.chores = chores = Chores()
        stack.callback(chores.close)
        self.identities = self._identities(settings, stack)
        webhooks = None
        if settings.webhook_url:
            webhooks = Webhooks(store, chores, settings.webhook_url, settings.webhook_secrets, settings.webhook_backlog)
            stack.push_async_callback(webhooks.close)
            self.background["webhooks"] = webhooks.send_forever

        ttl, keeps_all = round(settings.ttl * 1000), settings.history == "all"
        repository = Repository(
            store, chores, settings.cached_matches, webhooks=webhooks is not None, keeps_all=keeps_all
        )
        self.waits = waits = Waits(store, settings.max_watchers, settings.heartbeat)
        self.turns = Turns(repository, searches)
        directory = Directory(database, store, round(settings.guest_ttl * 1000))
        members, updates = Members(repository, directory), Updates(repository, chores)
        self.share_used = lambda: max(store.share_used, database.share_used)
        allowance, resends = Allowance(self.share_used, settings.daily_allowance, ttl), Resends(store)
        founder = Founder(repository, members, searches, allowance)
        presence = Presence(store, webhooks=webhooks is not None)
        records = RecordCalls(repository, directory, access, chores)
        removal = Removal(repository, directory)
        news = News(store, chores, members, directory, removal, webhooks, keeps_all=keeps_all)
        jobs = Jobs(store, {"notice": news.relay, "instance": presence.suspect, "departed": presence.clear})
        history_ttl = None if settings.history_ttl is None else round(settings.history_ttl * 1000)
        self.background |= {
            "jobs": jobs.run_forever,
            "retention": Retention(store, directory, members, removal, history_ttl).run_forever,
            "presence_lease": presence.renew_forever,
            "presence": presence.list_forever,
        }
        matchmaking = MatchmakingCalls(store, directory, members, founder, access, allowance, waits, ttl)
        stack.push_async_callback(matchmaking.close)
        self.handlers = (
            CreateCalls(store, founder, resends, access, chores, ttl),
            PlayCalls(repository, updates, waits),
            WatchCalls(repository, updates, waits, presence),
            SeatCalls(repository, members, resends, access, allowance),
            SignalCalls(repository),
            RematchCalls(repository, founder, members, directory, access, allowance),
            records,
            ForkCalls(repository, records, founder, resends, access, chores, ttl),
            AdminCalls(repository, ttl),
            AnalysisCalls(repository, records, access, searches, waits),
            AccountCalls(directory, self.identities, removal, resends, access, allowance),
            ListingCalls(store, directory, members),
            PlayerWatchCalls(store, directory, members, waits),
            matchmaking,
            SearchCalls(database),
        )

    def _identities(self, settings: Settings, stack: AsyncExitStack) -> Identities:
        guests = settings.guests or not settings.api_keys
        if not (settings.jwks_url and settings.jwt_issuer and settings.jwt_audience):
            return Identities(None, guests=guests)
        from cardtable.service.players.provider import Provider  # PyJWT takes a while to import

        provider = Provider(settings.jwks_url, settings.jwt_issuer, settings.jwt_audience)
        stack.push_async_callback(provider.keys.close)
        self.background["jwks"] = provider.keys.follow
        return Identities(provider.read, guests=guests)
