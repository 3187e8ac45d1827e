"""Translation between the engine and the protobuf contract."""
