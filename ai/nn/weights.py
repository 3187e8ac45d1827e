"""A weights file: a line of JSON that names its game, its layout and its widths, and then the networks, by zlib."""

import json
import os
import zlib
from pathlib import Path

from cardtable.ai.nn.features import Features
from cardtable.ai.nn.layout import layout_of
from cardtable.ai.nn.model import Model
from cardtable.engine.errors import quote


class WeightsError(ValueError):
    """The weights are damaged, or were trained for something else."""


def save_model(model: Model) -> bytes:
    widths = [network.width for network in model.networks]
    header = {"game": model.features.game, "layout": layout_of(model.features).digest, "widths": widths}
    weights = b"".join(network.save() for network in model.networks)
    deflate = zlib.compressobj(strategy=zlib.Z_RLE)  # weights repeat only in runs of zeros
    return json.dumps(header).encode() + b"\n" + deflate.compress(weights) + deflate.flush()


def write_whole(path: Path, data: bytes) -> None:
    """A crash leaves the file either as it was, or complete."""
    partial = path.with_name(f"{path.name}.part")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def load_model(features: Features, data: bytes) -> Model:
    header, _, compressed = data.partition(b"\n")
    model = _empty_model(header, features)
    networks = model.networks
    expected = sum(network.saved_size for network in networks)
    decompressor = zlib.decompressobj()
    try:
        weights = decompressor.decompress(compressed, expected + 1)
    except zlib.error as error:
        raise WeightsError(f"the weights are damaged: {error}") from None
    if len(weights) != expected or not decompressor.eof:
        raise WeightsError("the weights are cut short, damaged, or for networks of another size")
    for network in networks:
        network.load(weights[: network.saved_size])
        weights = weights[network.saved_size :]
    return model


def _empty_model(line: bytes, features: Features) -> Model:
    try:
        header = json.loads(line)
        game, layout = header["game"], header["layout"]
    except (ValueError, TypeError, KeyError):
        raise WeightsError("this is not a weights file: its first line does not name a game and a layout") from None
    if game != features.game:
        raise WeightsError(f"the weights are for {quote(game)}, not {features.game}")
    if "shapes" in header:
        raise WeightsError("the weights are for the networks of an earlier release: train again")
    if layout != (ours := layout_of(features).digest):
        raise WeightsError(
            f"the weights are for the layout {quote(layout)}, and the inputs now have {ours}: train again"
        )
    try:
        return Model(features, header["widths"])
    except (ValueError, TypeError, LookupError, OverflowError):
        raise WeightsError("the weights' first line does not give widths that the networks can have") from None
