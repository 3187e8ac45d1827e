"""Rebuilds the weights that the bots ship with: python -m cardtable.ai.training"""
