"""Manuscripts: how the books of a campaign and its sessions were edited."""
