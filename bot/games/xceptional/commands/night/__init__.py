"""The night's buttons, and /time skip."""
