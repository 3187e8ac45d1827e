"""Tabinet, the Romanian fishing game. The rule book is seeds/tabinet.md."""
