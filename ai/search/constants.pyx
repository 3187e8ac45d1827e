"""Gives Python the `Allowance` of constants.pxd."""
