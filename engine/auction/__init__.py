"""The auction games: partnership pinochle and its kin, and Württemberg Binokel."""
