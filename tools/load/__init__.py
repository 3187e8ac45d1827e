"""The load generator behind `cardtable load`. It uses nothing but the public API."""
