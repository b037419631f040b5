"""Chat exports from Discord, Foundry VTT and Roll20, as moves."""
