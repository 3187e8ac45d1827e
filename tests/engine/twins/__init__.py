from tests.engine.twins.auction import Auction
from tests.engine.twins.binoklis import Binoklis
from tests.engine.twins.tabinet import Tabinet

TWINS = {"binoklis": Binoklis, "tabinet": Tabinet, "auction": Auction}
