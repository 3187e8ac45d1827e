from typing import Any

from typing_extensions import disjoint_base

@disjoint_base
class Features:
    @property
    def game(self) -> str: ...
    @property
    def unit(self) -> float: ...
    def layouts(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]: ...
