"""A weights file: a line of JSON that names its game and its layout, and then the three networks, compressed by xz."""

import json
import lzma

from cardtable.ai.nn.features import Features
from cardtable.ai.nn.layout import layout_of
from cardtable.ai.nn.model import Model
from cardtable.engine.errors import quote


class WeightsError(ValueError):
    """The weights are damaged, or were trained for something else."""


def save_model(model: Model) -> bytes:
    header = {"game": model.features.game, "layout": layout_of(model.features).digest}
    weights = b"".join(network.save() for network in (model.policy, model.value, model.belief))
    return json.dumps(header).encode() + b"\n" + lzma.compress(weights)


def load_model(features: Features, data: bytes) -> Model:
    header, _, compressed = data.partition(b"\n")
    _check_header(header, features)
    model = Model(features)
    networks = model.policy, model.value, model.belief
    expected = sum(network.saved_size for network in networks)
    decompressor = lzma.LZMADecompressor()
    try:
        weights = decompressor.decompress(compressed, expected + 1)
    except lzma.LZMAError as error:
        raise WeightsError(f"the weights are damaged: {error}") from None
    if len(weights) != expected or not decompressor.eof:
        raise WeightsError("the weights are cut short, or are for networks of another size")
    for network in networks:
        network.load(weights[: network.saved_size])
        weights = weights[network.saved_size :]
    return model


def _check_header(line: bytes, features: Features) -> None:
    try:
        header = json.loads(line)
        game, layout = header["game"], header["layout"]
    except (ValueError, TypeError, KeyError):
        raise WeightsError("this is not a weights file: its first line does not name a game and a layout") from None
    if game != features.game:
        raise WeightsError(f"the weights are for {quote(game)}, not {features.game}")
    if layout != (ours := layout_of(features).digest):
        raise WeightsError(
            f"the weights are for the layout {quote(layout)}, and the inputs now have {ours}: train again"
        )
