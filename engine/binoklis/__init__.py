"""Binoklis, the draw-and-meld trick game. The rule book is seeds/binoklis.md."""
