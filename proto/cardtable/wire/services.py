"""The services of the contract."""

from cardtable.v1 import (
    admin_service_pb2,
    analysis_service_pb2,
    match_service_pb2,
    player_service_pb2,
    tournament_service_pb2,
)

SERVICES = (
    match_service_pb2.DESCRIPTOR.services_by_name["MatchService"],
    analysis_service_pb2.DESCRIPTOR.services_by_name["AnalysisService"],
    player_service_pb2.DESCRIPTOR.services_by_name["PlayerService"],
    tournament_service_pb2.DESCRIPTOR.services_by_name["TournamentService"],
    admin_service_pb2.DESCRIPTOR.services_by_name["AdminService"],
)
