from typing import Any

from typing_extensions import disjoint_base

@disjoint_base
class Features:
    @property
    def game(self) -> str: ...
    def layouts(self) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]: ...
