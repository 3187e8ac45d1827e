"""What a handler has to work with. `server/assembly.py` puts it together."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cardtable.engine import Follower
from cardtable.service.callers.access import Access
from cardtable.service.callers.allowance import Allowance
from cardtable.service.callers.buckets import Buckets
from cardtable.service.callers.identities import Identities
from cardtable.service.callers.resends import Resends
from cardtable.service.live.matchmaker import Matchmaker
from cardtable.service.live.open_matches import OpenMatches
from cardtable.service.live.presence import Presence
from cardtable.service.live.referee import Referee
from cardtable.service.live.repository import Repository
from cardtable.service.live.starts import Starts
from cardtable.service.live.waits import Waits
from cardtable.service.outbox.removal import Removal
from cardtable.service.outbox.webhooks import Webhooks
from cardtable.service.overload.in_flight import InFlight
from cardtable.service.overload.offload import Offloader
from cardtable.service.overload.searches import Searches
from cardtable.service.players.directory import Directory
from cardtable.service.players.pools import Pool
from cardtable.service.stores.base import Store


@dataclass(frozen=True, slots=True, kw_only=True)
class Parts:
    store: Store
    access: Access
    allowance: Allowance
    identities: Identities
    resends: Resends
    offloader: Offloader
    searches: Searches
    directory: Directory
    repository: Repository
    referee: Referee
    open_matches: OpenMatches
    matchmaker: Matchmaker
    presence: Presence
    waits: Waits
    starts: Starts
    removal: Removal
    webhooks: Webhooks | None
    pools: Mapping[str, Pool]
    default_ttl: int
    remark_rates: Buckets = field(default_factory=Buckets)
    analyses: InFlight = field(default_factory=InFlight)
    player_watches: InFlight = field(default_factory=InFlight)
    followers: dict[bytes, Follower] = field(default_factory=dict)
    """The latest, by the digests of their records."""
